#include "engine/plan/planner.h"

#include "rdf/vocab.h"

#define MAX_PLAN_MEMORY (256 * MIB)

Op *planner_share(Planner *p, Op *op, Str label) {
  Str key = {(const char *)&op->signature, sizeof op->signature};
  Op *known = map_get(&p->plan->shared, key);
  if (known) return known;
  if (p->arena->size > MAX_PLAN_MEMORY) planner_refuse(p, NULL, "the query is too large to plan");
  op->label = label;
  map_put(&p->plan->shared, p->arena, key, op);
  return op;
}

Var planner_new_var(Planner *p) { return p->next_var++; }

void planner_refuse(Planner *p, const char *where, const char *message) {
  if (p->failed) return;
  p->failed = true;
  error_set(p->err, ERROR_INVALID, "%s", message);
  if (where) error_locate(p->err, p->query->text, where);
}

TermId planner_pin(Planner *p, Term term) { return dictionary_pin(p->plan->ev->dictionary, &term); }

const Binding *relation_find(const Relation *relation, Var var) {
  VEC_EACH(binding, &relation->bindings)
    if (binding->var == var) return binding;
  return NULL;
}

Vars relation_vars(Planner *p, const Relation *relation) {
  Vars vars = {0};
  VEC_EACH(binding, &relation->bindings) arena_push(p->arena, &vars, binding->var);
  return vars;
}

Relation relation_with(Planner *p, Relation relation, Var var, uint32_t column, bool certain) {
  Relation result = {.op = relation.op};
  VEC_EACH(binding, &relation.bindings)
    if (binding->var != var) arena_push(p->arena, &result.bindings, *binding);
  arena_push(p->arena, &result.bindings, (Binding){var, column, certain});
  return result;
}

Relation relation_keep(Planner *p, Relation relation, const Vars *vars) {
  Relation result = {.op = relation.op};
  VEC_EACH(binding, &relation.bindings)
    if (vars_have(vars, binding->var)) arena_push(p->arena, &result.bindings, *binding);
  return result;
}

Relation relation_project(Planner *p, Relation relation, const Vars *vars) {
  Relation result = {.op = relation.op};
  Columns columns = {0};
  bool unchanged = vars->len == relation.op->out.width;
  for (uint32_t i = 0; i < vars->len; i++) {
    const Binding *binding = relation_find(&relation, vars->items[i]);
    arena_push(p->arena, &columns, binding ? binding->column : UNBOUND_COLUMN);
    arena_push(p->arena, &result.bindings,
               (Binding){vars->items[i], i, binding && binding->certain});
    unchanged = unchanged && columns.items[i] == i;
  }
  if (!unchanged)
    result.op = planner_share(p, op_project(p->shop, relation.op, columns), label_vars(p, vars));
  return result;
}

Relation relation_distinct(Planner *p, Relation relation, const Vars *vars) {
  relation = relation_project(p, relation, vars);
  relation.op = planner_share(p, op_distinct(p->shop, relation.op), STR_NONE);
  return relation;
}

Relation relation_values(Planner *p, const Vars *vars, const Term *const *cells, size_t rows) {
  Relation result = {0};
  TermId *ids = ARENA_ARRAY(p->arena, TermId, rows * vars->len);
  for (uint32_t column = 0; column < vars->len; column++) {
    bool certain = true;
    for (size_t at = column; at < rows * vars->len; at += vars->len) {
      ids[at] = cells[at] ? planner_pin(p, *cells[at]) : 0;
      certain = certain && cells[at];
    }
    arena_push(p->arena, &result.bindings, (Binding){vars->items[column], column, certain});
  }
  result.op = planner_share(p, op_values(p->shop, vars->len, ids, rows), label_vars(p, vars));
  return result;
}

Relation relation_unit(Planner *p) { return relation_values(p, &(Vars){0}, NULL, 1); }

Relation relation_whole(Planner *p, Relation relation) {
  // In a single step, only changes that cancel each other set the flows apart.
  if (relation.op->flow != FLOW_WHOLE &&
      !(p->plan->runs_once && relation.op->flow == FLOW_CONSTANT))
    relation.op = planner_share(p, op_snapshot(p->shop, relation.op), STR_NONE);
  return relation;
}

// An operator cannot forget one input and keep another's changes, so a lone whole becomes changes.
static void align_flows(Planner *p, Relation *left, Relation *right) {
  if ((left->op->flow == FLOW_WHOLE) == (right->op->flow == FLOW_WHOLE)) return;
  Relation *whole = left->op->flow == FLOW_WHOLE ? left : right;
  whole->op = planner_share(p, op_difference(p->shop, whole->op, false), STR_NONE);
}

Relation relation_union(Planner *p, Relation left, Relation right) {
  Vars vars = relation_vars(p, &left);
  VEC_EACH(binding, &right.bindings) vars_add(&vars, p->arena, binding->var);
  left = relation_project(p, left, &vars);
  right = relation_project(p, right, &vars);
  align_flows(p, &left, &right);
  for (size_t i = 0; i < vars.len; i++)
    left.bindings.items[i].certain &= right.bindings.items[i].certain;
  left.op = planner_share(p, op_union(p->shop, left.op, right.op), STR_NONE);
  return left;
}

static bool is_carried(const Scope *scope, Var var) {
  return (scope->seed && relation_find(scope->seed, var)) ||
         (scope->graphs && relation_find(scope->graphs, var));
}

static Vars shared_vars(Planner *p, const Relation *left, const Relation *right) {
  Vars vars = {0};
  VEC_EACH(binding, &right->bindings)
    if (relation_find(left, binding->var)) arena_push(p->arena, &vars, binding->var);
  return vars;
}

// Fills in how the two sides' columns pair up, and returns the bindings of a pair.
static Relation pair_columns(Planner *p, const Relation *left, const Relation *right,
                             const Scope *scope, JoinSpec *spec) {
  Relation pair = {.op = left->op};
  VEC_EACH(binding, &left->bindings) {
    const Binding *other = relation_find(right, binding->var);
    Binding merged = *binding;
    merged.certain |= other && other->certain && spec->kind == JOIN_INNER;
    arena_push(p->arena, &pair.bindings, merged);
    if (other)
      arena_push(p->arena, &spec->shared,
                 (SharedColumn){binding->column, other->column, binding->certain && other->certain,
                                is_carried(scope, binding->var)});
  }
  VEC_EACH(binding, &right->bindings) {
    if (relation_find(left, binding->var)) continue;
    arena_push(p->arena, &pair.bindings,
               (Binding){binding->var, (uint32_t)(left->op->out.width + spec->added.len),
                         binding->certain && spec->kind == JOIN_INNER});
    arena_push(p->arena, &spec->added, binding->column);
  }
  return pair;
}

Relation relation_join(Planner *p, JoinKind kind, Relation left, Relation right,
                       const Expr *condition, const Scope *scope) {
  // A constant side goes on the right, so that the stream's rows only look it up and are not kept.
  if (kind == JOIN_INNER && left.op->flow == FLOW_CONSTANT && right.op->flow != FLOW_CONSTANT)
    return relation_join(p, kind, right, left, condition, scope);
  Vars shared = shared_vars(p, &left, &right);
  // Where only existence matters, a left row need meet one row, however many match.
  if (kind >= JOIN_MINUS && !condition) right = relation_distinct(p, right, &shared);
  if (right.op->flow != FLOW_CONSTANT) align_flows(p, &left, &right);

  JoinSpec spec = {.kind = kind};
  Relation pair = pair_columns(p, &left, &right, scope, &spec);
  if (!shared.len && kind == JOIN_INNER)
    spec.proximity = find_proximity(&left, &right, scope->nearness);
  if (condition) spec.condition = plan_formula(p, &pair, condition, scope);
  spec.truths[false] = planner_pin(p, term_literal(STR("false"), STR(XSD "boolean")));
  spec.truths[true] = planner_pin(p, term_literal(STR("true"), STR(XSD "boolean")));
  Str label = shared.len               ? arena_concat(p->arena, STR("on "), label_vars(p, &shared))
              : spec.proximity.applies ? STR("by a spatial index")
                                       : STR("on nothing");
  if (condition)
    label = arena_printf(p->arena, "%s where %s", label.ptr, label_expr(p, condition).ptr);
  Relation result = kind <= JOIN_OPTIONAL ? pair : left;
  result.op = planner_share(p, op_join(p->shop, left.op, right.op, &spec), label);
  return result;
}
