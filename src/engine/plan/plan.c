#include "engine/plan/planner.h"

static void schedule(Plan *plan, Op *op) {
  if (op->number) return;
  VEC_EACH(input, &op->inputs) schedule(plan, *input);
  arena_push(plan->shop.arena, &plan->ops, op);
  op->number = plan->ops.len;
  if (op->class->step) return;
  Tap *tap = (Tap *)op;
  tap->index = (TermId)plan->taps.len;
  arena_push(plan->shop.arena, &plan->taps, tap);
}

static Op *plan_solutions(Planner *p) {
  const Query *query = p->query;
  Scope scope = {.source = query->source};
  Relation solutions = plan_select(p, query->root, &scope, query->form != FORM_ASK);
  if (query->form == FORM_ASK)
    return relation_join(p, JOIN_EXISTS, relation_unit(p), solutions, NULL, &scope).op;
  // Before the projection, this needs no copy of what the operator can list.
  if (query->emit == EMIT_RSTREAM && solutions.op->class->list)
    solutions = relation_whole(p, solutions);
  return relation_project(p, solutions, &query->root->vars).op;
}

Op *plan_query(Plan *plan, const Query *query, Error *err) {
  Planner p = {plan, &plan->shop, plan->shop.arena, query, (Var)query->variables.len, .err = err};
  plan_definitions(&p);
  Op *root = plan_solutions(&p);
  if (query->emit == EMIT_RSTREAM || plan->runs_once)
    root = relation_whole(&p, (Relation){.op = root}).op;
  else
    root = planner_share(&p, op_difference(p.shop, root, true), STR_NONE);
  if (p.failed) return NULL;
  schedule(plan, root);
  for (size_t i = 0; i < plan->ops.len; i++)
    VEC_EACH(follower, &plan->ops.items[i]->followers) schedule(plan, *follower);
  plan->root = root;
  return root;
}

void plan_finish(Plan *plan) {
  // By number: whether anything but a report looks at an operator's terms, or at its changes.
  bool *is_inspected = ARENA_ARRAY(plan->shop.arena, bool, plan->ops.len + 1);
  bool *is_followed = ARENA_ARRAY(plan->shop.arena, bool, plan->ops.len + 1);
  for (size_t i = plan->ops.len; i-- > 0;) {
    Op *op = plan->ops.items[i];
    bool lists = op_lists_input(op);
    VEC_EACH(input, &op->inputs) {
      is_inspected[(*input)->number] |=
          is_inspected[op->number] || !(lists || op_is_projection(op));
      is_followed[(*input)->number] |= !lists;
    }
    if (op->class->skip_changes && op->flow == FLOW_CHANGES && !op->in_loop &&
        !is_inspected[op->number] && !is_followed[op->number])
      op->class->skip_changes(op);
  }
}
