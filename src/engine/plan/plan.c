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
  if (query->form != FORM_ASK) return relation_project(p, solutions, &query->root->vars).op;
  return relation_join(p, JOIN_EXISTS, relation_unit(p), solutions, NULL, &scope).op;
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
