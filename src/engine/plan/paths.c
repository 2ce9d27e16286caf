// Property paths, as joins, unions and closures.
#include "engine/plan/planner.h"

void path_unfold(Planner *p, TriplePattern triple, TriplePatterns *out) {
  const Path *path = triple.path;
  if (path && path->kind == PATH_INVERSE) {
    path_unfold(p, (TriplePattern){triple.object, .object = triple.subject, .path = path->left},
                out);
  } else if (path && path->kind == PATH_SEQUENCE) {
    Atom middle = {.var = planner_new_var(p)};
    path_unfold(p, (TriplePattern){triple.subject, .object = middle, .path = path->left}, out);
    path_unfold(p, (TriplePattern){middle, .object = triple.object, .path = path->right}, out);
  } else {
    if (path && path->kind == PATH_LINK)
      triple = (TriplePattern){triple.subject, {.term = path->iri}, triple.object, NULL};
    arena_push(p->arena, out, triple);
  }
}

// The variables that a path's solutions have: the graph's, and those at its ends.
static Vars ends_of(Planner *p, const TriplePattern *triple, const Scope *scope) {
  Vars vars = scope->graphs ? relation_vars(p, scope->graphs) : (Vars){0};
  if (!triple->subject.term) vars_add(&vars, p->arena, triple->subject.var);
  if (!triple->object.term) vars_add(&vars, p->arena, triple->object.var);
  return vars;
}

static Relation plan_between(Planner *p, Atom from, const Path *path, Atom to, const Scope *scope) {
  TriplePattern triple = {from, .object = to, .path = path};
  Vars ends = ends_of(p, &triple, scope);
  return relation_keep(
      p, plan_conjunction(p, &(Pattern){PATTERN_TRIPLES, .triples = {&triple, 1, 1}}, scope, NULL),
      &ends);
}

static Relation plan_negated(Planner *p, const TriplePattern *triple, const Scope *scope) {
  TriplePattern any = {triple->subject, {.var = planner_new_var(p)}, triple->object, NULL};
  Relation relation =
      plan_conjunction(p, &(Pattern){PATTERN_TRIPLES, .triples = {&any, 1, 1}}, scope, NULL);
  VEC_EACH(iri, &triple->path->excluded)
    relation = plan_filter(p, relation,
                           expr_of_call(p->arena, "!=", expr_of_atom(p->arena, any.predicate),
                                        expr_of_atom(p->arena, (Atom){.term = *iri})),
                           scope);
  Vars ends = ends_of(p, triple, scope);
  return relation_keep(p, relation, &ends);
}

// The path of length zero: from a constant to itself, or from every node of the graph to itself.
static Relation plan_zero(Planner *p, const TriplePattern *triple, const Scope *scope) {
  Atom from = triple->subject;
  Atom to = triple->object;
  Vars ends = ends_of(p, triple, scope);
  Relation relation = {0};
  if (from.term && to.term) {
    relation = relation_values(p, &(Vars){0}, NULL, term_eq(from.term, to.term));
  } else if (from.term || to.term) {
    relation = relation_values(p, &(Vars){from.term ? &to.var : &from.var, 1, 1},
                               from.term ? &from.term : &to.term, 1);
  } else {
    Atom predicate = {.var = planner_new_var(p)};
    Atom other = {.var = planner_new_var(p)};
    Relation subjects = relation_keep(
        p, plan_statements(p, &(TriplePattern){from, predicate, other, NULL}, scope, NULL), &ends);
    Relation objects = relation_keep(
        p, plan_statements(p, &(TriplePattern){other, predicate, from, NULL}, scope, NULL), &ends);
    relation = relation_union(p, subjects, objects);
    relation = relation_with(p, relation, to.var, relation_find(&relation, from.var)->column, true);
    if (scope->in_graph) return relation;
  }
  return scope->graphs ? relation_join(p, JOIN_INNER, relation, *scope->graphs, NULL, scope)
                       : relation;
}

static Relation settle_end(Planner *p, Relation relation, Var var, Atom end, const Scope *scope) {
  if (!end.term) return plan_rename(p, relation, var, end.var, scope);
  return plan_filter(p, relation,
                     expr_of_call(p->arena, "sameTerm", expr_of_atom(p->arena, (Atom){.var = var}),
                                  expr_of_atom(p->arena, end)),
                     scope);
}

static Relation plan_closure(Planner *p, const TriplePattern *triple, const Scope *scope) {
  Atom tail = {.var = planner_new_var(p)};
  Atom head = {.var = planner_new_var(p)};
  Relation edges = plan_between(p, tail, triple->path->left, head, scope);
  // The search starts from a constant end, going backwards if need be.
  bool backwards = triple->object.term && !triple->subject.term;
  const Term *start = backwards ? triple->object.term : triple->subject.term;
  Vars columns = ends_of(
      p, &(TriplePattern){backwards ? head : tail, .object = backwards ? tail : head}, scope);
  Relation pairs = relation_distinct(p, edges, &columns);
  pairs.op =
      planner_share(p, op_closure(p->shop, pairs.op, start ? planner_pin(p, *start) : 0), STR_NONE);
  pairs = settle_end(p, settle_end(p, pairs, tail.var, triple->subject, scope), head.var,
                     triple->object, scope);
  Vars ends = ends_of(p, triple, scope);
  return relation_keep(p, pairs, &ends);
}

Relation plan_path(Planner *p, const TriplePattern *triple, const Scope *scope) {
  Scope inner = *scope;
  inner.seed = NULL;
  const Path *path = triple->path;
  if (path->kind == PATH_NEGATED) return plan_negated(p, triple, &inner);
  bool repeats = path->kind >= PATH_ZERO_OR_MORE;
  Relation first = repeats ? plan_closure(p, triple, &inner)
                           : plan_between(p, triple->subject, path->left, triple->object, &inner);
  if (path->kind == PATH_ONE_OR_MORE) return first;
  if (path->kind == PATH_ALTERNATIVE)
    return relation_union(p, first,
                          plan_between(p, triple->subject, path->right, triple->object, &inner));
  Vars ends = ends_of(p, triple, scope);
  if (path->kind != PATH_DISTINCT) first = relation_union(p, first, plan_zero(p, triple, &inner));
  return relation_distinct(p, first, &ends);
}
