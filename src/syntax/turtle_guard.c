#include "syntax/turtle_guard.h"

#include "base/utf8.h"
#include "syntax/json.h"

// These return where the token at `at` ends, or `end` if it is unfinished.

static const char *skip_past(const char *at, const char *end, char close) {
  const char *found = memchr(at + 1, close, (size_t)(end - at - 1));
  return found ? found + 1 : end;
}

static const char *skip_comment(const char *at, const char *end) {
  while (at < end && *at != '\n' && *at != '\r') at++;
  return at;
}

static const char *skip_string(const char *at, const char *end) {
  Str quotes = {*at == '"' ? "\"\"\"" : "'''", 3};
  if (!str_starts(str_between(at, end), quotes)) quotes.len = 1;
  for (at += quotes.len; at < end; at++) {
    if (*at == '\\' && at + 1 < end)
      at++;
    else if (*at == '\n' && quotes.len == 1)
      return at;
    else if (*at == quotes.ptr[0] && str_starts(str_between(at, end), quotes))
      return at + quotes.len;
  }
  return end;
}

static bool is_word_char(char c) {
  return is_alnum(c) || (c & 0x80) || c == ':' || c == '_' || c == '-' || c == '%' || c == '\\';
}

// A name, number or keyword. Dots belong to it only if more of it follows.
static const char *skip_word(const char *at, const char *end) {
  bool is_name = false; // only a prefixed name or a blank node has dots before letters
  bool is_number = is_digit(*at) || *at == '-';
  while (at < end) {
    const char *next = at;
    while (next < end && *next == '.') next++;
    if (next == end || !is_word_char(*next)) return at;
    if (next > at && !is_name && is_number && !is_digit(*next) && (*next | 0x20) != 'e') return at;
    is_name |= *next == ':';
    at = next + (*next == '\\' && next + 1 < end ? 2 : 1);
  }
  return end;
}

static const char *refuse(Piece *piece, const char *where, ErrorCode code, const char *message) {
  piece->fault = where;
  error_set(piece->err, code, "%s", message);
  return NULL;
}

static const char *check_bytes(Piece *piece, const char *end) {
  Str statement = str_between(piece->text.ptr, end);
  const char *bad = utf8_find_invalid(statement);
  if (bad) return refuse(piece, bad, ERROR_INVALID, NOT_UTF8);
  bad = memchr(statement.ptr, '\0', statement.len);
  return bad ? refuse(piece, bad, ERROR_INVALID, "a NUL byte must be written as \\u0000") : end;
}

typedef struct {
  int depth;
  bool started, until_iri, finished;
  const char *copied; // up to here
} Guard;

static void insert(Guard *guard, Buf *copy, const char *at, char c) {
  buf_add(copy, str_between(guard->copied, at));
  buf_add_char(copy, c);
  guard->copied = at;
}

static const char *take_word(Guard *guard, Buf *copy, const char *at, const char *end) {
  Str word = str_between(at, skip_word(at, end));
  if (str_starts(word, STR("_:")) && word.len > 2) insert(guard, copy, at + 2, GUARD_LABEL_MARK);
  if (!guard->started)
    guard->until_iri = str_eq_nocase(word, STR("PREFIX")) || str_eq_nocase(word, STR("BASE"));
  return str_end(word);
}

static const char *take_token(Guard *guard, Buf *copy, const char *at, const char *end) {
  switch (*at) {
  case '"':
  case '\'': return skip_string(at, end);
  case '<': guard->finished = guard->until_iri; return skip_past(at, end, '>');
  case '{':
  case '[':
  case '(': guard->depth++; return at + 1;
  case '}': guard->finished = --guard->depth <= 0; return at + 1;
  case ']':
  case ')': guard->depth--; return at + 1;
  case '.':
    if (at + 1 < end && is_digit(at[1])) return skip_word(at, end);
    insert(guard, copy, at, ' ');
    guard->finished = guard->depth <= 0;
    return at + 1;
  default: return is_word_char(*at) ? take_word(guard, copy, at, end) : at + 1;
  }
}

// How a token changes the count of a statement's terms, if they are those of N-Quads.
static int count_term(const char *token) {
  if (*token == '<' || *token == '"' || *token == '_') return 1;
  return is_one_of(*token, ",;[({") ? -MAX_NESTING : 0;
}

const char *turtle_guard(Piece *piece, Buf *copy, bool *is_quad) {
  const char *at = piece->text.ptr;
  const char *end = str_end(piece->text);
  Guard guard = {.copied = at};
  int terms = 0;
  while (at < end && !guard.finished) {
    if (is_space(*at) || *at == '#') {
      at = *at == '#' ? skip_comment(at, end) : at + 1;
      continue;
    }
    if (terms >= 0 && !(guard.started && at[-1] == '^')) terms += count_term(at);
    at = take_token(&guard, copy, at, end);
    guard.started = true;
    if (guard.depth > MAX_NESTING)
      return refuse(piece, at - 1, ERROR_LIMIT,
                    "the text is nested deeper than the limit of 128 levels");
  }
  // What touches the end of the input so far may go on, as a dot may be part of a number or a name.
  bool unsure = at == end || (at[-1] == '.' && *at == '.');
  if (unsure && !piece->last)
    return refuse(piece, end, ERROR_TRUNCATED, "the input ends in the middle of a statement");
  buf_add(copy, str_between(guard.copied, at));
  *is_quad = terms == 4;
  return check_bytes(piece, at);
}
