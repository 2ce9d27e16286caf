// The syntax of rules and their literals.

#include "reason/rules/program.h"

Predicate *program_predicate(Program *p, Str name, size_t arity) {
  Str label = arena_printf(p->arena, "%.*s/%zu", STR_ARG(name), arity);
  Predicate *predicate = map_get(&p->predicates_by_label, label);
  if (predicate) return predicate;
  if (p->predicates.len == MAX_RULES)
    scan_refuse(&p->s, p->s.at, "the program is past the limit of %d predicates", MAX_RULES);
  predicate = arena_copy(p->arena, &(Predicate){name, label, arity}, sizeof *predicate);
  map_put(&p->predicates_by_label, p->arena, label, predicate);
  arena_push(p->arena, &p->predicates, predicate);
  return predicate;
}

static RuleAtom parse_atom(Program *p) {
  Scanner *s = &p->s;
  Str name = scan_name(s);
  if (!name.len) scan_expected(s, "an atom");
  RuleAtom atom = {0};
  if (scan_accept(s, "(") && !scan_accept(s, ")")) {
    do {
      const Expr *argument = parse_argument(p);
      arena_push(p->arena, &atom.arguments, argument);
    } while (atom.arguments.len < MAX_ARITY && scan_accept(s, ","));
    if (scan_sees(s, ",")) scan_refuse(s, s->at, "an atom has at most %d arguments", MAX_ARITY);
    scan_expect(s, ")");
  }
  atom.predicate = program_predicate(p, name, atom.arguments.len);
  return atom;
}

// NULL if none comes next.
static const char *parse_relation(Scanner *s) {
  static const char *const spellings[][2] = {{"<=", "<="}, {">=", ">="}, {"!=", "!="}, {"<>", "!="},
                                             {"==", "="},  {"=", "="},   {"<", "<"},   {">", ">"}};
  for (size_t i = 0; i < COUNT_OF(spellings); i++)
    if (scan_accept(s, spellings[i][0])) return spellings[i][1];
  return NULL;
}

static void add_test(Program *p, const char *where, bool negated, const Expr *test) {
  arena_push(p->arena, p->body,
             (Literal){LITERAL_TEST, where,
                       .left = negated ? build_call(p->query, "!", test, NULL) : test});
}

static void add_comparison(Program *p, const char *where, bool negated, const char *relation,
                           const Expr *left, const Expr *right) {
  if (!negated && !strcmp(relation, "="))
    arena_push(p->arena, p->body, (Literal){LITERAL_EQUAL, where, .left = left, .right = right});
  else
    add_test(p, where, negated, term_comparison(p, relation, left, right));
}

static void parse_external(Program *p, const char *where, bool negated) {
  Scanner *s = &p->s;
  Expr *call = build_call(p->query, "", NULL, NULL);
  call->name = scan_word(s);
  call->where = where;
  scan_expect(s, "(");
  for (bool more = !scan_sees(s, ";") && !scan_sees(s, ")"); more; more = scan_accept(s, ",")) {
    const Expr *input = parse_term(p);
    arena_push(p->arena, &call->args, input);
  }
  const Expr *output = scan_accept(s, ";") && !scan_sees(s, ")") ? parse_term(p) : NULL;
  scan_expect(s, ")");
  arena_push(p->arena, &p->used_externals, (External){call, .has_output = output});
  if (output)
    add_comparison(p, where, negated, "=", output, call);
  else
    add_test(p, where, negated, call);
}

static void parse_literals(Program *p, Literals *literals);

static AggregateElement parse_element(Program *p) {
  AggregateElement element = {0};
  do {
    const Expr *term = parse_term(p);
    arena_push(p->arena, &element.terms, term);
  } while (scan_accept(&p->s, ","));
  if (scan_accept(&p->s, ":")) parse_literals(p, &element.condition);
  return element;
}

// `left` and its `relation` to the aggregate are NULL if it has no bound before it.
static void parse_aggregate(Program *p, bool negated, const Expr *left, const char *relation) {
  Scanner *s = &p->s;
  Literal literal = {LITERAL_AGGREGATE, s->at, .result = build_hidden_variable(p->query)};
  literal.function = scan_accept(s, "#count") ? AGGREGATE_COUNT
                     : scan_accept(s, "#sum") ? AGGREGATE_SUM
                     : scan_accept(s, "#min") ? AGGREGATE_MIN
                                              : AGGREGATE_MAX;
  if (literal.function == AGGREGATE_MAX && !scan_accept(s, "#max"))
    scan_refuse(s, s->at, "the aggregates are #count, #sum, #min and #max");
  if (p->depth++) scan_refuse(s, literal.where, "an aggregate cannot stand inside another");
  scan_expect(s, "{");
  do {
    AggregateElement element = parse_element(p);
    arena_push(p->arena, &literal.elements, element);
  } while (scan_accept(s, ";"));
  scan_expect(s, "}");
  p->depth--;

  const Expr *result = build_var(p->query, literal.result);
  const char *after = parse_relation(s);
  const Expr *right = after ? parse_term(p) : NULL;
  if (!left && !right) scan_expected(s, "a comparison with the aggregate");
  literal.needs_value = !negated && (str_is(str_of(relation), "=") || str_is(str_of(after), "="));
  arena_push(p->arena, p->body, literal);
  if (left && right && negated) {
    add_test(p, literal.where, true,
             build_call(p->query, "&&", term_comparison(p, relation, left, result),
                        term_comparison(p, after, result, right)));
    return;
  }
  if (left) add_comparison(p, literal.where, negated, relation, left, result);
  if (right) add_comparison(p, literal.where, negated, after, result, right);
}

// A name starts an atom, unless it is a constant that something is compared with.
static bool sees_atom(const Program *p) {
  Error ignored;
  Scanner ahead = p->s;
  ahead.err = &ignored;
  return scan_peek(&ahead) >= 'a' && scan_constant(&ahead) && !parse_relation(&ahead);
}

static void parse_literal(Program *p) {
  Scanner *s = &p->s;
  const char *where = s->at;
  bool negated = scan_accept(s, "not");
  count_part(p);
  if (scan_accept(s, "&")) {
    parse_external(p, where, negated);
  } else if (scan_sees(s, "#")) {
    parse_aggregate(p, negated, NULL, NULL);
  } else if (sees_atom(p)) {
    const char *name = s->at;
    Literal literal = {LITERAL_ATOM, where, parse_atom(p), negated};
    if (!literal.atom.predicate->first_use) literal.atom.predicate->first_use = name;
    parse_look(p, &literal);
    arena_push(p->arena, p->body, literal);
  } else {
    const Expr *left = parse_term(p);
    const char *relation = parse_relation(s);
    if (!relation)
      scan_expected(s, "a comparison (a predicate's name starts in lower case)");
    else if (scan_sees(s, "#"))
      parse_aggregate(p, negated, left, relation);
    else
      add_comparison(p, where, negated, relation, left, parse_term(p));
  }
}

static void parse_literals(Program *p, Literals *literals) {
  Literals *outer = p->body;
  p->body = literals;
  do parse_literal(p);
  while (scan_accept(&p->s, ","));
  p->body = outer;
}

static bool add_fact(Program *p, const Rule *rule) {
  VEC_EACH(argument, &rule->head.arguments)
    if (!*argument || !(*argument)->atom.term) return false;
  Predicate *predicate = rule->head.predicate;
  if (!predicate->facts) {
    predicate->facts = build_pattern(p->query, PATTERN_VALUES, NULL, NULL);
    predicate->facts->vars = (Vars){p->columns, predicate->arity, predicate->arity};
  }
  VEC_EACH(argument, &rule->head.arguments)
    arena_push(p->arena, &predicate->facts->cells, (*argument)->atom.term);
  predicate->facts->rows++;
  return true;
}

void parse_rule(Program *p, bool is_temp) {
  Scanner *s = &p->s;
  Rule rule = {.is_temp = is_temp, .where = s->at};
  p->body = &rule.body;
  p->clocks.len = 0;
  if (scan_sees(s, ":-") || scan_sees(s, ":~") || scan_sees(s, "{"))
    scan_refuse(s, s->at,
                "constraints and choices are not in the language: a rule's head is one atom");
  rule.head = parse_atom(p);
  if (scan_sees(s, "|") || scan_sees(s, ";"))
    scan_refuse(s, s->at, "disjunction is not in the language: a rule's head is one atom");
  if (scan_accept(s, ":-") && !scan_sees(s, ".")) parse_literals(p, &rule.body);
  if (!scan_accept(s, ".")) scan_expected(s, rule.body.len ? "',' or '.'" : "':-' or '.'");
  p->body = NULL;
  VEC_EACH(clock, &p->clocks) {
    Literal literal = {
        LITERAL_ATOM, rule.where, {program_predicate(p, p->query->variables.items[*clock], 1)}};
    arena_push(p->arena, &literal.atom.arguments, build_var(p->query, *clock));
    arena_push(p->arena, &rule.body, literal);
  }
  rule.head.predicate->is_defined = true;
  rule.head.predicate->has_temp |= is_temp;
  if (!rule.body.len && !is_temp && add_fact(p, &rule)) return;
  if (p->rules.len == MAX_RULES)
    scan_refuse(s, rule.where, "the program is past the limit of %d rules", MAX_RULES);
  arena_push(p->arena, &p->rules, rule);
}
