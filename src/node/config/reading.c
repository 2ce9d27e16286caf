#include "node/config/reading.h"

#include "base/file.h"
#include "base/map.h"

void complain(Complaints *complaints, const Error *err) {
  complaints->count++;
  complaints->report(complaints->self, err);
}

void complain_about(const Config *config, size_t line, Error *err, Complaints *complaints) {
  if (!err->source[0]) err->line = line;
  error_in(err, config->path);
  complain(complaints, err);
}

void complain_at(Reading *reading, const yaml_node_t *node, Error *err) {
  complain_about(reading->config, node->start_mark.line + 1, err, reading->complaints);
}

bool read_scalar(Reading *reading, const yaml_node_t *node, Str *text, Error *err) {
  Arena *arena = &reading->config->arena;
  Str rest = text_of_node(node);
  if (!rest.ptr)
    return fail(err, ERROR_INVALID, "expected a single value, not a list or a mapping");
  Buf whole = {0};
  const char *value = "";
  for (const char *open; value && (open = str_find(rest, STR("${")));) {
    buf_add(&whole, str_between(rest.ptr, open));
    rest = str_between(open + 2, str_end(rest));
    Str name = arena_str(arena, str_cut(&rest, '}'));
    value = rest.ptr ? getenv(name.ptr) : NULL;
    if (value)
      buf_add_text(&whole, value);
    else
      error_set(err, ERROR_INVALID, "the environment variable '%.*s' is not set", STR_SHORT(name));
  }
  *text = arena_concat(arena, buf_str(&whole), rest);
  buf_free(&whole);
  return value && (text->len || fail(err, ERROR_INVALID, "expected a value"));
}

bool each_member(Reading *reading, const yaml_node_t *node, MemberReader *read, void *self,
                 Error *err) {
  Str text = text_of_node(node);
  if (text.ptr && (!text.len || str_is(text, "~") || str_is(text, "null"))) return true;
  if (node->type != YAML_MAPPING_NODE)
    return fail(err, ERROR_INVALID, "expected a mapping, such as {key: value}");
  Map seen = {0};
  for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
       pair < node->data.mapping.pairs.top; pair++) {
    yaml_node_t *key = yaml_document_get_node(&reading->document, pair->key);
    bool ok = !map_get(&seen, text_of_node(key)) ||
              fail(err, ERROR_INVALID, "'%.*s' is given twice", STR_SHORT(text_of_node(key)));
    if (!ok ||
        !read(reading, key, yaml_document_get_node(&reading->document, pair->value), self, err))
      complain_at(reading, key, err);
    map_put(&seen, &reading->config->arena, text_of_node(key), key);
  }
  return true;
}

bool read_section_key(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                      void *self, Error *err) {
  const Section *section = self;
  Nearest nearest = {.wanted = text_of_node(key)};
  for (const Key *known = section->keys; known->name; known++) {
    nearest_offer(&nearest, str_of(known->name));
    if (!str_is(nearest.wanted, known->name)) continue;
    if (known->read(reading, value, (char *)section->object + known->offset, err)) return true;
    error_prefix(err, "%s", known->name);
    return false;
  }
  error_set(err, ERROR_INVALID, "unknown key '%.*s'", STR_SHORT(nearest.wanted));
  error_suggest(err, &nearest);
  return false;
}

bool read_text_value(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  Str text;
  if (!read_scalar(reading, value, &text, err)) return false;
  *(const char **)field = text.ptr;
  return true;
}

const char *path_beside(Config *config, const char *path) {
  char *beside = file_beside(config->path, path);
  path = arena_str(&config->arena, str_of(beside)).ptr;
  free(beside);
  return path;
}

bool read_path(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  const char **path = field;
  if (!read_text_value(reading, value, path, err)) return false;
  *path = path_beside(reading->config, *path);
  return true;
}

bool read_named_file(Reading *reading, const yaml_node_t *value, const char **path, Str *content,
                     Error *err) {
  Buf text = {0};
  bool ok = read_path(reading, value, path, err) && file_read(*path, MAX_CONFIG_SIZE, &text, err);
  *content = arena_str(&reading->config->arena, buf_str(&text));
  buf_free(&text);
  return ok;
}

bool read_name_list(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  bool many = value->type == YAML_SEQUENCE_NODE;
  for (ptrdiff_t i = 0;
       i < (many ? value->data.sequence.items.top - value->data.sequence.items.start : 1); i++) {
    Str text;
    if (!read_scalar(
            reading,
            many ? yaml_document_get_node(&reading->document, value->data.sequence.items.start[i])
                 : value,
            &text, err))
      return false;
    arena_push(&reading->config->arena, (Names *)field, text.ptr);
  }
  return true;
}
