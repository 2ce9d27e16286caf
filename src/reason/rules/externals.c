// External atoms, which become expressions: those that are built in, and those of #define.

#include "engine/formula.h"
#include "reason/rules/program.h"

static const struct {
  const char *name, *function;
  bool has_output;
} built_in[] = {
    {"lt", "<", false}, {"leq", "<=", false}, {"gt", ">", false}, {"geq", ">=", false},
    {"eq", "=", false}, {"neq", "!=", false}, {"sum", "+", true}, {"sub", "-", true},
    {"mul", "*", true}, {"div", "/", true},
};

static const Expr *substitute(Program *p, const Expr *expr, const Vars *inputs, const Expr *call) {
  for (size_t i = 0; expr->kind == EXPR_ATOM && !expr->atom.term && i < inputs->len; i++)
    if (inputs->items[i] == expr->atom.var) return call->args.items[i];
  const Function *function = expr->kind == EXPR_CALL ? function_named(expr->name, NULL) : NULL;
  if (expr->kind == EXPR_EXISTS || (function && (function->flags & VOLATILE)))
    scan_refuse(&p->s, expr->where, "an external's value must follow from its inputs alone");
  Expr *copy = arena_copy(p->arena, expr, sizeof *expr);
  copy->args.len = copy->args.cap = 0;
  VEC_EACH(argument, &expr->args) {
    const Expr *replaced = substitute(p, *argument, inputs, call);
    arena_push(p->arena, &copy->args, replaced);
  }
  return copy;
}

static bool fits(Program *p, const External *use, size_t inputs, bool has_output) {
  if (use->expr->args.len == inputs && use->has_output == has_output) return true;
  scan_refuse(&p->s, use->expr->where, "&%.*s takes %zu input%s and gives %s",
              STR_SHORT(use->expr->name), inputs, inputs == 1 ? "" : "s",
              has_output ? "one output, after a ';'" : "no output");
  return false;
}

// NULL on failure.
static const Expr *meaning_of(Program *p, const External *use) {
  const Expr *call = use->expr;
  const External *defined = map_get(&p->defined_externals, call->name);
  if (defined)
    return fits(p, use, defined->inputs.len, defined->has_output)
               ? substitute(p, defined->expr, &defined->inputs, call)
               : NULL;
  for (size_t i = 0; i < COUNT_OF(built_in); i++) {
    if (!str_is(call->name, built_in[i].name)) continue;
    if (!fits(p, use, 2, built_in[i].has_output)) return NULL;
    return build_call(p->query, built_in[i].function,
                      build_call(p->query, "rule number", call->args.items[0], NULL),
                      build_call(p->query, "rule number", call->args.items[1], NULL));
  }
  scan_refuse(&p->s, call->where,
              "there is no external &%.*s; give it as in '#define &twice(X;Y) = 2 * ?X.'",
              STR_SHORT(call->name));
  return NULL;
}

void resolve_externals(Program *p) {
  VEC_EACH(use, &p->used_externals) {
    const Expr *meaning = meaning_of(p, use);
    if (meaning)
      *use->expr = use->has_output ? *build_call(p->query, "rule value", meaning, NULL) : *meaning;
    if (p->arena->size > 256 * MIB)
      scan_refuse(&p->s, use->expr->where, "the program is too large");
    if (p->s.failed) return;
  }
}
