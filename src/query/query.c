#include "query/query.h"

#include "base/utf8.h"

Query *query_new(Str text, Str base) {
  Query *query = NEW(Query);
  query->text = arena_str(&query->arena, utf8_skip_bom(text));
  query->base = arena_str(&query->arena, base);
  query->source.statics = true;
  return query;
}

void query_free(Query *query) {
  if (!query) return;
  dataset_free(&query->background);
  arena_free(&query->arena);
  free(query);
}

bool query_has_same_windows(const Query *a, const Query *b) {
  if (a->windows.len != b->windows.len) return false;
  for (size_t i = 0; i < a->windows.len; i++) {
    const WindowSpec *x = &a->windows.items[i];
    const WindowSpec *y = &b->windows.items[i];
    if (x->unit != y->unit || x->range != y->range || x->offset != y->offset ||
        x->step != y->step || x->input != y->input ||
        !str_eq(a->streams.items[x->input].iri, b->streams.items[y->input].iri))
      return false;
  }
  return true;
}

bool vars_have(const Vars *vars, Var var) {
  VEC_EACH(item, vars)
    if (*item == var) return true;
  return false;
}

void vars_add(Vars *vars, Arena *arena, Var var) {
  if (!vars_have(vars, var)) arena_push(arena, vars, var);
}

static void add_atom(Vars *vars, Arena *arena, Atom atom) {
  if (!atom.term) vars_add(vars, arena, atom.var);
}

// Those that the pattern itself binds, apart from its children.
static void add_own(const Pattern *pattern, Vars *vars, Arena *arena) {
  VEC_EACH(triple, &pattern->triples) {
    add_atom(vars, arena, triple->subject);
    if (!triple->path) add_atom(vars, arena, triple->predicate);
    add_atom(vars, arena, triple->object);
  }
  VEC_EACH(var, &pattern->vars) vars_add(vars, arena, *var);
  VEC_EACH(aggregate, &pattern->aggregates) vars_add(vars, arena, aggregate->result);
  if (pattern->kind == PATTERN_BIND) vars_add(vars, arena, pattern->var);
}

void pattern_add_bound(const Pattern *pattern, Vars *vars, Arena *arena) {
  if (pattern->kind == PATTERN_GRAPH) add_atom(vars, arena, pattern->name);
  bool hides = pattern->kind == PATTERN_GROUP || pattern->kind == PATTERN_SELECT;
  if (pattern->left && !hides) pattern_add_bound(pattern->left, vars, arena);
  if (pattern->right && pattern->kind != PATTERN_MINUS)
    pattern_add_bound(pattern->right, vars, arena);
  add_own(pattern, vars, arena);
}

void pattern_add_mentioned(const Pattern *pattern, Vars *vars, Arena *arena) {
  if (pattern->kind == PATTERN_GRAPH) add_atom(vars, arena, pattern->name);
  if (pattern->left && pattern->kind != PATTERN_SELECT)
    pattern_add_mentioned(pattern->left, vars, arena);
  if (pattern->right) pattern_add_mentioned(pattern->right, vars, arena);
  if (pattern->expr) expr_add_mentioned(pattern->expr, vars, arena);
  add_own(pattern, vars, arena);
}

void expr_add_mentioned(const Expr *expr, Vars *vars, Arena *arena) {
  if (expr->kind == EXPR_ATOM) add_atom(vars, arena, expr->atom);
  if (expr->kind == EXPR_EXISTS) pattern_add_mentioned(expr->pattern, vars, arena);
  VEC_EACH(arg, &expr->args) expr_add_mentioned(*arg, vars, arena);
}
