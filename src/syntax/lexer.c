#include "syntax/lexer.h"

#include "base/scan.h"
#include "base/utf8.h"
#include "rdf/iri.h"
#include "rdf/term.h"

static int at(Str input, size_t index) { return index < input.len ? input.ptr[index] : '\0'; }

// The size of the character at `index` if names may have it, or 0. Hyphens are left to the caller.
static size_t name_char(Str input, size_t index, bool first) {
  static const uint32_t ranges[][2] = {{0xC0, 0xD6},     {0xD8, 0xF6},     {0xF8, 0x2FF},
                                       {0x370, 0x37D},   {0x37F, 0x1FFF},  {0x200C, 0x200D},
                                       {0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF},
                                       {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF}};
  int c = at(input, index);
  if (!(c & 0x80)) return is_alnum(c) || c == '_';
  uint32_t code = 0;
  size_t size = utf8_decode(str_from(input, index), &code);
  for (size_t i = 0; i < COUNT_OF(ranges); i++)
    if (code >= ranges[i][0] && code <= ranges[i][1]) return size;
  return !first && (code == 0xB7 || (code >= 0x300 && code <= 0x36F) || code == 0x203F ||
                    code == 0x2040)
             ? size
             : 0;
}

// The extras that only the local part of a prefixed name may have.
static size_t local_char(Str input, size_t index) {
  int c = at(input, index);
  if (c == '%')
    return hex_value(at(input, index + 1)) >= 0 && hex_value(at(input, index + 2)) >= 0 ? 3 : 0;
  if (c == '\\') return is_one_of(at(input, index + 1), "_~.-!$&'()*+,;=/?#@%") ? 2 : 0;
  return c == ':';
}

// Where a name that may hold hyphens, and dots except at its end, ends.
static size_t dotted_name_end(Str input, size_t start, bool local) {
  size_t end = start;
  while (is_alnum(at(input, end))) end++;
  if (is_space(at(input, end)) || (!local && at(input, end) == ':')) return end;
  for (size_t i = end;;) {
    size_t size = name_char(input, i, i == start);
    if (!size && local) size = local_char(input, i);
    if (!size && i > start && (at(input, i) == '-' || at(input, i) == '.')) size = 1;
    if (!size) return end;
    if (at(input, i) != '.') end = i + size;
    i += size;
  }
}

static size_t plain_name_end(Str input, size_t start) {
  size_t end = start;
  for (size_t size; (size = name_char(input, end, end == start));) end += size;
  return end;
}

// These return whether the token is good. It is filled in place, since copying a struct that has
// just been written field by field stalls the processor.
static bool token(Token *out, TokenKind kind, Str input, size_t skip, size_t end) {
  *out = (Token){kind, {input.ptr, end}, .text = {input.ptr + skip, end - skip}};
  return true;
}

static bool bad(Token *out, Str input, size_t index, const char *problem) {
  *out = (Token){TOKEN_BAD, {input.ptr + index, 0}, .text = str_of(problem)};
  return false;
}

// Decodes the escape at `index`, and returns its size or 0.
static size_t take_escape(Str input, size_t index, TokenKind kind, Buf *out) {
  static const char letters[] = "tbnrf\"'\\";
  int c = at(input, index + 1);
  if (kind == TOKEN_PREFIXED || (kind == TOKEN_STRING && is_one_of(c, letters))) {
    buf_add_char(
        out, (char)(kind == TOKEN_STRING ? "\t\b\n\r\f\"'\\"[strchr(letters, c) - letters] : c));
    return 2;
  }
  if (c != 'u' && c != 'U') return 0;
  size_t size = c == 'u' ? 6 : 10;
  uint32_t code = 0;
  for (size_t i = 2; i < size; i++) {
    if (hex_value(at(input, index + i)) < 0) return 0;
    code = code * 16 + (uint32_t)hex_value(at(input, index + i));
  }
  return utf8_encode(out, code) ? size : 0;
}

__attribute__((noinline)) static bool unescape(Token *out, Arena *arena) {
  Buf plain = {0};
  Str rest = out->text;
  bool ok = true;
  for (const char *mark; ok && (mark = memchr(rest.ptr, '\\', rest.len));) {
    size_t index = (size_t)(mark - rest.ptr);
    buf_add(&plain, (Str){rest.ptr, index});
    size_t size = take_escape(rest, index, out->kind, &plain);
    ok = size || bad(out, rest, index, "this is not a valid escape");
    rest = str_from(rest, index + size);
  }
  if (ok) out->text = arena_concat(arena, buf_str(&plain), rest);
  buf_free(&plain);
  return ok;
}

static inline Bytes16 may_end_string(Bytes16 c) {
  return (c == '"') | (c == '\'') | (c == '\\') | (c == '\n') | (c == '\r');
}

static bool lex_string(Token *out, Str input, Arena *arena) {
  char quote = input.ptr[0];
  size_t quotes = at(input, 1) == quote && at(input, 2) == quote ? 3 : 1;
  bool has_escape = false;
  for (size_t i = quotes; i < input.len; i++) {
    i = (size_t)(scan_until(input.ptr + i, str_end(input), may_end_string) - input.ptr);
    int c = at(input, i);
    if (quotes == 1 && (c == '\n' || c == '\r')) break;
    if (c == '\\') has_escape = true, i++;
    if (c != quote || (quotes == 3 && (at(input, i + 1) != quote || at(input, i + 2) != quote)))
      continue;
    token(out, TOKEN_STRING, input, quotes, i + quotes);
    out->text.len -= quotes;
    return !has_escape || unescape(out, arena);
  }
  return bad(out, input, 0, "this string is not closed");
}

static size_t digits_end(Str input, size_t index) {
  while (is_digit(at(input, index))) index++;
  return index;
}

static size_t exponent_end(Str input, size_t index) {
  if ((at(input, index) | 0x20) != 'e') return index;
  size_t first = index + 1 + is_one_of(at(input, index + 1), "+-");
  return is_digit(at(input, first)) ? digits_end(input, first) : index;
}

static bool lex_number(Token *out, Str input) {
  size_t end = digits_end(input, 0);
  bool point = at(input, end) == '.' &&
               (is_digit(at(input, end + 1)) || exponent_end(input, end + 1) > end + 1);
  if (point) end = digits_end(input, end + 1);
  if (exponent_end(input, end) > end)
    return token(out, TOKEN_DOUBLE, input, 0, exponent_end(input, end));
  return token(out, point ? TOKEN_DECIMAL : TOKEN_INTEGER, input, 0, end);
}

static bool lex_name(Token *out, Str input, Arena *arena) {
  size_t colon = dotted_name_end(input, 0, false);
  if (at(input, colon) != ':') return token(out, TOKEN_WORD, input, 0, plain_name_end(input, 0));
  if (input.ptr[0] == '_') {
    size_t end = dotted_name_end(input, 2, false);
    return colon == 1 && end > 2 ? token(out, TOKEN_BLANK, input, 2, end)
                                 : bad(out, input, 0, "expected a blank node such as _:b");
  }
  token(out, TOKEN_PREFIXED, input, colon + 1, dotted_name_end(input, colon + 1, true));
  out->prefix = (Str){input.ptr, colon};
  return !memchr(out->text.ptr, '\\', out->text.len) || unescape(out, arena);
}

static bool lex_symbol(Token *out, Str input) {
  int c = at(input, 0);
  int next = at(input, 1);
  if (next == '=' ? is_one_of(c, "!<>") : next == c && is_one_of(c, "^&|"))
    return token(out, TOKEN_SYMBOL, input, 0, 2);
  if (is_one_of(c, "{}()[],*+-/|^!=<>?")) return token(out, TOKEN_SYMBOL, input, 0, 1);
  return bad(out, input, 0, "this character has no meaning here");
}

// An IRI, or else a comparison.
static bool lex_angle(Token *out, Str input, Arena *arena) {
  size_t end = 0;
  bool has_escape = false;
  do {
    has_escape = end > 0;
    end += 1 + iri_clean_size(str_from(input, end + 1));
  } while (at(input, end) == '\\');
  if (at(input, end) != '>') return lex_symbol(out, input);
  token(out, TOKEN_IRI, input, 1, end + 1);
  out->text.len--;
  if (!has_escape) return true;
  return unescape(out, arena) &&
         (iri_is_clean(out->text) ||
          bad(out, input, 0, "this IRI has a character that no IRI may have"));
}

// Editors and web pages also leave no-break spaces in queries.
static Str skip_space(Str input) {
  for (size_t i = 0;; i++) {
    int c = at(input, i);
    if (c == '#')
      while (i + 1 < input.len && input.ptr[i + 1] != '\n' && input.ptr[i + 1] != '\r') i++;
    else if (c == '\xC2' && at(input, i + 1) == '\xA0')
      i++;
    else if (!is_space(c))
      return str_from(input, i);
  }
}

FLATTEN bool lexer_next(Token *out, Str input, Arena *arena) {
  input = skip_space(input);
  if (!input.len) return token(out, TOKEN_END, input, 0, 0);
  int c = at(input, 0);
  if (c == '<') return lex_angle(out, input, arena);
  if (c == ';' || (c == '.' && !is_digit(at(input, 1))))
    return token(out, TOKEN_SYMBOL, input, 0, 1);
  if (c == '"' || c == '\'') return lex_string(out, input, arena);
  if (is_digit(c) || c == '.') return lex_number(out, input);
  if ((c == '?' || c == '$') && name_char(input, 1, true))
    return token(out, TOKEN_VARIABLE, input, 1, plain_name_end(input, 1));
  if (c == '@' && is_letter(at(input, 1))) {
    size_t end = 1;
    while (is_alnum(at(input, end)) || (at(input, end) == '-' && is_alnum(at(input, end + 1))))
      end++;
    return language_is_valid((Str){input.ptr + 1, end - 1})
               ? token(out, TOKEN_LANGUAGE, input, 1, end)
               : bad(out, input, 0, "this is not a language tag");
  }
  return c == ':' || name_char(input, 0, true) ? lex_name(out, input, arena)
                                               : lex_symbol(out, input);
}
