// Triple patterns to taps, and those that share a subject to stars.
#include "engine/plan/planner.h"

static Relation tap_relation(Planner *p, TapSpec spec, const Atom *const atoms[POSITIONS],
                             const Scope *scope, Str label) {
  Relation relation = {0};
  for (size_t i = 0; i < POSITIONS; i++) {
    spec.columns[i] = -1;
    spec.constants[i] = atoms[i] ? atoms[i]->term : NULL;
    if (!atoms[i] || atoms[i]->term) continue;
    if (!relation_find(&relation, atoms[i]->var))
      relation = relation_with(p, relation, atoms[i]->var, (uint32_t)relation.bindings.len, true);
    spec.columns[i] = (int)relation_find(&relation, atoms[i]->var)->column;
  }
  spec.source = scope->source;
  spec.in_graph = scope->in_graph;
  Flow flow = p->plan->tumbles ? FLOW_WHOLE : FLOW_CHANGES;
  if (!scope->source.windows || p->plan->runs_once) flow = FLOW_CONSTANT;
  relation.op = planner_share(p, &tap_new(p->shop, &spec, flow)->op, label);
  return relation;
}

Relation plan_statements(Planner *p, const TriplePattern *triple, const Scope *scope,
                         const Var *arrival) {
  const Atom *atoms[] = {scope->in_graph ? &scope->graph : NULL, &triple->subject,
                         &triple->predicate, &triple->object};
  Relation relation = tap_relation(p, (TapSpec){.with_arrival = arrival}, atoms, scope,
                                   label_triple(p, triple, scope));
  return arrival ? relation_with(p, relation, *arrival, (uint32_t)relation.bindings.len, true)
                 : relation;
}

static Relation as_set(Planner *p, Relation statements) {
  Vars vars = relation_vars(p, &statements);
  return relation_distinct(p, statements, &vars);
}

Relation plan_graph_names(Planner *p, const Scope *scope) {
  const Atom *atoms[POSITIONS] = {&scope->graph};
  return as_set(p, tap_relation(p, (TapSpec){.only_names = true}, atoms, scope,
                                label_triple(p, NULL, scope)));
}

static bool is_arm(const TriplePattern *triple) {
  return !triple->path && !triple->subject.term && triple->predicate.term;
}

// Takes from `triples` the first one and every other that can be an arm of its star.
static Relation plan_star(Planner *p, TriplePatterns *triples, const Scope *scope) {
  Var subject = triples->items[0].subject.var;
  size_t key_width = 1 + (scope->in_graph && !scope->graph.term);
  VEC(Op *) arms = {0};
  Relation star = {0};
  size_t kept = 0;
  VEC_EACH(triple, triples) {
    bool repeats_object = !triple->object.term && triple->object.var != subject &&
                          relation_find(&star, triple->object.var);
    if (!is_arm(triple) || triple->subject.var != subject || repeats_object) {
      triples->items[kept++] = *triple;
      continue;
    }
    Relation arm = plan_statements(p, triple, scope, NULL);
    arena_push(p->arena, &arms, arm.op);
    VEC_EACH(binding, &arm.bindings)
      if (!relation_find(&star, binding->var))
        arena_push(p->arena, &star.bindings,
                   (Binding){binding->var, (uint32_t)star.bindings.len, true});
  }
  triples->len = kept;
  if (arms.len == 1)
    star.op = planner_share(p, op_distinct(p->shop, arms.items[0]), STR_NONE);
  else
    star.op =
        planner_share(p, op_star(p->shop, arms.items, arms.len, key_width),
                      arena_concat(p->arena, STR("on "), label_vars(p, &(Vars){&subject, 1, 1})));
  return star;
}

void plan_triples(Planner *p, const TriplePatterns *triples, const Scope *scope, Relations *parts) {
  TriplePatterns left = {0};
  VEC_EACH(triple, triples) path_unfold(p, *triple, &left);
  while (left.len) {
    TriplePattern first = left.items[0];
    Relation part;
    if (is_arm(&first)) {
      part = plan_star(p, &left, scope);
    } else {
      part = first.path ? plan_path(p, &first, scope)
                        : as_set(p, plan_statements(p, &first, scope, NULL));
      vec_remove(&left, 0, 1);
    }
    arena_push(p->arena, parts, part);
  }
}
