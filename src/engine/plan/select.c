// Projection, DISTINCT, ORDER BY and LIMIT.
#include "engine/plan/planner.h"

#include <inttypes.h>

static Str label_slice(Planner *p, Str label, Slice slice) {
  if (slice.offset)
    label = arena_printf(p->arena, "%soffset %" PRId64 " ", label.ptr, slice.offset);
  if (slice.limit >= 0) label = arena_printf(p->arena, "%slimit %" PRId64, label.ptr, slice.limit);
  return str_trim(label);
}

// Whether rows that are equal in the projected variables sort the same.
static bool order_follows_from(Planner *p, const Pattern *select) {
  Vars mentioned = {0};
  VEC_EACH(key, &select->order) {
    if (!expr_is_plain(key->expr)) return false;
    expr_add_mentioned(key->expr, &mentioned, p->arena);
  }
  VEC_EACH(var, &mentioned)
    if (!vars_have(&select->vars, *var)) return false;
  return true;
}

static Relation plan_order(Planner *p, Relation relation, const Pattern *select,
                           const Vars *projected, Slice slice, const Scope *scope) {
  Vars vars = {0};
  VEC_EACH(var, projected) arena_push(p->arena, &vars, *var);
  SortKey *keys = ARENA_ARRAY(p->arena, SortKey, select->order.len);
  Str label = STR("");
  for (size_t i = 0; i < select->order.len; i++) {
    const OrderKey *key = &select->order.items[i];
    bool is_var = key->expr->kind == EXPR_ATOM && !key->expr->atom.term;
    Var var = is_var ? key->expr->atom.var : planner_new_var(p);
    if (!is_var) relation = plan_bind(p, relation, var, key->expr, scope);
    vars_add(&vars, p->arena, var);
    while (vars.items[keys[i].column] != var) keys[i].column++;
    keys[i].descending = key->descending;
    label = arena_printf(p->arena, "%.200s%s%s ", label.ptr, label_expr(p, key->expr).ptr,
                         key->descending ? " descending" : "");
  }
  relation = relation_project(p, relation, &vars);
  relation.op = planner_share(p, op_order(p->shop, relation.op, keys, select->order.len, slice),
                              label_slice(p, label, slice));
  return relation;
}

Relation plan_select(Planner *p, const Pattern *select, const Scope *scope, bool keeps_order) {
  Scope inner = *scope;
  inner.seed = NULL;
  Relation relation = plan_pattern(p, select->left, &inner, NULL);

  // Under GRAPH ?g, a subquery is answered for each graph.
  Vars vars = scope->graphs ? relation_vars(p, scope->graphs) : (Vars){0};
  Slice slice = {select->offset, select->limit, vars.len > 0};
  VEC_EACH(var, &select->vars) arena_push(p->arena, &vars, *var);
  bool sliced = slice.offset || slice.limit >= 0;
  bool ordered = sliced || (keeps_order && select->order.len);

  if (select->distinct && ordered && !order_follows_from(p, select)) {
    relation = plan_order(p, relation, select, &vars, (Slice){0, -1, slice.partitioned}, &inner);
    relation = relation_distinct(p, relation, &vars);
    if (sliced)
      relation.op =
          planner_share(p, op_slice(p->shop, relation.op, slice), label_slice(p, STR(""), slice));
    return relation;
  }
  if (select->distinct) relation = relation_distinct(p, relation, &vars);
  if (ordered) relation = plan_order(p, relation, select, &vars, slice, &inner);
  return relation_keep(p, relation, &vars);
}
