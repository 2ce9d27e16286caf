#include "syntax/lexer.h"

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
  for (size_t i = start;;) {
    size_t size = name_char(input, i, i == start);
    if (!size && local) size = local_char(input, i);
    if (!size && i > start && is_one_of(at(input, i), "-.")) size = 1;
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

static Token token(TokenKind kind, Str input, size_t skip, size_t end) {
  return (Token){kind, {input.ptr, end}, .text = {input.ptr + skip, end - skip}};
}

static Token bad(Str input, size_t index, const char *problem) {
  return (Token){TOKEN_BAD, {input.ptr + index, 0}, .text = str_of(problem)};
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

static Token unescape(Token result, Arena *arena) {
  Str text = result.text;
  if (!str_find(text, STR("\\"))) return result;
  Buf out = {0};
  for (size_t i = 0, size = 1; i < text.len && size; i += size) {
    size = text.ptr[i] == '\\' ? take_escape(text, i, result.kind, &out) : 1;
    if (!size)
      result = bad(text, i, "this is not a valid escape");
    else if (text.ptr[i] != '\\')
      buf_add_char(&out, text.ptr[i]);
  }
  if (result.kind != TOKEN_BAD) result.text = arena_str(arena, buf_str(&out));
  buf_free(&out);
  return result;
}

static Token lex_string(Str input, Arena *arena) {
  Str quotes = {input.ptr[0] == '"' ? "\"\"\"" : "'''", 3};
  if (!str_starts(input, quotes)) quotes.len = 1;
  for (size_t i = quotes.len; i < input.len; i += input.ptr[i] == '\\' ? 2 : 1) {
    if (quotes.len == 1 && is_one_of(input.ptr[i], "\r\n")) break;
    if (!str_starts(str_from(input, i), quotes)) continue;
    Token string = token(TOKEN_STRING, input, quotes.len, i + quotes.len);
    string.text.len -= quotes.len;
    return unescape(string, arena);
  }
  return bad(input, 0, "this string is not closed");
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

static Token lex_number(Str input) {
  size_t end = digits_end(input, 0);
  bool point = at(input, end) == '.' &&
               (is_digit(at(input, end + 1)) || exponent_end(input, end + 1) > end + 1);
  if (point) end = digits_end(input, end + 1);
  if (exponent_end(input, end) > end)
    return token(TOKEN_DOUBLE, input, 0, exponent_end(input, end));
  return token(point ? TOKEN_DECIMAL : TOKEN_INTEGER, input, 0, end);
}

static Token lex_name(Str input, Arena *arena) {
  size_t colon = dotted_name_end(input, 0, false);
  if (at(input, colon) != ':') return token(TOKEN_WORD, input, 0, plain_name_end(input, 0));
  if (input.ptr[0] == '_') {
    size_t end = dotted_name_end(input, 2, false);
    return colon == 1 && end > 2 ? token(TOKEN_BLANK, input, 2, end)
                                 : bad(input, 0, "expected a blank node such as _:b");
  }
  Token name = token(TOKEN_PREFIXED, input, colon + 1, dotted_name_end(input, colon + 1, true));
  name.prefix = (Str){input.ptr, colon};
  return unescape(name, arena);
}

static Token lex_symbol(Str input, Arena *arena) {
  static const char *const pairs[] = {"^^", "&&", "||", "!=", "<=", ">="};
  if (input.ptr[0] == '<') {
    size_t end = 1;
    while ((uint8_t)at(input, end) > ' ' && !is_one_of(at(input, end), "<>\"{}|^`")) end++;
    if (at(input, end) == '>') {
      Token iri = token(TOKEN_IRI, input, 1, end + 1);
      iri.text.len--;
      iri = unescape(iri, arena);
      return iri.kind == TOKEN_BAD || iri_is_clean(iri.text)
                 ? iri
                 : bad(input, 0, "this IRI has a character that no IRI may have");
    }
  }
  for (size_t i = 0; i < COUNT_OF(pairs); i++)
    if (str_starts(input, str_of(pairs[i]))) return token(TOKEN_SYMBOL, input, 0, 2);
  if (is_one_of(input.ptr[0], "{}()[].,;*+-/|^!=<>?")) return token(TOKEN_SYMBOL, input, 0, 1);
  return bad(input, 0, "this character has no meaning here");
}

// Editors and web pages also leave no-break spaces in queries.
static Str skip_space(Str input) {
  for (;;) {
    size_t size = str_starts(input, STR("\xC2\xA0")) ? 2 : is_space(at(input, 0));
    if (at(input, 0) == '#')
      while (size < input.len && !is_one_of(input.ptr[size], "\r\n")) size++;
    if (!size) return input;
    input = str_from(input, size);
  }
}

Token lexer_next(Str input, Arena *arena) {
  input = skip_space(input);
  if (!input.len) return token(TOKEN_END, input, 0, 0);
  int c = at(input, 0);
  if (c == '"' || c == '\'') return lex_string(input, arena);
  if (is_digit(c) || (c == '.' && is_digit(at(input, 1)))) return lex_number(input);
  if ((c == '?' || c == '$') && name_char(input, 1, true))
    return token(TOKEN_VARIABLE, input, 1, plain_name_end(input, 1));
  if (c == '@' && is_letter(at(input, 1))) {
    size_t end = 1;
    while (is_alnum(at(input, end)) || (at(input, end) == '-' && is_alnum(at(input, end + 1))))
      end++;
    Token tag = token(TOKEN_LANGUAGE, input, 1, end);
    return language_is_valid(tag.text) ? tag : bad(input, 0, "this is not a language tag");
  }
  return c == ':' || name_char(input, 0, true) ? lex_name(input, arena) : lex_symbol(input, arena);
}
