// A query's named relations, which are what rules compile to.

#include "engine/plan/planner.h"

static Op *plan_body(Planner *p, const Definition *definition) {
  Relation body = plan_pattern(p, definition->body, &(Scope){.source = p->query->source}, NULL);
  Op *op = relation_project(p, body, &definition->columns).op;
  return op->flow == FLOW_WHOLE ? planner_share(p, op_difference(p->shop, op, false), STR_NONE)
                                : op;
}

static void plan_recursion(Planner *p, const Stratum *stratum) {
  const Definition *definitions = p->query->definitions.items;
  const size_t *members = stratum->members.items;
  size_t count = stratum->members.len;
  Op **sets = ARENA_ARRAY(p->arena, Op *, count);
  Op **derived = ARENA_ARRAY(p->arena, Op *, count);
  for (size_t i = 0; i < count; i++) {
    const Definition *definition = &definitions[members[i]];
    p->defined[members[i]] = sets[i] =
        planner_share(p, op_feedback(p->shop, definition->columns.len), definition->name);
  }
  for (size_t i = 0; i < count; i++) derived[i] = plan_body(p, &definitions[members[i]]);
  planner_share(p, op_fixpoint(p->shop, sets, derived, count), definitions[members[0]].name);
  for (size_t i = 0; i < count; i++)
    p->defined[members[i]] = planner_share(p, sets[i], definitions[members[i]].name);
}

void plan_definitions(Planner *p) {
  const Query *query = p->query;
  const Definition *definitions = query->definitions.items;
  p->defined = ARENA_ARRAY(p->arena, Op *, query->definitions.len);
  for (size_t i = 0; i < query->definitions.len; i++)
    if (definitions[i].recall)
      p->defined[i] =
          planner_share(p,
                        op_history(p->shop, relation_unit(p).op, definitions[i].columns.len,
                                   definitions[i].recall, query->unit),
                        definitions[i].name);
  VEC_EACH(stratum, &query->strata) {
    size_t first = stratum->members.items[0];
    if (stratum->is_recursive)
      plan_recursion(p, stratum);
    else if (!definitions[first].recall)
      p->defined[first] = planner_share(p, op_set(p->shop, plan_body(p, &definitions[first])),
                                        definitions[first].name);
  }
  for (size_t i = 0; i < query->definitions.len; i++)
    if (definitions[i].recall)
      planner_share(p, op_recorder(p->shop, plan_body(p, &definitions[i]), p->defined[i]),
                    definitions[i].name);
}

Relation plan_reference(Planner *p, const Pattern *reference) {
  Relation relation = {p->defined[reference->definition]};
  for (uint32_t i = 0; i < reference->vars.len; i++)
    arena_push(p->arena, &relation.bindings, (Binding){reference->vars.items[i], i, true});
  return relation;
}
