// Terms: variables, constants, @now and arithmetic.

#include "reason/rules/program.h"

void count_part(Program *p) {
  if (++p->parts > MAX_RULE_PARTS)
    scan_refuse(&p->s, p->s.at, "the rule is past the limit of %d terms and literals",
                MAX_RULE_PARTS);
}

static const Expr *integer(Program *p, int64_t value) {
  return build_constant(p->query, build_integer(p->query, value));
}

// NULL if there is no such field.
static const Expr *clock_field(Program *p, Str field) {
  static const char *const calendar[][2] = {{"year", "YEAR"},
                                            {"month", "MONTH"},
                                            {"day", "DAY"},
                                            {"hour", "HOURS"},
                                            {"minute", "MINUTES"}};
  Query *query = p->query;
  for (size_t i = 0; i < COUNT_OF(calendar); i++)
    if (str_is(field, calendar[i][0]))
      return build_call(query, calendar[i][1], build_call(query, "NOW", NULL, NULL), NULL);
  bool is_second = str_is(field, "second");
  bool wraps = is_second || str_is(field, "millisecond");
  if (field.len && !wraps && !str_is(field, "unix")) return NULL;
  p->unit_is_used |= !field.len;
  Time length = !field.len ? query->unit : wraps && !is_second ? MILLISECOND : SECOND;
  const Expr *count =
      build_call(query, "rule /", build_call(query, "rule clock", NULL, NULL), integer(p, length));
  return wraps ? build_call(query, "rule \\", count, integer(p, is_second ? 60 : 1000)) : count;
}

// The clock is a predicate with one atom, so a rule is woken only when the field that it reads
// changes. parse_rule adds that atom to the body.
static const Expr *parse_now(Program *p, const char *where) {
  Scanner *s = &p->s;
  Str rest = scan_rest(s);
  Scanner before = *s;
  const Expr *value = NULL;
  if (s->at == s->previous_end && rest.len > 1 && rest.ptr[0] == '.' && is_letter(rest.ptr[1])) {
    scan_expect(s, ".");
    value = clock_field(p, scan_word(s));
    if (!value)
      scan_refuse(s, before.at,
                  "@now has year, month, day, hour, minute, second, millisecond and unix");
  }
  if (!value) value = clock_field(p, STR(""));
  Predicate *clock = program_predicate(p, str_between(where, s->previous_end), 1);
  if (!clock->is_defined)
    arena_push(p->arena, &clock->inputs, build_bind(p->query, NULL, p->columns[0], value));
  clock->is_defined = true;
  Var var = parser_variable(&p->sparql, clock->name);
  vars_add(&p->clocks, p->arena, var);
  return build_var(p->query, var);
}

static const Expr *parse_sum(Program *p);

static const Expr *parse_factor(Program *p) {
  Scanner *s = &p->s;
  const char *where = s->at;
  count_part(p);
  if (scan_accept(s, "@now")) return parse_now(p, where);
  const Term *constant = scan_constant(s);
  if (constant && scan_sees(s, "("))
    scan_refuse(s, where, "function terms are not supported; give their parts as arguments");
  if (constant) return build_constant(p->query, constant);
  if (scan_accept(s, "-")) return build_call(p->query, "unary-", parse_factor(p), NULL);
  if (scan_accept(s, "(")) {
    const Expr *inner = parse_sum(p);
    scan_expect(s, ")");
    return inner;
  }
  Str name = scan_word(s);
  if (!name.len) scan_expected(s, "a term");
  if (str_is(name, "_")) scan_refuse(s, where, "the rule is unsafe: '_' has no value here");
  return build_var(p->query, parser_variable(&p->sparql, name));
}

static const Expr *parse_product(Program *p) {
  const Expr *left = parse_factor(p);
  for (;;) {
    const char *name = scan_accept(&p->s, "*")    ? "*"
                       : scan_accept(&p->s, "/")  ? "rule /"
                       : scan_accept(&p->s, "\\") ? "rule \\"
                                                  : NULL;
    if (!name) return left;
    left = build_call(p->query, name, left, parse_factor(p));
  }
}

static const Expr *parse_sum(Program *p) {
  const Expr *left = parse_product(p);
  for (;;) {
    const char *name = scan_accept(&p->s, "+") ? "+" : scan_accept(&p->s, "-") ? "-" : NULL;
    if (!name) return left;
    left = build_call(p->query, name, left, parse_product(p));
  }
}

const Expr *parse_term(Program *p) {
  const Expr *term = parse_sum(p);
  return term->kind == EXPR_ATOM ? term : build_call(p->query, "rule value", term, NULL);
}

const Expr *parse_argument(Program *p) {
  const char *where = p->s.at;
  if (scan_accept(&p->s, "_")) return NULL;
  const Expr *term = parse_term(p);
  if (term->kind == EXPR_ATOM) return term;
  const Expr *name = build_var(p->query, build_hidden_variable(p->query));
  arena_push(p->arena, p->body, (Literal){LITERAL_EQUAL, where, .left = name, .right = term});
  return name;
}

const Expr *term_comparison(Program *p, const char *relation, const Expr *left, const Expr *right) {
  return build_call(p->query, relation, build_call(p->query, "rule order", left, right),
                    integer(p, 0));
}
