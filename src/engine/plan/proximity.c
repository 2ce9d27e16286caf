// Finds the filters that let a join use a spatial index. The join then only leaves out pairs that
// are too far apart, and the filter still decides.

#include "engine/plan/planner.h"

// Negative unless it is a constant number.
static double number_in(const Expr *expr) {
  Value value = expr->kind == EXPR_ATOM && expr->atom.term ? value_of(expr->atom.term) : VALUE_NONE;
  return value_is_number(&value) ? value_to_double(&value) : -1;
}

static bool calls(const Expr *expr, const char *name) {
  return expr->kind == EXPR_CALL && str_is(expr->name, name);
}

// How far apart the first two arguments of `call` can be if the condition holds; negative for any
// distance.
static double reach_of(const Expr *condition, const Expr **call) {
  *call = condition;
  if (condition->kind != EXPR_CALL || condition->args.len < 2) return -1;
  const Expr *const *args = condition->args.items;
  const Function *function = function_named(condition->name, NULL);
  if (function && (function->flags & NEEDS_CONTACT)) return 0;
  if (calls(condition, NODE "nextTo"))
    return condition->args.len > 2 ? number_in(args[2]) : NEXT_TO_METRES;
  bool is_more = calls(condition, ">") || calls(condition, ">=");
  const Expr *measure = *call = args[is_more];
  if ((!is_more && !calls(condition, "<") && !calls(condition, "<=")) || measure->args.len < 2 ||
      (!calls(measure, GEOF "distance") && !calls(measure, GEOF "metricDistance")))
    return -1;
  const Term *unit = measure->args.len > 2 ? measure->args.items[2]->atom.term : NULL;
  double metres = measure->args.len == 2 ? 1 : unit ? metres_in(unit->text) : 0;
  return metres > 0 ? metres * number_in(args[!is_more]) : -1;
}

static const Binding *binding_of(const Relation *relation, const Expr *expr) {
  return expr->kind == EXPR_ATOM && !expr->atom.term ? relation_find(relation, expr->atom.var)
                                                     : NULL;
}

Proximity find_proximity(const Relation *left, const Relation *right,
                         const Conditions *conditions) {
  for (size_t i = 0; conditions && i < conditions->len; i++) {
    const Expr *call = NULL;
    double metres = reach_of(conditions->items[i]->expr, &call);
    for (int first = 0; metres >= 0 && first < 2; first++) {
      const Binding *a = binding_of(left, call->args.items[first]);
      const Binding *b = binding_of(right, call->args.items[!first]);
      if (a && b) return (Proximity){true, {a->column, b->column}, metres};
    }
  }
  return (Proximity){0};
}
