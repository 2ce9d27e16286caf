// A rule's body to a pattern. Each literal is taken as soon as the variables that it needs have
// values, and a rule with a literal that can never be taken is unsafe.

#include "reason/rules/program.h"

typedef struct {
  Program *p;
  const Rule *rule;
  Vars global; // the variables that stand outside the rule's aggregates
  Formulation so_far;
  Vars bound;
  const char *through; // forbids recursion by any atom, within an aggregate
} Body;

static void add_mentioned(Program *p, const Literal *literal, Vars *vars) {
  const Expr *others[] = {literal->left, literal->right,
                          literal->look ? literal->look->number : NULL};
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (others[i]) expr_add_mentioned(others[i], vars, p->arena);
  VEC_EACH(argument, &literal->atom.arguments)
    if (*argument) expr_add_mentioned(*argument, vars, p->arena);
}

static Vars aggregate_keys(const Body *b, const Literal *aggregate) {
  Vars mentioned = {0};
  Vars keys = {0};
  VEC_EACH(element, &aggregate->elements) {
    VEC_EACH(term, &element->terms) expr_add_mentioned(*term, &mentioned, b->p->arena);
    VEC_EACH(literal, &element->condition) add_mentioned(b->p, literal, &mentioned);
  }
  VEC_EACH(var, &mentioned)
    if (vars_have(&b->global, *var)) arena_push(b->p->arena, &keys, *var);
  return keys;
}

static bool is_unbound_variable(const Body *b, const Expr *expr) {
  return expr->kind == EXPR_ATOM && !expr->atom.term && !vars_have(&b->bound, expr->atom.var);
}

// The variables that must have values before a literal is taken.
static Vars needs_of(const Body *b, const Literal *literal) {
  Vars vars = {0};
  if (literal->kind == LITERAL_AGGREGATE) return aggregate_keys(b, literal);
  if (literal->kind == LITERAL_ATOM && !literal->negated) {
    if (literal->look && literal->look->kind == RECALL_AT_LEAST)
      expr_add_mentioned(literal->look->number, &vars, b->p->arena);
  } else if (literal->kind == LITERAL_EQUAL && is_unbound_variable(b, literal->left)) {
    expr_add_mentioned(literal->right, &vars, b->p->arena);
  } else if (literal->kind == LITERAL_EQUAL && is_unbound_variable(b, literal->right)) {
    expr_add_mentioned(literal->left, &vars, b->p->arena);
  } else {
    add_mentioned(b->p, literal, &vars);
  }
  return vars;
}

static size_t count_bound(const Body *b, const Vars *vars) {
  size_t count = 0;
  VEC_EACH(var, vars) count += vars_have(&b->bound, *var);
  return count;
}

static void require_bound(const Body *b, const Vars *vars) {
  VEC_EACH(var, vars)
    if (!vars_have(&b->bound, *var) && !variable_is_hidden(b->p->query, *var))
      scan_refuse(&b->p->s, b->rule->where,
                  "the rule is unsafe: no positive atom or assignment gives %.*s a value",
                  STR_SHORT(b->p->query->variables.items[*var]));
}

static const Pattern *assign(Query *query, const Pattern *pattern, Var var, const Expr *value) {
  pattern = build_bind(query, pattern, var, value);
  return value->kind == EXPR_ATOM ? pattern : build_bound(query, pattern, var);
}

static void take_atom(Body *b, const Literal *literal) {
  Program *p = b->p;
  Formulation *f = &b->so_far;
  const char *through = literal->negated ? "negation" : b->through;
  const Expr *condition = NULL;
  const Pattern *rows =
      literal->look
          ? match_look(p, literal, through, &f->reads, &condition)
          : match_atom(p, &literal->atom,
                       (Dependency){literal->atom.predicate->now, through, literal->where},
                       &f->reads);
  if (!literal->negated) rows = build_join(p->query, f->pattern, rows);
  if (condition) rows = build_filter(p->query, rows, condition);
  f->pattern = literal->negated ? build_without(p->query, f->pattern, rows) : rows;
  add_mentioned(p, literal, &b->bound);
}

static void take_equality(Body *b, const Literal *literal) {
  Query *query = b->p->query;
  Formulation *f = &b->so_far;
  bool backwards = is_unbound_variable(b, literal->right);
  const Expr *target = backwards ? literal->right : literal->left;
  const Expr *value = backwards ? literal->left : literal->right;
  f->pattern = is_unbound_variable(b, target)
                   ? assign(query, f->pattern, target->atom.var, value)
                   : build_filter(query, f->pattern, build_call(query, "sameTerm", target, value));
  add_mentioned(b->p, literal, &b->bound);
}

static void take_all(Body *b, const Literals *literals);

// The set of an aggregate's tuples, beside its keys. `first` gets the variable of their first term.
static const Pattern *match_tuples(const Body *b, const Literal *aggregate, const Vars *keys,
                                   const Pattern *domain, Var *first, Dependencies *reads) {
  Program *p = b->p;
  Vars columns = *keys;
  Patterns elements = {0};
  VEC_EACH(element, &aggregate->elements) {
    Body inner = {p, b->rule, b->global, {domain}, .through = "an aggregate"};
    VEC_EACH(key, keys) arena_push(p->arena, &inner.bound, *key);
    take_all(&inner, &element->condition);
    for (size_t i = 0; i < element->terms.len; i++) {
      Vars mentioned = {0};
      expr_add_mentioned(element->terms.items[i], &mentioned, p->arena);
      require_bound(&inner, &mentioned);
      if (keys->len + i == columns.len)
        columns = vars_with(p, columns, build_hidden_variable(p->query));
      inner.so_far.pattern = assign(p->query, inner.so_far.pattern, columns.items[keys->len + i],
                                    element->terms.items[i]);
    }
    arena_push(p->arena, &elements, build_select(p->query, inner.so_far.pattern, columns, false));
    VEC_EACH(read, &inner.so_far.reads) arena_push(p->arena, reads, *read);
  }
  *first = columns.items[keys->len];
  return build_select(p->query, build_union(p->query, elements.items, elements.len), columns, true);
}

static const Expr *value_of_nothing(Query *query, AggregateKind function) {
  if (function != AGGREGATE_MIN && function != AGGREGATE_MAX)
    return build_constant(query, build_integer(query, 0));
  Term infinity =
      term_literal(function == AGGREGATE_MIN ? STR("INF") : STR("-INF"), STR(XSD "double"));
  return build_constant(query, term_new(&query->arena, infinity));
}

// The aggregate is a relation of its own, worked out for the keys that the body has so far.
static void take_aggregate(Body *b, const Literal *literal) {
  static const char *const names[] = {[AGGREGATE_COUNT] = "#count",
                                      [AGGREGATE_SUM] = "#sum",
                                      [AGGREGATE_MIN] = "#min",
                                      [AGGREGATE_MAX] = "#max"};
  Program *p = b->p;
  Query *query = p->query;
  Str name = str_of(names[literal->function]);
  Vars keys = aggregate_keys(b, literal);
  Formulation own = {0};
  const Pattern *domain =
      keys.len ? refer(p, keys, (Dependency){define(p, STR("keys"), keys, b->so_far)}, &own.reads)
               : NULL;
  Var first = 0;
  const Pattern *tuples = match_tuples(b, literal, &keys, domain, &first, &own.reads);
  if (literal->function == AGGREGATE_SUM)
    tuples =
        build_filter(query, tuples, build_call(query, "isNumeric", build_var(query, first), NULL));
  Pattern *group = build_pattern(query, PATTERN_GROUP, tuples, NULL);
  Var total = build_hidden_variable(query);
  group->vars = keys;
  arena_push(
      p->arena, &group->aggregates,
      (Aggregate){literal->function, name, .argument = build_var(query, first), .result = total});

  const Expr *value = build_call(query, "rule value", build_var(query, total), NULL);
  bool is_extreme = literal->function == AGGREGATE_MIN || literal->function == AGGREGATE_MAX;
  if (!is_extreme || !literal->needs_value)
    value = build_call(query, "COALESCE", value, value_of_nothing(query, literal->function));
  own.pattern =
      assign(query, domain ? build_pattern(query, PATTERN_OPTIONAL, domain, group) : group,
             literal->result, value);
  Vars columns = vars_with(p, keys, literal->result);
  b->so_far.pattern =
      build_join(query, b->so_far.pattern,
                 refer(p, columns, (Dependency){define(p, name, columns, own)}, &b->so_far.reads));
  arena_push(p->arena, &b->bound, literal->result);
}

// Tests and assignments come first, and then the atom that shares the most with what there is.
// Negative if the literal cannot be taken yet.
static int appeal(const Body *b, const Literal *literal) {
  Vars needs = needs_of(b, literal);
  if (count_bound(b, &needs) < needs.len) return -1;
  if (literal->kind != LITERAL_ATOM || literal->negated) return 2 * MAX_ARITY;
  Vars vars = atom_variables(b->p, &literal->atom);
  size_t shared = count_bound(b, &vars);
  return shared == vars.len ? MAX_ARITY + 1 : (int)shared;
}

static void take_all(Body *b, const Literals *literals) {
  bool *taken = ARENA_ARRAY(b->p->arena, bool, literals->len);
  for (;;) {
    size_t best = 0;
    int best_appeal = -1;
    for (size_t i = 0; i < literals->len && best_appeal < 2 * MAX_ARITY; i++) {
      int candidate = taken[i] ? -1 : appeal(b, &literals->items[i]);
      if (candidate > best_appeal) best = i, best_appeal = candidate;
    }
    if (best_appeal < 0) break;
    const Literal *literal = &literals->items[best];
    taken[best] = true;
    if (literal->kind == LITERAL_ATOM) take_atom(b, literal);
    if (literal->kind == LITERAL_EQUAL) take_equality(b, literal);
    if (literal->kind == LITERAL_AGGREGATE) take_aggregate(b, literal);
    if (literal->kind == LITERAL_TEST)
      b->so_far.pattern = build_filter(b->p->query, b->so_far.pattern, literal->left);
  }
  for (size_t i = 0; i < literals->len; i++) {
    Vars needs = needs_of(b, &literals->items[i]);
    if (!taken[i]) require_bound(b, &needs);
  }
}

Formulation compile_rule(Program *p, const Rule *rule) {
  Vars in_head = atom_variables(p, &rule->head);
  Body b = {p, rule, atom_variables(p, &rule->head)};
  VEC_EACH(literal, &rule->body) add_mentioned(p, literal, &b.global);
  take_all(&b, &rule->body);
  require_bound(&b, &in_head);
  size_t arity = rule->head.arguments.len;
  for (size_t i = 0; i < arity; i++) {
    const Expr *argument = rule->head.arguments.items[i];
    if (argument)
      b.so_far.pattern = build_bind(p->query, b.so_far.pattern, p->columns[i], argument);
    else
      scan_refuse(&p->s, rule->where, "the rule is unsafe: '_' has no value in a head");
  }
  b.so_far.pattern =
      build_select(p->query, b.so_far.pattern, (Vars){p->columns, arity, arity}, false);
  return b.so_far;
}
