#include "reason/rules/scanner.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/utf8.h"
#include "query/query.h"
#include "rdf/iri.h"
#include "rdf/value.h"
#include "syntax/lexer.h"

// With those that typeset text has.
static size_t space_at(Str text) {
  if (is_space(text.ptr[0])) return 1;
  if (str_starts(text, STR("\xC2\xA0"))) return 2;
  return text.len > 2 && str_starts(text, STR("\xE2\x80")) && (uint8_t)text.ptr[2] <= 0x8B ? 3 : 0;
}

static size_t comment_at(Scanner *s, Str text) {
  size_t size = 0;
  if (str_starts(text, STR("%*"))) {
    const char *end = str_find(str_from(text, 2), STR("*%"));
    if (!end) scan_refuse(s, text.ptr, "this comment is never closed with *%%");
    return end ? (size_t)(end - text.ptr) + 2 : text.len;
  }
  while (text.ptr[0] == '%' && size < text.len && !is_one_of(text.ptr[size], "\r\n")) size++;
  return size;
}

void scan_move_to(Scanner *s, const char *at) {
  Str rest = str_between(at, str_end(s->text));
  s->previous_end = at;
  for (size_t size; rest.len && ((size = space_at(rest)) || (size = comment_at(s, rest)));)
    rest = str_from(rest, size);
  s->at = s->failed ? str_end(s->text) : rest.ptr;
}

Scanner scanner_make(Str text, Arena *arena, Error *err) {
  Scanner s = {text, .arena = arena, .err = err};
  const char *invalid = utf8_find_invalid(text);
  if (invalid) scan_refuse(&s, invalid, NOT_UTF8);
  scan_move_to(&s, text.ptr);
  return s;
}

void scan_refuse(Scanner *s, const char *where, const char *format, ...) {
  if (s->failed) return;
  va_list args;
  va_start(args, format);
  error_vset(s->err, ERROR_INVALID, format, args);
  va_end(args);
  error_locate(s->err, s->text, where);
  s->failed = true;
  s->at = str_end(s->text);
}

static bool is_word_part(char c) { return is_alnum(c) || c == '_'; }

static Str word_at(const Scanner *s) {
  Str word = {s->at, 0};
  while (str_end(word) < str_end(s->text) && is_word_part(word.ptr[word.len])) word.len++;
  return word;
}

void scan_expected(Scanner *s, const char *what) {
  Str found = word_at(s);
  while (str_end(found) < str_end(s->text) && (!found.len || (found.ptr[found.len] & 0xC0) == 0x80))
    found.len++;
  if (found.len)
    scan_refuse(s, s->at, "expected %s, but found '%.*s'", what, STR_SHORT(found));
  else
    scan_refuse(s, s->previous_end, "expected %s, but nothing follows", what);
}

bool scan_sees(const Scanner *s, const char *text) {
  Str wanted = str_of(text);
  Str rest = scan_rest(s);
  return str_starts(rest, wanted) &&
         (rest.len == wanted.len || !is_word_part(text[wanted.len - 1]) ||
          !is_word_part(rest.ptr[wanted.len]));
}

bool scan_accept(Scanner *s, const char *text) {
  if (!scan_sees(s, text)) return false;
  scan_move_to(s, s->at + strlen(text));
  return true;
}

void scan_expect(Scanner *s, const char *text) {
  if (!scan_accept(s, text)) scan_expected(s, arena_printf(s->arena, "'%s'", text).ptr);
}

Str scan_word(Scanner *s) {
  Str word = word_at(s);
  if (word.len) scan_move_to(s, str_end(word));
  return word;
}

Str scan_name(Scanner *s) {
  return scan_peek(s) >= 'a' && scan_peek(s) <= 'z' ? scan_word(s) : STR("");
}

static const Term *scan_number(Scanner *s) {
  Str rest = scan_rest(s);
  Str text = {rest.ptr, rest.ptr[0] == '-'};
  if (text.len == rest.len || !is_digit(rest.ptr[text.len])) return NULL;
  for (bool has_point = false; text.len < rest.len; text.len++) {
    bool is_point = rest.ptr[text.len] == '.' && text.len + 1 < rest.len &&
                    is_digit(rest.ptr[text.len + 1]) && !has_point;
    if (!is_point && !is_digit(rest.ptr[text.len])) break;
    has_point |= is_point;
  }
  Decimal value = 0;
  if (!decimal_parse(text, &value)) scan_refuse(s, s->at, "this number is too large");
  bool is_whole = value % DECIMAL_ONE == 0;
  Value number = is_whole ? value_integer(value / DECIMAL_ONE) : value_decimal(value);
  Buf spelled = {0};
  value_write(&spelled, &number);
  Term term = term_literal(arena_str(s->arena, buf_str(&spelled)), value_datatype(number.type));
  buf_free(&spelled);
  scan_move_to(s, str_end(text));
  return term_new(s->arena, term);
}

// Strings and IRIs are spelled as in SPARQL.
static const Term *scan_token(Scanner *s, TokenKind kind, const Str *namespace) {
  Token token;
  lexer_next(&token, scan_rest(s), s->arena);
  if (token.kind == TOKEN_BAD) scan_refuse(s, s->at, "%.*s", STR_ARG(token.text));
  if (token.kind != kind) return NULL;
  Term term = kind == TOKEN_STRING ? term_literal(token.text, STR_NONE)
              : namespace          ? term_iri(arena_concat(s->arena, *namespace, token.text))
                                   : term_iri(iri_resolve(s->arena, s->base, token.text));
  if (term.kind == TERM_IRI && !iri_has_scheme(term.text))
    scan_refuse(s, s->at, "%.*s is not a valid absolute IRI", STR_SHORT(token.raw));
  scan_move_to(s, str_end(token.raw));
  return term_new(s->arena, term);
}

const Term *scan_constant(Scanner *s) {
  char first = scan_peek(s);
  if (first == '"' || first == '<')
    return scan_token(s, first == '"' ? TOKEN_STRING : TOKEN_IRI, NULL);
  if (first == '-' || is_digit(first)) return scan_number(s);
  Str word = word_at(s);
  const Str *namespace = s->prefixes ? map_get(s->prefixes, word) : NULL;
  Str after = str_from(scan_rest(s), word.len);
  if (namespace && after.len > 1 && after.ptr[0] == ':' && is_word_part(after.ptr[1]))
    return scan_token(s, TOKEN_PREFIXED, namespace);
  word = scan_name(s);
  return word.len ? term_new(s->arena, term_literal(word, STR(RULE_SYMBOL))) : NULL;
}
