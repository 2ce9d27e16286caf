#include "agreement.h"

#include "base/utf8.h"
#include "rdf/number.h"
#include "syntax/json.h"
#include "syntax/writer.h"

#include <jansson.h>

static bool is_same(const Json *ours, const json_t *theirs);

// Of members with one key, jansson keeps the last.
static bool has_same_members(const Json *ours, const json_t *theirs) {
  size_t count = 0;
  JSON_EACH(member, ours) {
    if (json_member(&(Json){JV_OBJECT, .first = member->next}, member->key)) continue;
    if (!is_same(member, json_object_getn(theirs, member->key.ptr, member->key.len))) return false;
    count++;
  }
  return count == json_object_size(theirs);
}

static bool is_same(const Json *ours, const json_t *theirs) {
  double number = 0;
  size_t count = 0;
  switch (ours->kind) {
  case JV_NULL: return json_is_null(theirs);
  case JV_BOOLEAN: return str_is(ours->text, "true") ? json_is_true(theirs) : json_is_false(theirs);
  case JV_NUMBER:
    return json_is_real(theirs) && double_parse(ours->text, &number) &&
           number == json_real_value(theirs);
  case JV_STRING:
    return json_is_string(theirs) &&
           str_eq(ours->text, (Str){json_string_value(theirs), json_string_length(theirs)});
  case JV_ARRAY:
    JSON_EACH(item, ours)
      if (!is_same(item, json_array_get(theirs, count++))) return false;
    return json_is_array(theirs) && count == json_array_size(theirs);
  default: return json_is_object(theirs) && has_same_members(ours, theirs);
  }
}

bool tokenizer_agrees_with_jansson(Str text) {
  Arena arena = {0};
  Error err = {0};
  json_error_t problem;
  const Json *ours = json_read_whole(text, &arena, &err);
  text = utf8_skip_bom(text); // which RFC 8259 allows
  json_t *theirs = json_loadb(text.ptr, text.len,
                              JSON_DECODE_ANY | JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, &problem);
  // Each has limits that JSON does not.
  bool is_past_limit = (!ours && err.code == ERROR_LIMIT) ||
                       (!theirs && (json_error_code(&problem) == json_error_numeric_overflow ||
                                    json_error_code(&problem) == json_error_null_byte_in_key));
  bool agrees = ours && theirs ? is_same(ours, theirs) : is_past_limit || (!ours && !theirs);
  json_decref(theirs);
  arena_free(&arena);
  return agrees;
}

Processors processors_new(bool strict) {
  Processors processors = {jsonld_new(STR("http://base/a/"), (Loader){0}, strict),
                           jsonld_new(STR("http://base/a/"), (Loader){0}, strict)};
  jsonld_disable_shapes(processors.general);
  return processors;
}

void processors_free(Processors *processors) {
  jsonld_free(processors->cached);
  jsonld_free(processors->general);
}

static Buf outcome(Jsonld *jsonld, Str text) {
  Arena arena = {0};
  Quads quads = {0};
  Error err;
  Buf out = {0};
  Writer writer = {FORMAT_NQUADS, &out};
  Piece piece = {text, true, &arena, &quads, .err = &err};
  if (jsonld_read(jsonld, &piece) && writer_add_quads(&writer, quads.items, quads.len, &err))
    buf_add(&out, piece.text);
  else
    buf_add_text(&out, err.message);
  writer_free(&writer);
  vec_free(&quads);
  arena_free(&arena);
  return out;
}

bool processors_agree(const Processors *processors, Str text) {
  Buf cached = outcome(processors->cached, text);
  Buf general = outcome(processors->general, text);
  bool agree = str_eq(buf_str(&cached), buf_str(&general));
  buf_free(&cached);
  buf_free(&general);
  return agree;
}
