// Joins, which may be done in any order, and the choice of that order.
#include "engine/plan/planner.h"

typedef struct {
  Planner *p;
  const Conditions *conditions;
  Relations parts;
  bool reads_graph; // a triple pattern already requires the scope's graph to exist
} Conjunction;

// How good a next step joining `part` is. Sharing a variable counts for most, since all else is a
// cross product; then being constant, which costs a look-up and no state.
static int appeal(const Relation *joined, const Relation *part, const Scope *scope) {
  int shared = 0;
  VEC_EACH(binding, &part->bindings) {
    const Binding *other = relation_find(joined, binding->var);
    bool is_graph = scope->graphs && relation_find(scope->graphs, binding->var);
    if (other) shared += is_graph || !other->certain || !binding->certain ? 1 : 4;
  }
  bool only_filters = (size_t)shared == 4 * part->bindings.len;
  if (!shared && find_proximity(joined, part, scope->nearness).applies) return 300;
  return only_filters * 2000 + MIN(shared, 4) * 200 + (part->op->flow == FLOW_CONSTANT) * 100 +
         MIN(shared, 99);
}

static Relation take(Relations *parts, size_t index) {
  Relation part = parts->items[index];
  vec_remove(parts, index, 1);
  return part;
}

// Starts from a stream if there is one, so that static data is only ever looked up.
static Relation join_parts(Conjunction *c, const Scope *scope) {
  Relations *parts = &c->parts;
  if (!parts->len) return relation_unit(c->p);
  size_t best = 0;
  for (size_t i = parts->len; i-- > 0;)
    if (parts->items[i].op->flow != FLOW_CONSTANT) best = i;
  VEC_EACH(part, parts) *part = plan_conditions(c->p, *part, scope, c->conditions);
  Relation joined = take(parts, best);
  Scope joining = *scope;
  joining.nearness = c->conditions;
  while (parts->len && !c->p->failed) {
    int best_appeal = -1;
    for (size_t i = 0; i < parts->len; i++) {
      int candidate = appeal(&joined, &parts->items[i], &joining);
      if (candidate > best_appeal) best = i, best_appeal = candidate;
    }
    joined = plan_conditions(
        c->p, relation_join(c->p, JOIN_INNER, joined, take(parts, best), NULL, &joining), scope,
        c->conditions);
  }
  return joined;
}

// Inside, the graph is a variable of its own, since the pattern must not see the name as bound.
static Relation plan_graph(Conjunction *c, const Pattern *graph, const Scope *scope) {
  Planner *p = c->p;
  Scope inner = {scope->source, true, graph->name, .seed = scope->seed};
  if (!graph->name.term) inner.graph.var = planner_new_var(p);
  Relation names = plan_graph_names(p, &inner);
  inner.graphs = &names;
  Relation relation = plan_pattern(p, graph->left, &inner, c->conditions);
  return graph->name.term || p->failed
             ? relation
             : plan_rename(p, relation, inner.graph.var, graph->name.var, scope);
}

// An endpoint that is a variable takes its values from the patterns before it.
static Relation plan_service(Conjunction *c, const Pattern *service, const Scope *scope) {
  Planner *p = c->p;
  if (!p->plan->service.ask) planner_refuse(p, NULL, "SERVICE is not allowed here");
  Var endpoint = service->name.term ? planner_new_var(p) : service->name.var;
  Vars just_endpoint = {&endpoint, 1, 1};
  Relation endpoints = relation_values(p, &just_endpoint, &service->name.term, 1);
  if (!service->name.term) {
    Relation before = join_parts(c, scope);
    arena_push(p->arena, &c->parts, before);
    endpoints = relation_distinct(p, before, &just_endpoint);
  }
  Vars vars = {0};
  pattern_add_bound(service->left, &vars, p->arena);
  VEC(Str) names = {0};
  Relation answer = {0};
  if (!service->name.term) answer = relation_with(p, answer, endpoint, 0, true);
  VEC_EACH(var, &vars) {
    if (variable_is_hidden(p->query, *var) || *var == endpoint) continue;
    arena_push(p->arena, &names, p->query->variables.items[*var]);
    answer = relation_with(p, answer, *var, (uint32_t)names.len, false);
  }
  Op *op = op_service(p->shop, relation_whole(p, endpoints).op, &p->plan->service, service->text,
                      names.items, names.len, service->silent);
  answer.op = planner_share(p, op, label_expr(p, expr_of_atom(p->arena, service->name)));
  return answer;
}

static Relation plan_given(Planner *p, const Pattern *pattern) {
  const Vars *vars = &pattern->vars;
  bool *is_state = ARENA_ARRAY(p->shop->arena, bool, vars->len);
  for (size_t i = 0; i < vars->len; i++)
    VEC_EACH(aggregate, &pattern->aggregates)
      is_state[i] |=
          aggregate->result == vars->items[i] && aggregate->stage == AGGREGATE_TAKES_STATES;
  Relation given = {
      planner_share(p, op_given(p->shop, &p->plan->supplier, vars->len, is_state), STR_NONE)};
  for (uint32_t i = 0; i < vars->len; i++)
    given = relation_with(p, given, vars->items[i], i, false);
  return given;
}

static Relation plan_part(Conjunction *c, const Pattern *pattern, const Scope *scope) {
  Planner *p = c->p;
  switch (pattern->kind) {
  case PATTERN_VALUES:
    return relation_values(p, &pattern->vars, pattern->cells.items, pattern->rows);
  case PATTERN_RELATION: return plan_reference(p, pattern);
  case PATTERN_GIVEN: return plan_given(p, pattern);
  case PATTERN_GRAPH: return plan_graph(c, pattern, scope);
  case PATTERN_SERVICE: return plan_service(c, pattern, scope);
  case PATTERN_SELECT: return plan_select(p, pattern, scope, false);
  case PATTERN_UNION: {
    Relation left = plan_pattern(p, pattern->left, scope, NULL);
    return relation_union(p, left, plan_pattern(p, pattern->right, scope, NULL));
  }
  default: return plan_pattern(p, pattern, scope, c->conditions);
  }
}

static void gather(Conjunction *c, const Pattern *pattern, const Scope *scope) {
  if (pattern->kind == PATTERN_JOIN) {
    gather(c, pattern->left, scope);
    gather(c, pattern->right, scope);
  } else if (pattern->kind == PATTERN_WINDOW) {
    gather(c, pattern->left,
           &(Scope){pattern->source, .graphs = scope->graphs, .seed = scope->seed});
  } else if (pattern->kind == PATTERN_TRIPLES) {
    plan_triples(c->p, &pattern->triples, scope, &c->parts);
    VEC_EACH(triple, &pattern->triples) c->reads_graph |= scope->in_graph && !triple->path;
  } else {
    Relation part = plan_part(c, pattern, scope);
    arena_push(c->p->arena, &c->parts, part);
  }
}

Relation plan_conjunction(Planner *p, const Pattern *pattern, const Scope *scope,
                          const Conditions *conditions) {
  Conjunction c = {p, .conditions = conditions};
  gather(&c, pattern, scope);
  if (scope->graphs && !c.reads_graph) arena_push(p->arena, &c.parts, *scope->graphs);
  if (scope->seed) arena_push(p->arena, &c.parts, *scope->seed);
  return join_parts(&c, scope);
}
