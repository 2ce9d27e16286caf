#include "node/config/yaml_file.h"

#include "base/map.h"
#include "base/utf8.h"

#define MAX_DEPTH 32
#define MAX_ANCHORS 10000 // which libyaml searches one by one
#define MAX_EXPANDED (32 * MIB)
#define VALUE_SIZE 16 // on top of its text

// The measure of a document as it would be with its aliases written out.
typedef struct {
  Arena arena;
  Map anchors; // of each one's size
  size_t size, depth;
  struct {
    size_t start, *size;
  } open[MAX_DEPTH];
} Measure;

static size_t *size_for(Measure *m, const yaml_char_t *anchor) {
  size_t *size = anchor ? ARENA_NEW(&m->arena, size_t) : NULL;
  if (size)
    map_put(&m->anchors, &m->arena, arena_str(&m->arena, str_of((const char *)anchor)), size);
  return size;
}

static bool open_value(Measure *m, const yaml_char_t *anchor, Error *err) {
  if (m->depth == MAX_DEPTH)
    return fail(err, ERROR_LIMIT, "the YAML is nested deeper than the limit of %d levels",
                MAX_DEPTH);
  m->open[m->depth].start = m->size;
  m->open[m->depth++].size = size_for(m, anchor);
  m->size += VALUE_SIZE;
  return m->anchors.count <= MAX_ANCHORS ||
         fail(err, ERROR_LIMIT, "the file is past the limit of %d anchors", MAX_ANCHORS);
}

static bool close_value(Measure *m, size_t text_size) {
  m->size += text_size;
  m->depth--;
  if (m->open[m->depth].size) *m->open[m->depth].size = m->size - m->open[m->depth].start;
  return true;
}

static bool measure(Measure *m, const yaml_event_t *event, Error *err) {
  switch (event->type) {
  case YAML_SEQUENCE_START_EVENT: return open_value(m, event->data.sequence_start.anchor, err);
  case YAML_MAPPING_START_EVENT: return open_value(m, event->data.mapping_start.anchor, err);
  case YAML_SEQUENCE_END_EVENT:
  case YAML_MAPPING_END_EVENT: return close_value(m, 0);
  case YAML_SCALAR_EVENT:
    return open_value(m, event->data.scalar.anchor, err) &&
           close_value(m, event->data.scalar.length);
  case YAML_ALIAS_EVENT: {
    const size_t *size = map_get(&m->anchors, str_of((const char *)event->data.alias.anchor));
    m->size += size ? *size : 0;
    return m->size <= MAX_EXPANDED ||
           fail(err, ERROR_LIMIT, "the aliases expand to more than the limit of %zu MiB",
                MAX_EXPANDED / MIB);
  }
  default: return true;
  }
}

static void start_parser(yaml_parser_t *parser, Str text) {
  yaml_parser_initialize(parser);
  yaml_parser_set_input_string(parser, (const unsigned char *)text.ptr, text.len);
}

// A fault of syntax only ends it, and is left for the loader to describe.
static bool check_limits(Str text, Error *err) {
  yaml_parser_t parser;
  start_parser(&parser, text);
  Measure m = {0};
  bool ok = true;
  for (yaml_event_t event; ok && yaml_parser_parse(&parser, &event) && event.type;
       yaml_event_delete(&event))
    if (!(ok = measure(&m, &event, err))) err->line = event.start_mark.line + 1;
  arena_free(&m.arena);
  yaml_parser_delete(&parser);
  return ok;
}

bool yaml_file_load(Str text, yaml_document_t *document, Error *err) {
  if (!check_limits(text, err)) return false;
  const char *invalid = utf8_find_invalid(text);
  yaml_parser_t parser;
  start_parser(&parser, text);
  bool ok = yaml_parser_load(&parser, document);
  if (!ok && invalid) {
    error_set(err, ERROR_INVALID, NOT_UTF8);
    error_locate(err, text, invalid);
    err->excerpt[0] = '\0'; // which may hold a token
  } else if (!ok) {
    bool tabs = str_find(text, STR("\n\t"));
    error_set(err, ERROR_INVALID, "%s%s%s%s", parser.problem, parser.context ? " " : "",
              parser.context ? parser.context : "",
              tabs ? "; YAML is indented with spaces, not tabs" : "");
    err->line = parser.problem_mark.line + 1;
    err->column = parser.problem_mark.column + 1;
  }
  yaml_parser_delete(&parser);
  return ok;
}

Str text_of_node(const yaml_node_t *node) {
  return node->type == YAML_SCALAR_NODE
             ? (Str){(const char *)node->data.scalar.value, node->data.scalar.length}
             : STR_NONE;
}
