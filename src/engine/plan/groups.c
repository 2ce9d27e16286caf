#include "engine/plan/planner.h"

// A triple pattern in a window, and what surrounds it.
typedef struct {
  const TriplePattern *triple;
  Scope scope;
} Origin;

static bool find_origin(Planner *p, const Pattern *pattern, Var var, Source source, Origin *origin);

static bool find_origin_of_expr(Planner *p, const Pattern *pattern, const Expr *expr, Source source,
                                Origin *origin) {
  Vars vars = {0};
  expr_add_mentioned(expr, &vars, p->arena);
  VEC_EACH(var, &vars)
    if (find_origin(p, pattern, *var, source, origin)) return true;
  return false;
}

// Finds the pattern that takes a variable's value from a window, preferring it as an object.
static bool find_origin(Planner *p, const Pattern *pattern, Var var, Source source,
                        Origin *origin) {
  if (pattern->kind == PATTERN_BIND && pattern->var == var)
    return find_origin_of_expr(p, pattern->left, pattern->expr, source, origin);
  if (pattern->kind >= PATTERN_SERVICE || pattern->kind == PATTERN_UNION) return false;
  if (pattern->kind == PATTERN_WINDOW) source = pattern->source;
  for (int as_subject = 0; source.windows && as_subject < 2; as_subject++) {
    VEC_EACH(triple, &pattern->triples) {
      if (triple->path || !atom_is_var(as_subject ? triple->subject : triple->object, var))
        continue;
      *origin = (Origin){triple, .scope.source = source};
      return true;
    }
  }
  bool found = (pattern->left && find_origin(p, pattern->left, var, source, origin)) ||
               (pattern->right && pattern->kind != PATTERN_MINUS &&
                find_origin(p, pattern->right, var, source, origin));
  if (found && pattern->kind == PATTERN_GRAPH && !origin->scope.in_graph)
    origin->scope = (Scope){origin->scope.source, true, .graph = pattern->name};
  return found;
}

// FIRST and LAST order rows by the element that stated their value. Several may have, so this joins
// each row with the earliest or the latest of them, which leaves the other aggregates as they were.
static Columns join_arrival(Planner *p, Relation *input, const Pattern *group,
                            const Aggregate *aggregate, const Scope *scope) {
  Origin origin;
  Columns columns = {0};
  if (!find_origin_of_expr(p, group->left, aggregate->argument, scope->source, &origin)) {
    planner_refuse(p, aggregate->name.ptr,
                   "an aggregate in time order needs '; BY ?time', or a variable that a triple "
                   "pattern in a window binds, outside any UNION or subquery");
    return columns;
  }
  Var arrival = planner_new_var(p);
  Relation stated = plan_statements(p, origin.triple, &origin.scope, &arrival);
  for (uint32_t i = 0; i + 1 < stated.bindings.len; i++) arena_push(p->arena, &columns, i);
  AggregateSpec *extreme = ARENA_NEW(p->arena, AggregateSpec);
  extreme->kind = aggregate->kind == AGGREGATE_FIRST ? AGGREGATE_MIN : AGGREGATE_MAX;
  extreme->argument =
      plan_formula(p, &stated, expr_of_atom(p->arena, (Atom){.var = arrival}), scope);
  stated.op = planner_share(p, op_group(p->shop, stated.op, columns, extreme, 1),
                            STR("to the element that stated each triple"));

  // Under twins, so that a row in which OPTIONAL left the triple out matches nothing.
  Vars own = relation_vars(p, input);
  Relation twins = {.op = stated.op};
  VEC_EACH(binding, &stated.bindings) {
    const Binding *same = relation_find(input, binding->var);
    Var twin = same ? planner_new_var(p) : binding->var;
    if (same) *input = relation_with(p, *input, twin, same->column, true);
    twins = relation_with(p, twins, twin, binding->column, true);
  }
  *input = relation_join(p, JOIN_OPTIONAL, *input, twins, NULL, scope);
  columns = (Columns){0};
  arena_push(p->arena, &columns, relation_find(input, arrival)->column);
  *input = relation_keep(p, *input, &own);
  return columns;
}

static AggregateSpec plan_aggregate(Planner *p, Relation *input, const Pattern *group,
                                    const Aggregate *aggregate, const Scope *scope) {
  AggregateSpec spec = {aggregate->kind, aggregate->distinct, .separator = aggregate->separator,
                        aggregate->ahead, aggregate->stage};
  if (aggregate_is_in_time_order(aggregate->kind)) {
    const Binding *by = aggregate->by ? relation_find(input, aggregate->by->atom.var) : NULL;
    if (by)
      arena_push(p->arena, &spec.columns, by->column);
    else if (aggregate->by)
      planner_refuse(p, aggregate->name.ptr, "the variable after BY is not in the pattern");
    else
      spec.columns = join_arrival(p, input, group, aggregate, scope);
    spec.distinct = false;
  }
  if (aggregate->argument) {
    spec.argument = plan_formula(p, input, aggregate->argument, scope);
    if (!spec.argument->is_volatile) return spec;
    Var value = planner_new_var(p);
    *input = plan_bind(p, *input, value, aggregate->argument, scope);
    spec.argument = plan_formula(p, input, expr_of_atom(p->arena, (Atom){.var = value}), scope);
  } else if (spec.distinct) {
    VEC_EACH(binding, &input->bindings)
      if (!variable_is_hidden(p->query, binding->var))
        arena_push(p->arena, &spec.columns, binding->column);
  }
  return spec;
}

// Without GROUP BY, a graph in which nothing matches still has its one group.
static Relation add_empty_groups(Planner *p, Relation groups, Op *of_nothing, const Scope *scope) {
  Relation empty = {planner_share(p, of_nothing, STR("of nothing"))};
  size_t key_count = scope->graphs->bindings.len;
  for (size_t i = key_count; i < groups.bindings.len; i++)
    empty = relation_with(p, empty, groups.bindings.items[i].var, (uint32_t)(i - key_count), false);
  Relation missing = relation_join(p, JOIN_MINUS, *scope->graphs, groups, NULL, &(Scope){0});
  return relation_union(p, groups, relation_join(p, JOIN_INNER, missing, empty, NULL, scope));
}

Relation plan_group(Planner *p, const Pattern *group, const Scope *scope) {
  Relation input = plan_pattern(p, group->left, scope, NULL);
  AggregateSpec *specs = ARENA_ARRAY(p->arena, AggregateSpec, group->aggregates.len);
  Str label = STR("");
  for (size_t i = 0; i < group->aggregates.len; i++) {
    const Aggregate *aggregate = &group->aggregates.items[i];
    specs[i] = plan_aggregate(p, &input, group, aggregate, scope);
    label = arena_printf(p->arena, "%.200s%.*s(%s%s) ", label.ptr, STR_ARG(aggregate->name),
                         aggregate->distinct ? "DISTINCT " : "",
                         aggregate->argument ? label_expr(p, aggregate->argument).ptr : "*");
  }

  Vars keys = scope->graphs ? relation_vars(p, scope->graphs) : (Vars){0};
  VEC_EACH(var, &group->vars) arena_push(p->arena, &keys, *var);
  Relation result = {0};
  Columns columns = {0};
  VEC_EACH(var, &keys) {
    if (!relation_find(&input, *var))
      input = plan_bind(p, input, *var, expr_of_atom(p->arena, (Atom){.var = *var}), scope);
    const Binding *binding = relation_find(&input, *var);
    arena_push(p->arena, &result.bindings,
               (Binding){*var, (uint32_t)columns.len, binding->certain});
    arena_push(p->arena, &columns, binding->column);
  }
  VEC_EACH(aggregate, &group->aggregates)
    arena_push(p->arena, &result.bindings,
               (Binding){aggregate->result, (uint32_t)result.bindings.len,
                         aggregate->kind == AGGREGATE_COUNT});
  label = keys.len ? arena_printf(p->arena, "%sby %s", label.ptr, label_vars(p, &keys).ptr)
                   : str_trim(label);
  result.op =
      planner_share(p, op_group(p->shop, input.op, columns, specs, group->aggregates.len), label);
  if (group->vars.len || !keys.len) return result;
  Op *nothing = planner_share(p, op_values(p->shop, input.op->out.width, NULL, 0), STR_NONE);
  return add_empty_groups(
      p, result, op_group(p->shop, nothing, (Columns){0}, specs, group->aggregates.len), scope);
}
