#include "syntax/json.h"

#include "base/bytes.h"
#include "base/scan.h"
#include "base/vec.h"
#include "rdf/number.h"

static inline Bytes16 needs_escape(Bytes16 c) {
  return ((c >= 0) & (c < ' ')) | (c == '"') | (c == '\\');
}

static inline char *put_escape(char *at, char c) {
  static const char letters[] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                 ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
  *at++ = '\\';
  if ((*at = letters[(uint8_t)c])) return at + 1;
  at = text_copy(at, c < 16 ? STR("u000") : STR("u001"));
  *at = "0123456789abcdef"[c % 16];
  return at + 1;
}

void json_write_string(Buf *out, Str text) {
  enum { LONGEST_ESCAPE = 6 };
  buf_add_char(out, '"');
  for (const char *at = text.ptr, *end = text.len ? str_end(text) : at; at != end;) {
    Str plain = str_between(at, scan_until(at, end, needs_escape));
    char *to = text_copy(buf_reserve(out, plain.len + LONGEST_ESCAPE), plain);
    at += plain.len;
    if (at < end) to = put_escape(to, *at++);
    out->len = (size_t)(to - out->ptr);
  }
  buf_add_char(out, '"');
}

// Keys sort as UTF-16, where U+E000 to U+FFFF follow the characters that UTF-8 gives four bytes.
static int utf16_rank(char byte) {
  return (uint8_t)byte + (byte == '\xEE' || byte == '\xEF' ? 16 : 0);
}

static int compare_keys(const void *a, const void *b) {
  Str x = (*(const Json *const *)a)->key;
  Str y = (*(const Json *const *)b)->key;
  for (size_t i = 0; i < x.len && i < y.len; i++)
    if (x.ptr[i] != y.ptr[i]) return utf16_rank(x.ptr[i]) - utf16_rank(y.ptr[i]);
  return COMPARE(x.len, y.len);
}

static void write_number(Buf *out, Str spelling) {
  double value = 0;
  Buf text = {0};
  if (double_parse(spelling, &value)) double_write_plain(&text, value + 0.0);
  Str exponent = buf_str(&text);
  Str mantissa = str_cut(&exponent, 'E');
  if (str_ends(mantissa, STR(".0"))) mantissa.len -= 2;
  buf_add(out, mantissa);
  if (exponent.len)
    buf_printf(out, "e%s%.*s", exponent.ptr[0] == '-' ? "" : "+", STR_ARG(exponent));
  buf_free(&text);
}

static void write_items(Buf *out, const Json *parent) {
  bool object = parent->kind == JV_OBJECT;
  VEC(const Json *) items = {0};
  JSON_EACH(item, parent) vec_push(&items, item);
  if (object && items.len) qsort(items.items, items.len, sizeof(const Json *), compare_keys);
  buf_add_char(out, object ? '{' : '[');
  VEC_EACH(item, &items) {
    if (item > items.items) buf_add_char(out, ',');
    if (object) {
      json_write_string(out, (*item)->key);
      buf_add_char(out, ':');
    }
    json_write_canonical(out, *item);
  }
  buf_add_char(out, object ? '}' : ']');
  vec_free(&items);
}

void json_write_canonical(Buf *out, const Json *json) {
  if (json->kind >= JV_ARRAY)
    write_items(out, json);
  else if (json->kind == JV_STRING)
    json_write_string(out, json->text);
  else if (json->kind == JV_NUMBER)
    write_number(out, json->text);
  else
    buf_add(out, json->text);
}
