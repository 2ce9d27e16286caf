// Expressions to formulas, and the operators that apply them.
#include "engine/plan/planner.h"
#include "rdf/iri.h"

#include "base/hash.h"

bool expr_is_plain(const Expr *expr) {
  const Function *function = expr->kind == EXPR_CALL ? function_named(expr->name, NULL) : NULL;
  if (expr->kind == EXPR_EXISTS || (function && (function->flags & VOLATILE))) return false;
  VEC_EACH(arg, &expr->args)
    if (!expr_is_plain(*arg)) return false;
  return true;
}

// A constant if `column` is negative, and an error if there is no term either.
static const Formula *leaf(Planner *p, int column, const Term *constant) {
  Formula *formula = ARENA_NEW(p->arena, Formula);
  formula->column = column;
  TermId id = constant ? planner_pin(p, *constant) : 0;
  formula->constant = *dictionary_value(p->plan->ev->dictionary, id);
  formula->hash = hash_mix((uint64_t)column, id);
  return formula;
}

static const Function *resolve(Planner *p, const Expr *call) {
  Nearest nearest = {.wanted = call->name};
  const Function *function = function_named(call->name, &nearest);
  size_t count = call->args.len;
  if (p->failed || (function && count >= function->least &&
                    (count <= function->most || function->most == ANY_COUNT)))
    return function;
  if (!function && p->plan->never_runs && iri_has_scheme(call->name)) {
    arena_push(p->arena, &p->plan->unknown_functions, call->name);
    return NULL;
  }
  if (!function) {
    planner_refuse(
        p, call->where,
        arena_printf(p->arena, "there is no function '%.*s'", STR_SHORT(call->name)).ptr);
    error_suggest(p->err, &nearest);
    return NULL;
  }
  Str range = function->least == function->most ? STR("")
                                                : arena_printf(p->arena, " or %d", function->most);
  planner_refuse(p, call->where,
                 arena_printf(p->arena, "%s takes %d%s argument%s, not %zu", function->name,
                              function->least, range.ptr, function->most == 1 ? "" : "s", count)
                     .ptr);
  return NULL;
}

const Formula *plan_formula(Planner *p, Relation *relation, const Expr *expr, const Scope *scope) {
  if (expr->kind == EXPR_EXISTS) {
    *relation = plan_exists(p, *relation, expr->pattern, scope);
    return leaf(p, (int)relation->op->out.width - 1, NULL);
  }
  if (expr->kind == EXPR_ATOM) {
    const Binding *binding = expr->atom.term ? NULL : relation_find(relation, expr->atom.var);
    return leaf(p, binding ? (int)binding->column : -1, expr->atom.term);
  }
  const Function *function = resolve(p, expr);
  if (!function) return leaf(p, -1, NULL);
  Formula *formula = ARENA_NEW(p->arena, Formula);
  *formula = (Formula){function, .args = ARENA_ARRAY(p->arena, const Formula *, expr->args.len + 1),
                       .is_volatile = function->flags & VOLATILE,
                       .hash = hash_bytes(str_of(function->name), 0)};
  p->plan->is_volatile |= formula->is_volatile;
  if (formula->is_volatile) formula->hash ^= (uintptr_t)formula; // two RAND() are not one
  VEC_EACH(arg, &expr->args)
    formula->args[formula->count++] = plan_formula(p, relation, *arg, scope);
  if (function->flags & USES_BASE)
    formula->args[formula->count++] = leaf(p, -1, term_new(p->arena, term_iri(p->query->base)));
  for (size_t i = 0; i < formula->count; i++) {
    formula->is_volatile |= formula->args[i]->is_volatile;
    formula->hash = hash_mix(formula->hash, formula->args[i]->hash);
  }
  return formula;
}

Relation plan_filter(Planner *p, Relation relation, const Expr *expr, const Scope *scope) {
  const Formula *formula = plan_formula(p, &relation, expr, scope);
  if (formula->is_volatile) relation = relation_whole(p, relation);
  relation.op = planner_share(p, op_filter(p->shop, relation.op, formula), label_expr(p, expr));
  if (expr->kind != EXPR_CALL || !str_is(expr->name, "BOUND")) return relation;
  const Binding *bound = relation_find(&relation, expr->args.items[0]->atom.var);
  return bound ? relation_with(p, relation, bound->var, bound->column, true) : relation;
}

Relation plan_rename(Planner *p, Relation relation, Var from, Var var, const Scope *scope) {
  Binding source = *relation_find(&relation, from);
  if (relation_find(&relation, var)) {
    const Expr *own = expr_of_atom(p->arena, (Atom){.var = var});
    const Expr *same =
        expr_of_call(p->arena, "sameTerm", own, expr_of_atom(p->arena, (Atom){.var = from}));
    relation = plan_filter(
        p, relation,
        expr_of_call(p->arena, "||",
                     expr_of_call(p->arena, "!", expr_of_call(p->arena, "BOUND", own, NULL), NULL),
                     same),
        scope);
  }
  Vars others = {0};
  VEC_EACH(binding, &relation.bindings)
    if (binding->var != from) arena_push(p->arena, &others, binding->var);
  return relation_with(p, relation_keep(p, relation, &others), var, source.column, source.certain);
}

Relation plan_bind(Planner *p, Relation relation, Var var, const Expr *expr, const Scope *scope) {
  if (relation_find(&relation, var)) { // an enclosing EXISTS has given it a value
    Var fresh = planner_new_var(p);
    return plan_rename(p, plan_bind(p, relation, fresh, expr, scope), fresh, var, scope);
  }
  // Two variables may share a column unless a later join could fill it in for just one of them.
  const Binding *same =
      expr->kind == EXPR_ATOM && !expr->atom.term ? relation_find(&relation, expr->atom.var) : NULL;
  if (same && (same->certain || variable_is_hidden(p->query, same->var)))
    return relation_with(p, relation, var, same->column, same->certain);

  const Formula *formula = plan_formula(p, &relation, expr, scope);
  if (formula->is_volatile) relation = relation_whole(p, relation);
  Str label = arena_printf(p->arena, "%s as %s", label_expr(p, expr).ptr,
                           label_vars(p, &(Vars){&var, 1, 1}).ptr);
  relation.op = planner_share(p, op_extend(p->shop, relation.op, formula), label);
  return relation_with(p, relation, var, (uint32_t)relation.op->out.width - 1,
                       expr->kind == EXPR_ATOM && expr->atom.term);
}
