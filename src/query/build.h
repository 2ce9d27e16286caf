#pragma once
// Shorthand for making algebra, which lives in the query's arena.

#include "query/query.h"

// Names that start with '.' are hidden from users.
Var build_variable(Query *query, Str name);
Var build_hidden_variable(Query *query);
const Term *build_integer(Query *query, int64_t value);

// These two are also for one who only borrows the query. `second` may be NULL.
const Expr *expr_of_atom(Arena *arena, Atom atom);
Expr *expr_of_call(Arena *arena, const char *name, const Expr *first, const Expr *second);

static inline const Expr *build_atom(Query *query, Atom atom) {
  return expr_of_atom(&query->arena, atom);
}

static inline Expr *build_call(Query *query, const char *name, const Expr *first,
                               const Expr *second) {
  return expr_of_call(&query->arena, name, first, second);
}

static inline const Expr *build_var(Query *query, Var var) {
  return build_atom(query, (Atom){.var = var});
}

static inline const Expr *build_constant(Query *query, const Term *term) {
  return build_atom(query, (Atom){.term = term});
}

typedef VEC(const Pattern *) Patterns;

Pattern *build_pattern(Query *query, PatternKind kind, const Pattern *left, const Pattern *right);
Pattern *build_triple(Query *query, TriplePattern triple);
// In these, a NULL `left` is the one empty solution.
const Pattern *build_join(Query *query, const Pattern *left, const Pattern *right);
const Pattern *build_filter(Query *query, const Pattern *left, const Expr *condition);
// The solutions in which the variable has a value.
const Pattern *build_bound(Query *query, const Pattern *left, Var var);
const Pattern *build_window(Query *query, const Pattern *left, Source source);
const Pattern *build_bind(Query *query, const Pattern *left, Var var, const Expr *expr);
const Pattern *build_without(Query *query, const Pattern *left, const Pattern *right);
Pattern *build_select(Query *query, const Pattern *left, Vars vars, bool distinct);
// A balanced tree, so that no row passes through many unions. None gives no solution.
const Pattern *build_union(Query *query, const Pattern *const *parts, size_t count);
