#include "node/config/boards.h"

#include "node/config/values.h"
#include "node/config/yaml_file.h"

#include <jansson.h>
#include <math.h>

typedef struct {
  yaml_document_t document;
  Error *err;
} Reading;

// Returns a new value, or NULL with the error set.
typedef json_t *Reader(Reading *reading, const yaml_node_t *node);

// Lists of keys are separated by spaces.
typedef struct {
  const char *name, *required, *optional;
} Form;

#define CAPTION "title note wide"
#define ROWS "stream query where keep expire"

static const Form board_form = {"board", "panels", "title note"};
static const Form layer_form = {"layer", "",
                                "key geometry colour colours label mark min max " ROWS};
static const Form panel_forms[] = {
    {"series", "kind stream value", "by where unit span step absent limit min max " CAPTION},
    {"table", "kind columns", "key " ROWS " " CAPTION},
    {"map", "kind layers", CAPTION},
    {"matrix", "kind from to", "value unit " ROWS " " CAPTION},
};

// Places the error at the node, unless it has a place, and drops what had been read.
static json_t *give_up(Reading *reading, const yaml_node_t *node, json_t *partial) {
  if (!reading->err->line) reading->err->line = node->start_mark.line + 1;
  json_decref(partial);
  return NULL;
}

static json_t *expected(Reading *reading, const yaml_node_t *node, const char *what) {
  error_set(reading->err, ERROR_INVALID, "expected %s", what);
  return give_up(reading, node, NULL);
}

static json_t *read_child(Reading *reading, int index, Reader *read) {
  return read(reading, yaml_document_get_node(&reading->document, index));
}

static json_t *read_text(Reading *reading, const yaml_node_t *node) {
  Str text = text_of_node(node);
  return text.len ? json_stringn(text.ptr, text.len) : expected(reading, node, "a single value");
}

static json_t *read_number(Reading *reading, const yaml_node_t *node) {
  Str text = text_of_node(node);
  char *end = NULL;
  double number = text.len ? strtod(text.ptr, &end) : 0;
  return end && !*end && isfinite(number) ? json_real(number) : expected(reading, node, "a number");
}

static json_t *read_flag(Reading *reading, const yaml_node_t *node) {
  return str_is(text_of_node(node), "true")    ? json_true()
         : str_is(text_of_node(node), "false") ? json_false()
                                               : expected(reading, node, "true or false");
}

static json_t *read_span(Reading *reading, const yaml_node_t *node) {
  Time span = 0;
  return setting_read_span(text_of_node(node), &span, reading->err)
             ? json_integer(span / MILLISECOND)
             : give_up(reading, node, NULL);
}

static json_t *read_keep(Reading *reading, const yaml_node_t *node) {
  return str_is(text_of_node(node), "latest") || str_is(text_of_node(node), "report")
             ? read_text(reading, node)
             : expected(reading, node, "latest or report");
}

static json_t *read_list(Reading *reading, const yaml_node_t *node, Reader *read) {
  if (node->type != YAML_SEQUENCE_NODE) return expected(reading, node, "a list");
  json_t *list = json_array();
  for (const int *item = node->data.sequence.items.start; item < node->data.sequence.items.top;
       item++)
    if (json_array_append_new(list, read_child(reading, *item, read)))
      return give_up(reading, node, list);
  return list;
}

static json_t *read_fields(Reading *reading, const yaml_node_t *node) {
  if (node->type == YAML_SEQUENCE_NODE) return read_list(reading, node, read_text);
  json_t *field = read_text(reading, node);
  return field ? json_pack("[o]", field) : NULL;
}

static bool check_key(const Form *form, Str key, Error *err) {
  Nearest nearest = {.wanted = key};
  if (nearest_among(&nearest, form->required) || nearest_among(&nearest, form->optional))
    return true;
  error_set(err, ERROR_INVALID, "a %s has no key '%.*s'", form->name, STR_SHORT(key));
  error_suggest(err, &nearest);
  return false;
}

static bool check_complete(const Form *form, const json_t *object, Error *err) {
  for (Str rest = str_of(form->required); rest.len;) {
    Str key = str_cut(&rest, ' ');
    if (!json_object_getn(object, key.ptr, key.len))
      return fail(err, ERROR_INVALID, "a %s needs '%.*s'", form->name, STR_ARG(key));
  }
  return !strstr(form->optional, ROWS) || json_object_get(object, "stream") ||
         json_object_get(object, "query") ||
         fail(err, ERROR_INVALID, "a %s needs a 'stream', a 'query' or both", form->name);
}

static Reader *reader_for(Str key);

// Has the keys of `form`, or else any keys, whose values `read` reads.
static json_t *read_mapping(Reading *reading, const yaml_node_t *node, const Form *form,
                            Reader *read) {
  if (node->type != YAML_MAPPING_NODE)
    return expected(reading, node, "a mapping, such as {key: value}");
  json_t *object = json_object();
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    const yaml_node_t *key = yaml_document_get_node(&reading->document, pair->key);
    Str name = text_of_node(key);
    bool ok = (name.ptr || fail(reading->err, ERROR_INVALID, "expected a name as the key")) &&
              (!json_object_getn(object, name.ptr, name.len) ||
               fail(reading->err, ERROR_INVALID, "'%.*s' is given twice", STR_SHORT(name)));
    if (!ok || (form && !check_key(form, name, reading->err)) ||
        json_object_setn_new(object, name.ptr, name.len,
                             read_child(reading, pair->value, form ? reader_for(name) : read)))
      return give_up(reading, key, object);
  }
  return !form || check_complete(form, object, reading->err) ? object
                                                             : give_up(reading, node, object);
}

static json_t *read_pairs(Reading *reading, const yaml_node_t *node) {
  return read_mapping(reading, node, NULL, read_text);
}
static json_t *read_layer(Reading *reading, const yaml_node_t *node) {
  return read_mapping(reading, node, &layer_form, NULL);
}
static json_t *read_layers(Reading *reading, const yaml_node_t *node) {
  return read_list(reading, node, read_layer);
}
static json_t *read_board(Reading *reading, const yaml_node_t *node) {
  return read_mapping(reading, node, &board_form, NULL);
}

static Str kind_of(Reading *reading, const yaml_node_t *panel) {
  if (panel->type != YAML_MAPPING_NODE) return STR("");
  for (const yaml_node_pair_t *pair = panel->data.mapping.pairs.start;
       pair < panel->data.mapping.pairs.top; pair++)
    if (str_is(text_of_node(yaml_document_get_node(&reading->document, pair->key)), "kind"))
      return text_of_node(yaml_document_get_node(&reading->document, pair->value));
  return STR("");
}

static json_t *read_panel(Reading *reading, const yaml_node_t *node) {
  for (size_t i = 0; i < COUNT_OF(panel_forms); i++)
    if (str_is(kind_of(reading, node), panel_forms[i].name))
      return read_mapping(reading, node, &panel_forms[i], NULL);
  return expected(reading, node, "a panel whose 'kind' is series, table, map or matrix");
}

static json_t *read_panels(Reading *reading, const yaml_node_t *node) {
  return read_list(reading, node, read_panel);
}

static Reader *reader_for(Str key) {
  static const struct {
    const char *key;
    Reader *read;
  } readers[] = {{"panels", read_panels},  {"layers", read_layers}, {"where", read_pairs},
                 {"colours", read_pairs},  {"by", read_fields},     {"key", read_fields},
                 {"columns", read_fields}, {"span", read_span},     {"expire", read_span},
                 {"wide", read_flag},      {"step", read_flag},     {"keep", read_keep},
                 {"absent", read_number},  {"limit", read_number},  {"min", read_number},
                 {"max", read_number}};
  for (size_t i = 0; i < COUNT_OF(readers); i++)
    if (str_is(key, readers[i].key)) return readers[i].read;
  return read_text;
}

static json_t *read_document(Str text, Error *err) {
  Reading reading = {.err = err};
  if (!yaml_file_load(text, &reading.document, err)) return NULL;
  const yaml_node_t *root = yaml_document_get_root_node(&reading.document);
  json_t *boards = root ? read_mapping(&reading, root, NULL, read_board) : json_object();
  yaml_document_delete(&reading.document);
  return boards;
}

bool boards_read(Arena *arena, const char *path, Str text, const char **json, Error *err) {
  json_t *boards = read_document(text, err);
  if (!boards) {
    error_in(err, path);
    return false;
  }
  char *dumped = json_dumps(boards, 0);
  *json = arena_str(arena, str_of(dumped)).ptr;
  free(dumped);
  json_decref(boards);
  return true;
}
