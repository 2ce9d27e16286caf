#include "syntax/json_print.h"

#include "syntax/json.h"

static void new_line(Buf *out, size_t depth) {
  buf_add_char(out, '\n');
  memset(buf_reserve(out, 2 * depth), ' ', 2 * depth);
  out->len += 2 * depth;
}

static void print(Buf *out, json_t *json, size_t depth) {
  if (json_is_string(json)) {
    json_write_string(out, (Str){json_string_value(json), json_string_length(json)});
    return;
  }
  size_t count = json_object_size(json) + json_array_size(json);
  if (!count) {
    enum { LONGEST = 64 };
    out->len += json_dumpb(json, buf_reserve(out, LONGEST), LONGEST, JSON_ENCODE_ANY);
    return;
  }
  void *member = json_object_iter(json);
  buf_add_char(out, member ? '{' : '[');
  for (size_t i = 0; i < count; i++, member = json_object_iter_next(json, member)) {
    if (i) buf_add_char(out, ',');
    new_line(out, depth + 1);
    if (member) {
      json_write_string(out, (Str){json_object_iter_key(member), json_object_iter_key_len(member)});
      buf_add(out, STR(": "));
    }
    print(out, member ? json_object_iter_value(member) : json_array_get(json, i), depth + 1);
  }
  new_line(out, depth);
  buf_add_char(out, json_is_object(json) ? '}' : ']');
}

void write_json_document(Buf *out, json_t *json) {
  print(out, json, 0);
  buf_add_char(out, '\n');
  json_decref(json);
}
