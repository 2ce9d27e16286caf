// The recursive-descent parser's state, shared by the parse_*.c files, one for each part of the
// grammar. The first error is kept and every later token reads as the end, so rules need not check
// for failure: they return something harmless and the descent unwinds.
#pragma once

#include "base/map.h"
#include "query/build.h"
#include "syntax/lexer.h"

typedef struct {
  Query *query;
  Arena *arena;
  Token token;
  const char *previous_end;
  Map prefixes;  // of Str
  Map variables; // of Var
  Map blanks;    // of BlankLabel
  size_t block;  // numbers the blocks of triples, since a blank node's label belongs to one
  size_t blocks, depth, parts;
  uint32_t windows_read;
  bool in_template, emit_given;
  Pattern *group; // where aggregates go; NULL where none may stand
  bool failed;
  Error *err;
} QueryParser;

// parser.c: tokens, errors and terms.

void parser_advance(QueryParser *p);
PRINTF(3, 4) void parser_refuse(QueryParser *p, const char *where, const char *format, ...);
void parser_expected(QueryParser *p, const char *what);
// `text` is a symbol, or a keyword in any case.
bool parser_sees(const QueryParser *p, const char *text);
bool parser_accept(QueryParser *p, const char *text);
void parser_expect(QueryParser *p, const char *text);
// Bound the nesting and the size of a query.
bool parser_descend(QueryParser *p);
void parser_ascend(QueryParser *p);
void parser_count_part(QueryParser *p);
// The query, for a function of query/build.h to make one more part of.
Query *counted(QueryParser *p);

bool parser_sees_iri(const QueryParser *p);
const Term *parse_iri(QueryParser *p);
// An IRI or a literal, or NULL if neither comes next.
const Term *parse_constant(QueryParser *p);
Var parse_variable(QueryParser *p);
Atom parse_variable_or_iri(QueryParser *p);
int64_t parse_count(QueryParser *p);
Var parser_variable(QueryParser *p, Str name);
Var parser_hidden_variable(QueryParser *p);
const Term *parser_iri_term(QueryParser *p, Str iri);

// parse_query.c
// From after PREFIX.
void parse_prefix(QueryParser *p);
void parse_template(QueryParser *p, TriplePatterns *out);

// parse_triples.c
bool parser_sees_triples(const QueryParser *p);
// One subject and its properties.
void parse_triples(QueryParser *p, TriplePatterns *out);

// parse_expression.c
const Expr *parse_expression(QueryParser *p);
// A bracketed expression or a call, as FILTER takes.
const Expr *parse_constraint(QueryParser *p);
bool parser_sees_constraint(const QueryParser *p);

// parse_pattern.c
const Pattern *parse_group(QueryParser *p);
const Pattern *parse_values(QueryParser *p);
// Refuses a variable that `left` binds.
const Pattern *parser_bind(QueryParser *p, const Pattern *left, Var var, const Expr *expr);

// parse_select.c
// From after SELECT to the end of the query or subquery.
const Pattern *parse_select(QueryParser *p, bool top);
// What follows the WHERE clause of the other forms, projecting every variable.
const Pattern *parse_modifiers(QueryParser *p, const Pattern *where);

// parse_stream.c
void parse_register(QueryParser *p);
void parse_emit(QueryParser *p);
Time parse_span(QueryParser *p);
void parse_dataset(QueryParser *p);
// A window into the future that has no STEP keeps pace with the others.
void settle_future_steps(Query *query);
// From after WINDOW, or after CQELS-QL's STREAM.
const Pattern *parse_window_pattern(QueryParser *p);
const Pattern *parse_stream_pattern(QueryParser *p);
