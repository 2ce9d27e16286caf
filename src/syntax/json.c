#include "syntax/json.h"

#include "base/bytes.h"
#include "base/utf8.h"
#include "syntax/piece.h"

typedef struct {
  const char *at, *end;
  Arena *tree, *strings;
  const char *problem;
  ErrorCode code;
  size_t ceiling; // on the size of the tree
} Scanner;

static bool refuse(Scanner *s, const char *problem) {
  s->problem = problem;
  s->code = s->at >= s->end ? ERROR_TRUNCATED : ERROR_INVALID;
  return false;
}

static bool refuse_limit(Scanner *s, const char *problem) {
  s->problem = problem;
  s->code = ERROR_LIMIT;
  return false;
}

static bool run_out(Scanner *s) {
  s->at = s->end;
  return refuse(s, "");
}

static inline int peek(const Scanner *s) { return s->at < s->end ? *s->at : '\0'; }

static inline bool take(Scanner *s, char c) {
  if (peek(s) != c) return false;
  s->at++;
  return true;
}

static inline void skip_space(Scanner *s) {
  while (is_space(peek(s))) s->at++;
}

static bool take_hex(Scanner *s, uint32_t *code) {
  *code = 0;
  for (int i = 0; i < 4; i++, s->at++) {
    if (hex_value(peek(s)) < 0) return refuse(s, "expected four hexadecimal digits after \\u");
    *code = *code * 16 + (uint32_t)hex_value(peek(s));
  }
  return true;
}

static bool take_escape(Scanner *s, Buf *out) {
  static const char meanings[128] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                     ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
  if (peek(s) > 0 && meanings[peek(s)]) {
    buf_add_char(out, meanings[(uint8_t)*s->at++]);
    return true;
  }
  uint32_t code = 0;
  uint32_t low = 0;
  if (!take(s, 'u')) return refuse(s, "this escape does not exist in JSON");
  if (!take_hex(s, &code)) return false;
  if (code >> 10 == 0xD800 >> 10 && take(s, '\\') && take(s, 'u')) {
    if (!take_hex(s, &low)) return false;
    if (low >> 10 == 0xDC00 >> 10) code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
  }
  return utf8_encode(out, code) || refuse(s, "half of a surrogate pair is not a character");
}

static bool take_character(Scanner *s) {
  // Two bytes, which most alphabets take, are valid whatever their other bits.
  if (s->end - s->at >= 2 && (uint8_t)s->at[0] >= 0xC2 && (uint8_t)s->at[0] < 0xE0 &&
      (s->at[1] & 0xC0) == 0x80) {
    s->at += 2;
    return true;
  }
  uint32_t code = 0;
  size_t size = utf8_decode(str_between(s->at, s->end), &code);
  if (!size)
    return s->end - s->at < 4 && !memchr(s->at, '"', (size_t)(s->end - s->at))
               ? run_out(s)
               : refuse(s, NOT_UTF8);
  if (code == '\n' || code == '\r') return refuse(s, "the line ends inside a string");
  if (code < ' ') return refuse(s, "a control character in a string must be escaped");
  s->at += size;
  return true;
}

// The rest of a string that has escapes or characters outside ASCII.
__attribute__((noinline)) static bool take_hard_string(Scanner *s, const char *start, Str *text) {
  Buf decoded = {0};
  bool ok = true;
  while (ok && peek(s) != '"') {
    if (peek(s) == '\\') {
      Str plain = str_between(start, s->at++);
      text_copy(buf_reserve(&decoded, plain.len), plain);
      decoded.len += plain.len;
      ok = take_escape(s, &decoded);
      start = s->at;
    } else {
      ok = take_character(s);
    }
    if (ok) s->at = scan_until(s->at, s->end, json_ends_plain_text);
  }
  if (ok) *text = str_between(start, s->at++);
  if (ok && decoded.len) *text = arena_concat(s->strings, buf_str(&decoded), *text);
  buf_free(&decoded);
  return ok;
}

__attribute__((always_inline)) static inline bool take_string(Scanner *s, Str *text) {
  const char *start = ++s->at;
  s->at = scan_until(start, s->end, json_ends_plain_text);
  if (UNLIKELY(peek(s) != '"')) return take_hard_string(s, start, text);
  *text = str_between(start, s->at++);
  return true;
}

static inline bool take_digits(Scanner *s) {
  if (!is_digit(peek(s))) return refuse(s, "expected a digit");
  while (is_digit(peek(s))) s->at++;
  return true;
}

static inline bool take_number(Scanner *s) {
  take(s, '-');
  if (!take(s, '0') && !take_digits(s)) return false;
  if (take(s, '.') && !take_digits(s)) return false;
  if (!take(s, 'e') && !take(s, 'E')) return true;
  if (!take(s, '+')) take(s, '-');
  return take_digits(s);
}

static bool take_word(Scanner *s, Str word) {
  Str rest = str_between(s->at, s->end);
  if (!str_starts(rest, word))
    return str_starts(word, rest) ? run_out(s) : refuse(s, "expected a value");
  s->at += word.len;
  return true;
}

static inline JsonKind kind_at(const Scanner *s) {
  switch (peek(s)) {
  case '"': return JV_STRING;
  case '{': return JV_OBJECT;
  case '[': return JV_ARRAY;
  case 't':
  case 'f': return JV_BOOLEAN;
  default: return peek(s) == '-' || is_digit(peek(s)) ? JV_NUMBER : JV_NULL;
  }
}

static inline bool take_scalar(Scanner *s, JsonKind kind, Str *text) {
  if (kind == JV_STRING) return take_string(s, text);
  const char *start = s->at;
  bool ok = false;
  if (kind == JV_NUMBER)
    ok = take_number(s);
  else if (kind == JV_NULL)
    ok = take_word(s, STR("null"));
  else
    ok = take_word(s, peek(s) == 't' ? STR("true") : STR("false"));
  *text = str_between(start, s->at);
  return ok;
}

__attribute__((noinline)) static const char *scan_any(JsonKind kind, Scanner s, Str *text) {
  return kind_at(&s) == kind && take_scalar(&s, kind, text) ? s.at : NULL;
}

const char *json_scan(JsonKind kind, const char *at, const char *end, Arena *arena, Str *text) {
  const char *stop = kind == JV_STRING && at < end && *at == '"'
                         ? scan_until(at + 1, end, json_ends_plain_text)
                         : end;
  if (stop == end || *stop != '"')
    return scan_any(kind, (Scanner){at, end, .strings = arena}, text);
  *text = str_between(at + 1, stop);
  return stop + 1;
}

static bool take_key(Scanner *s, Str *key) {
  if (peek(s) != '"') return refuse(s, "expected a key in double quotes");
  if (!take_string(s, key)) return false;
  skip_space(s);
  if (!take(s, ':')) return refuse(s, "expected ':' after the key");
  skip_space(s);
  return true;
}

static Json *take_value(Scanner *s, int depth);

static bool take_items(Scanner *s, Json *parent, int depth) {
  bool object = parent->kind == JV_OBJECT;
  if (depth >= MAX_NESTING)
    return refuse_limit(s, "the JSON is nested deeper than the limit of 128 levels");
  s->at++;
  skip_space(s);
  if (take(s, object ? '}' : ']')) return true;
  for (Json **place = &parent->first;; place = &(*place)->next) {
    if (UNLIKELY(s->tree->size > s->ceiling)) return refuse_limit(s, PAST_CEILING);
    Str key = STR_NONE;
    if (object && !take_key(s, &key)) return false;
    *place = take_value(s, depth + 1);
    if (!*place) return false;
    (*place)->key = key;
    skip_space(s);
    if (take(s, object ? '}' : ']')) return true;
    if (!take(s, ',')) return refuse(s, object ? "expected ',' or '}'" : "expected ',' or ']'");
    skip_space(s);
  }
}

static Json *take_value(Scanner *s, int depth) {
  Json *json = arena_alloc(s->tree, sizeof *json);
  *json = (Json){.kind = kind_at(s)};
  const char *start = s->at;
  if (json->kind >= JV_ARRAY ? !take_items(s, json, depth)
                             : !take_scalar(s, json->kind, &json->text))
    return NULL;
  json->raw = str_between(start, s->at);
  if (json->kind >= JV_ARRAY) json->text = json->raw;
  return json;
}

Json *json_read_within(Str text, size_t room, Arena *tree, Arena *strings, const char **fault,
                       Error *err) {
  Scanner s = {.at = text.ptr,
               .end = str_end(text),
               .tree = tree,
               .strings = strings,
               .ceiling = tree->size + room};
  skip_space(&s);
  Json *json = take_value(&s, 0);
  if (json) return json;
  *fault = s.at;
  if (s.code == ERROR_TRUNCATED)
    s.problem = "the input ends in the middle of a JSON value";
  else if (peek(&s) < 0 && utf8_find_invalid(str_between(s.at, MIN(s.end, s.at + 4))) == s.at)
    s.problem = NOT_UTF8;
  error_set(err, s.code, "%s", s.problem);
  return NULL;
}

Json *json_read(Str text, Arena *tree, Arena *strings, const char **fault, Error *err) {
  return json_read_within(text, ANY_ROOM, tree, strings, fault, err);
}

Json *json_read_whole(Str text, Arena *arena, Error *err) {
  text = utf8_skip_bom(text);
  const char *fault = text.ptr;
  Json *json = json_read(text, arena, arena, &fault, err);
  if (json) {
    Str rest = str_trim(str_between(str_end(json->raw), str_end(text)));
    if (!rest.len) return json;
    fault = rest.ptr;
    error_set(err, ERROR_INVALID, "expected nothing after the JSON value");
  }
  error_locate(err, text, fault);
  return NULL;
}

Json *json_member(const Json *object, Str key) {
  if (object->kind != JV_OBJECT) return NULL;
  JSON_EACH(member, object)
    if (str_eq(member->key, key)) return member;
  return NULL;
}
