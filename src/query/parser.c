#include "query/parser.h"

#include "rdf/iri.h"
#include "rdf/vocab.h"

#include <stdarg.h>
#include <stdio.h>

void parser_refuse(QueryParser *p, const char *where, const char *format, ...) {
  if (p->failed) return;
  va_list args;
  va_start(args, format);
  error_vset(p->err, ERROR_INVALID, format, args);
  va_end(args);
  error_locate(p->err, p->query->text, where);
  p->failed = true;
  p->token = (Token){TOKEN_END, .raw = {str_end(p->query->text), 0}};
}

void parser_advance(QueryParser *p) {
  p->previous_end = str_end(p->token.raw);
  lexer_next(&p->token, str_between(p->previous_end, str_end(p->query->text)), p->arena);
  if (p->token.kind == TOKEN_BAD)
    parser_refuse(p, p->token.raw.ptr, "%.*s", STR_ARG(p->token.text));
}

void parser_expected(QueryParser *p, const char *what) {
  if (p->token.kind == TOKEN_END)
    parser_refuse(p, p->previous_end, "expected %s, but the query ends", what);
  else
    parser_refuse(p, p->token.raw.ptr, "expected %s, but found '%.*s'", what,
                  STR_SHORT(p->token.raw));
}

bool parser_sees(const QueryParser *p, const char *text) {
  return (p->token.kind == TOKEN_WORD || p->token.kind == TOKEN_SYMBOL) &&
         str_eq_nocase(p->token.text, str_of(text));
}

bool parser_accept(QueryParser *p, const char *text) {
  if (!parser_sees(p, text)) return false;
  parser_advance(p);
  return true;
}

void parser_expect(QueryParser *p, const char *text) {
  if (!parser_accept(p, text))
    parser_expected(p, is_letter(text[0]) ? text : arena_printf(p->arena, "'%s'", text).ptr);
}

static void refuse_size(QueryParser *p, const char *what, int limit) {
  if (p->failed) return;
  parser_refuse(p, p->token.raw.ptr, "the query is past the limit of %d %s", limit, what);
  p->err->code = ERROR_LIMIT;
}

bool parser_descend(QueryParser *p) {
  if (++p->depth > QUERY_MAX_NESTING) refuse_size(p, "levels of nesting", QUERY_MAX_NESTING);
  return !p->failed;
}

void parser_ascend(QueryParser *p) { p->depth--; }

void parser_count_part(QueryParser *p) {
  if (++p->parts > QUERY_MAX_PARTS)
    refuse_size(p, "patterns, operators and variables", QUERY_MAX_PARTS);
}

Query *counted(QueryParser *p) {
  parser_count_part(p);
  return p->query;
}

bool parser_sees_iri(const QueryParser *p) {
  return p->token.kind == TOKEN_IRI || p->token.kind == TOKEN_PREFIXED;
}

const Term *parser_iri_term(QueryParser *p, Str iri) { return term_new(p->arena, term_iri(iri)); }

static Str expand_prefixed(QueryParser *p) {
  const Str *namespace = map_get(&p->prefixes, p->token.prefix);
  if (namespace) return arena_concat(p->arena, *namespace, p->token.text);
  Nearest nearest = {.wanted = p->token.prefix};
  for (size_t i = 0; i < p->prefixes.cap; i++)
    if (p->prefixes.entries[i].key.ptr) nearest_offer(&nearest, p->prefixes.entries[i].key);
  parser_refuse(p, p->token.raw.ptr, "the prefix '%.*s:' is not declared",
                STR_SHORT(nearest.wanted));
  if (nearest.best.ptr) nearest.best = arena_concat(p->arena, nearest.best, STR(":"));
  error_suggest(p->err, &nearest);
  return STR("");
}

const Term *parse_iri(QueryParser *p) {
  Str iri = STR("");
  if (p->token.kind == TOKEN_IRI)
    iri = iri_resolve(p->arena, p->query->base, p->token.text);
  else if (p->token.kind == TOKEN_PREFIXED)
    iri = expand_prefixed(p);
  else
    parser_expected(p, "an IRI");
  if (!iri_has_scheme(iri)) parser_expected(p, "a valid IRI");
  if (p->arena->size > 256 * MIB) refuse_size(p, "MiB once its IRIs are expanded", 256);
  parser_advance(p);
  return parser_iri_term(p, iri);
}

static const Term *parse_string(QueryParser *p) {
  Str text = p->token.text;
  parser_advance(p);
  if (p->token.kind != TOKEN_LANGUAGE)
    return term_new(p->arena,
                    term_literal(text, parser_accept(p, "^^") ? parse_iri(p)->text : STR_NONE));
  Str language = p->token.text;
  parser_advance(p);
  return term_new(p->arena, term_tagged(text, language));
}

static const Term *parse_number(QueryParser *p) {
  const char *start = p->token.raw.ptr;
  Token number = p->token;
  if (parser_sees(p, "+") || parser_sees(p, "-"))
    lexer_next(&number, str_between(start + 1, str_end(p->query->text)), p->arena);
  if (number.kind < TOKEN_INTEGER || number.raw.ptr > start + 1) return NULL;
  static const char *const datatypes[] = {XSD "integer", XSD "decimal", XSD "double"};
  p->token = number;
  parser_advance(p);
  return term_new(p->arena, term_literal(str_between(start, str_end(number.raw)),
                                         str_of(datatypes[number.kind - TOKEN_INTEGER])));
}

const Term *parse_constant(QueryParser *p) {
  if (parser_sees_iri(p)) return parse_iri(p);
  if (p->token.kind == TOKEN_STRING) return parse_string(p);
  if (parser_accept(p, "true"))
    return term_new(p->arena, term_literal(STR("true"), STR(XSD "boolean")));
  if (parser_accept(p, "false"))
    return term_new(p->arena, term_literal(STR("false"), STR(XSD "boolean")));
  return parse_number(p);
}

Var parser_variable(QueryParser *p, Str name) {
  const Var *known = map_get(&p->variables, name);
  if (known) return *known;
  Var var = build_variable(p->query, name);
  map_put(&p->variables, p->arena, name, arena_copy(p->arena, &var, sizeof var));
  parser_count_part(p);
  return var;
}

Var parser_hidden_variable(QueryParser *p) { return build_hidden_variable(counted(p)); }

Var parse_variable(QueryParser *p) {
  if (p->token.kind != TOKEN_VARIABLE) parser_expected(p, "a variable");
  Var var = p->failed ? parser_hidden_variable(p) : parser_variable(p, p->token.text);
  parser_advance(p);
  return var;
}

Atom parse_variable_or_iri(QueryParser *p) {
  if (parser_sees_iri(p)) return (Atom){.term = parse_iri(p)};
  if (p->token.kind != TOKEN_VARIABLE) parser_expected(p, "a variable or an IRI");
  return (Atom){.var = parse_variable(p)};
}

int64_t parse_count(QueryParser *p) {
  int64_t count = 0;
  if (p->token.kind != TOKEN_INTEGER)
    parser_expected(p, "a whole number");
  else if (!str_to_count(p->token.text, &count) || count > INT64_MAX / 4)
    count = INT64_MAX / 4;
  parser_advance(p);
  return count;
}
