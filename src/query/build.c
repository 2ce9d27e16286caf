#include "query/build.h"

#include <inttypes.h>

#include "rdf/vocab.h"

Var build_variable(Query *query, Str name) {
  arena_push(&query->arena, &query->variables, name);
  return (Var)query->variables.len - 1;
}

Var build_hidden_variable(Query *query) {
  return build_variable(query, arena_printf(&query->arena, ".%zu", query->variables.len));
}

const Term *build_integer(Query *query, int64_t value) {
  Arena *arena = &query->arena;
  return term_new(arena, term_literal(arena_printf(arena, "%" PRId64, value), STR(XSD "integer")));
}

const Expr *expr_of_atom(Arena *arena, Atom atom) {
  return arena_copy(arena, &(Expr){EXPR_ATOM, .atom = atom}, sizeof(Expr));
}

Expr *expr_of_call(Arena *arena, const char *name, const Expr *first, const Expr *second) {
  Expr *call = arena_copy(arena, &(Expr){EXPR_CALL, .name = str_of(name)}, sizeof(Expr));
  if (first) arena_push(arena, &call->args, first);
  if (second) arena_push(arena, &call->args, second);
  return call;
}

Pattern *build_pattern(Query *query, PatternKind kind, const Pattern *left, const Pattern *right) {
  return arena_copy(&query->arena, &(Pattern){kind, left, right, .limit = -1}, sizeof(Pattern));
}

Pattern *build_triple(Query *query, TriplePattern triple) {
  Pattern *pattern = build_pattern(query, PATTERN_TRIPLES, NULL, NULL);
  arena_push(&query->arena, &pattern->triples, triple);
  return pattern;
}

static Pattern *build_over(Query *query, PatternKind kind, const Pattern *left) {
  return build_pattern(query, kind, left ? left : build_pattern(query, PATTERN_TRIPLES, NULL, NULL),
                       NULL);
}

const Pattern *build_join(Query *query, const Pattern *left, const Pattern *right) {
  return left ? build_pattern(query, PATTERN_JOIN, left, right) : right;
}

const Pattern *build_filter(Query *query, const Pattern *left, const Expr *condition) {
  Pattern *filter = build_over(query, PATTERN_FILTER, left);
  filter->expr = condition;
  return filter;
}

const Pattern *build_bound(Query *query, const Pattern *left, Var var) {
  return build_filter(query, left, build_call(query, "BOUND", build_var(query, var), NULL));
}

const Pattern *build_window(Query *query, const Pattern *left, Source source) {
  Pattern *window = build_over(query, PATTERN_WINDOW, left);
  window->source = source;
  return window;
}

const Pattern *build_bind(Query *query, const Pattern *left, Var var, const Expr *expr) {
  Pattern *bind = build_over(query, PATTERN_BIND, left);
  bind->var = var;
  bind->expr = expr;
  return bind;
}

const Pattern *build_without(Query *query, const Pattern *left, const Pattern *right) {
  Expr *exists = arena_copy(&query->arena, &(Expr){EXPR_EXISTS, .pattern = right}, sizeof(Expr));
  return build_filter(query, left, build_call(query, "!", exists, NULL));
}

Pattern *build_select(Query *query, const Pattern *left, Vars vars, bool distinct) {
  Pattern *select = build_over(query, PATTERN_SELECT, left);
  select->vars = vars;
  select->distinct = distinct;
  return select;
}

const Pattern *build_union(Query *query, const Pattern *const *parts, size_t count) {
  if (count < 2) return count ? parts[0] : build_pattern(query, PATTERN_VALUES, NULL, NULL);
  return build_pattern(query, PATTERN_UNION, build_union(query, parts, count / 2),
                       build_union(query, parts + count / 2, count - count / 2));
}
