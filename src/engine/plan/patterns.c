// The patterns whose order matters: FILTER, OPTIONAL, MINUS, BIND and EXISTS.
#include "engine/plan/planner.h"

static void add_conditions(Planner *p, const Expr *expr, Conditions *conditions) {
  if (!expr) return;
  if (expr->kind == EXPR_CALL && str_is(expr->name, "&&")) {
    VEC_EACH(arg, &expr->args) add_conditions(p, *arg, conditions);
    return;
  }
  Condition *condition = ARENA_NEW(p->arena, Condition);
  *condition = (Condition){expr, .movable = expr_is_plain(expr)};
  expr_add_mentioned(expr, &condition->vars, p->arena);
  arena_push(p->arena, conditions, condition);
}

// Only a variable that is certain here cannot get another value further up.
static bool can_apply(const Condition *condition, const Relation *relation) {
  VEC_EACH(var, &condition->vars) {
    const Binding *binding = relation_find(relation, *var);
    if (!binding || !binding->certain) return false;
  }
  return condition->movable && !condition->placed;
}

Relation plan_conditions(Planner *p, Relation relation, const Scope *scope,
                         const Conditions *conditions) {
  for (size_t i = 0; conditions && i < conditions->len; i++) {
    Condition *condition = conditions->items[i];
    if (!can_apply(condition, &relation)) continue;
    condition->placed = true;
    relation = plan_filter(p, relation, condition->expr, scope);
  }
  return relation;
}

// The conjunction of those that were not placed, or NULL.
static const Expr *leftovers(Planner *p, const Conditions *conditions) {
  const Expr *all = NULL;
  VEC_EACH(condition, conditions)
    if (!(*condition)->placed)
      all = all ? expr_of_call(p->arena, "&&", all, (*condition)->expr) : (*condition)->expr;
  return all;
}

static Relation plan_filtered(Planner *p, const Pattern *filter, const Scope *scope,
                              const Conditions *outer) {
  Conditions conditions = {0};
  add_conditions(p, filter->expr, &conditions);
  size_t own = conditions.len;
  for (size_t i = 0; outer && i < outer->len; i++)
    arena_push(p->arena, &conditions, outer->items[i]);
  Relation relation = plan_pattern(p, filter->left, scope, &conditions);
  for (size_t i = 0; i < own; i++)
    if (!conditions.items[i]->placed)
      relation = plan_filter(p, relation, conditions.items[i]->expr, scope);
  return relation;
}

// The distinct values that `left` has for some variables, to evaluate a pattern for each. An
// uncertain one also gets a twin in both, by which "unbound" later joins only with itself.
static Relation make_seed(Planner *p, Relation *left, const Vars *mentioned, const Scope *scope) {
  Vars vars = {0};
  Relation original = *left;
  VEC_EACH(binding, &original.bindings) {
    bool is_graph = scope->graphs && relation_find(scope->graphs, binding->var);
    if (!is_graph && !vars_have(mentioned, binding->var)) continue;
    arena_push(p->arena, &vars, binding->var);
    if (binding->certain) continue;
    arena_push(p->arena, &vars, planner_new_var(p));
    *left = relation_with(p, *left, vec_last(&vars), binding->column, true);
  }
  return relation_distinct(p, *left, &vars);
}

// Whether substituting outer values into the pattern is the same as joining with it.
static bool is_conjunctive(const Pattern *pattern) {
  if (pattern->kind == PATTERN_JOIN || pattern->kind == PATTERN_UNION)
    return is_conjunctive(pattern->left) && is_conjunctive(pattern->right);
  if (pattern->kind == PATTERN_WINDOW || pattern->kind == PATTERN_GRAPH)
    return is_conjunctive(pattern->left);
  return pattern->kind == PATTERN_TRIPLES || pattern->kind == PATTERN_VALUES ||
         pattern->kind == PATTERN_RELATION || pattern->kind == PATTERN_SELECT;
}

Relation plan_exists(Planner *p, Relation relation, const Pattern *pattern, const Scope *scope) {
  Scope inner = *scope;
  inner.seed = NULL;
  for (; pattern->kind == PATTERN_WINDOW; pattern = pattern->left)
    inner = (Scope){pattern->source, .graphs = inner.graphs};
  const Expr *filter =
      pattern->kind == PATTERN_FILTER && expr_is_plain(pattern->expr) ? pattern->expr : NULL;
  if (is_conjunctive(filter ? pattern->left : pattern)) {
    Conditions conditions = {0};
    add_conditions(p, filter, &conditions);
    Relation matches = plan_pattern(p, filter ? pattern->left : pattern, &inner, &conditions);
    return relation_join(p, JOIN_EXISTS, relation, matches, leftovers(p, &conditions), scope);
  }
  Vars own = relation_vars(p, &relation);
  Vars mentioned = {0};
  pattern_add_mentioned(pattern, &mentioned, p->arena);
  Relation seed = make_seed(p, &relation, &mentioned, scope);
  inner.seed = &seed;
  return relation_keep(
      p,
      relation_join(p, JOIN_EXISTS, relation, plan_pattern(p, pattern, &inner, NULL), NULL, scope),
      &own);
}

static Relation plan_optional(Planner *p, Relation left, const Pattern *optional,
                              const Scope *scope) {
  Conditions conditions = {0};
  add_conditions(p, optional->expr, &conditions);
  Relation right = plan_pattern(p, optional->right, scope, &conditions);
  const Expr *condition = leftovers(p, &conditions);
  if (!condition || expr_is_plain(condition))
    return relation_join(p, JOIN_OPTIONAL, left, right, condition, scope);

  // The join cannot test such a condition pair by pair, so the pairs are made and filtered first.
  Vars kept = relation_vars(p, &left);
  Vars mentioned = relation_vars(p, &right);
  VEC_EACH(var, &mentioned) vars_add(&kept, p->arena, *var);
  expr_add_mentioned(condition, &mentioned, p->arena);
  Relation pairs =
      relation_join(p, JOIN_INNER, make_seed(p, &left, &mentioned, scope), right, NULL, scope);
  return relation_keep(
      p,
      relation_join(p, JOIN_OPTIONAL, left, plan_filter(p, pairs, condition, scope), NULL, scope),
      &kept);
}

Relation plan_pattern(Planner *p, const Pattern *pattern, const Scope *scope,
                      const Conditions *conditions) {
  if (p->failed) return relation_unit(p);
  switch (pattern->kind) {
  case PATTERN_FILTER: return plan_filtered(p, pattern, scope, conditions);
  case PATTERN_OPTIONAL:
    return plan_optional(p, plan_pattern(p, pattern->left, scope, conditions), pattern, scope);
  case PATTERN_BIND:
    return plan_bind(p, plan_pattern(p, pattern->left, scope, conditions), pattern->var,
                     pattern->expr, scope);
  case PATTERN_GROUP: return plan_group(p, pattern, scope);
  case PATTERN_MINUS: {
    Relation left = plan_pattern(p, pattern->left, scope, conditions);
    return relation_join(p, JOIN_MINUS, left, plan_pattern(p, pattern->right, scope, NULL), NULL,
                         scope);
  }
  default: return plan_conjunction(p, pattern, scope, conditions);
  }
}
