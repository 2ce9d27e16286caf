#include "query/parser.h"

static Expr *expr_new(QueryParser *p, ExprKind kind, Str name, const char *where) {
  parser_count_part(p);
  return arena_copy(p->arena, &(Expr){kind, .name = name, .where = where}, sizeof(Expr));
}

static const Expr *parse_arguments(QueryParser *p, Expr *call) {
  parser_expect(p, "(");
  for (bool more = !parser_sees(p, ")"); more; more = parser_accept(p, ",")) {
    const Expr *arg = parse_expression(p);
    arena_push(p->arena, &call->args, arg);
  }
  if (!parser_accept(p, ")")) parser_expected(p, "',' or ')'");
  return call;
}

static bool find_aggregate(Str name, AggregateKind *kind) {
  static const struct {
    const char *name;
    AggregateKind kind;
  } names[] = {{"COUNT", AGGREGATE_COUNT},
               {"SUM", AGGREGATE_SUM},
               {"AVG", AGGREGATE_AVG},
               {"MIN", AGGREGATE_MIN},
               {"MAX", AGGREGATE_MAX},
               {"SAMPLE", AGGREGATE_SAMPLE},
               {"GROUP_CONCAT", AGGREGATE_GROUP_CONCAT},
               {"MEDIAN", AGGREGATE_MEDIAN},
               {"FIRST", AGGREGATE_FIRST},
               {"LAST", AGGREGATE_LAST},
               {"POINT", AGGREGATE_LAST},
               {"LINE", AGGREGATE_LINE},
               {"LINE_ANGLE", AGGREGATE_LINE_ANGLE},
               {"POLYGON", AGGREGATE_POLYGON},
               {"TRAJECTORY", AGGREGATE_TRAJECTORY},
               {"VARIANCE", AGGREGATE_VAR_SAMP},
               {"VAR_SAMP", AGGREGATE_VAR_SAMP},
               {"VAR_POP", AGGREGATE_VAR_POP},
               {"STDEV", AGGREGATE_STDEV_SAMP},
               {"STDEV_SAMP", AGGREGATE_STDEV_SAMP},
               {"STDEV_POP", AGGREGATE_STDEV_POP},
               {"STDDEV", AGGREGATE_STDEV_SAMP},
               {"STDDEV_SAMP", AGGREGATE_STDEV_SAMP},
               {"STDDEV_POP", AGGREGATE_STDEV_POP}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    *kind = names[i].kind;
    if (str_eq_nocase(name, str_of(names[i].name))) return true;
  }
  return false;
}

// The aggregate joins the query's grouping, and its result is read as a variable.
static const Expr *parse_aggregate(QueryParser *p, AggregateKind kind, Str name) {
  Pattern *group = p->group;
  if (!group)
    parser_refuse(
        p, name.ptr,
        "an aggregate can stand only in SELECT, HAVING or ORDER BY, and not inside another");
  Aggregate aggregate = {kind, name, .separator = STR(" "), .result = parser_hidden_variable(p)};
  parser_expect(p, "(");
  aggregate.distinct = parser_accept(p, "DISTINCT");
  p->group = NULL;
  if (kind != AGGREGATE_COUNT || !parser_accept(p, "*")) aggregate.argument = parse_expression(p);
  p->group = group;
  if (kind == AGGREGATE_GROUP_CONCAT && parser_accept(p, ";")) {
    parser_expect(p, "SEPARATOR");
    parser_expect(p, "=");
    if (p->token.kind != TOKEN_STRING) parser_expected(p, "a string");
    aggregate.separator = p->token.text;
    parser_advance(p);
  }
  while (aggregate_is_in_time_order(kind) && parser_accept(p, ";")) {
    if (kind == AGGREGATE_TRAJECTORY && parser_accept(p, "AHEAD")) {
      aggregate.ahead = parse_span(p);
    } else {
      parser_expect(p, "BY");
      aggregate.by = build_var(p->query, parse_variable(p));
    }
  }
  parser_expect(p, ")");
  if (group) arena_push(p->arena, &group->aggregates, aggregate);
  return build_var(p->query, aggregate.result);
}

static const Expr *parse_exists(QueryParser *p) {
  Expr *exists = expr_new(p, EXPR_EXISTS, STR("EXISTS"), p->token.raw.ptr);
  parser_expect(p, "EXISTS");
  exists->pattern = parse_group(p);
  return exists;
}

static bool sees_call(const QueryParser *p) {
  Token next;
  lexer_next(&next, str_between(str_end(p->token.raw), str_end(p->query->text)), p->arena);
  return next.kind == TOKEN_SYMBOL && str_is(next.text, "(");
}

static const Expr *parse_keyword_call(QueryParser *p) {
  Str name = p->token.text;
  parser_advance(p);
  AggregateKind kind = AGGREGATE_COUNT;
  if (find_aggregate(name, &kind)) return parse_aggregate(p, kind, name);
  const Expr *call = parse_arguments(p, expr_new(p, EXPR_CALL, name, name.ptr));
  static const char *const by_chance[] = {"RAND", "UUID", "STRUUID", "BNODE"};
  for (size_t i = 0; i < COUNT_OF(by_chance); i++)
    p->query->uses_chance |= str_eq_nocase(name, str_of(by_chance[i]));
  if (str_eq_nocase(name, STR("BOUND")) && call->args.len &&
      (call->args.items[0]->kind != EXPR_ATOM || call->args.items[0]->atom.term))
    parser_refuse(p, name.ptr, "BOUND takes a variable");
  return call;
}

static const Expr *parse_primary(QueryParser *p) {
  const char *where = p->token.raw.ptr;
  if (parser_accept(p, "(")) {
    const Expr *inner = parse_expression(p);
    parser_expect(p, ")");
    return inner;
  }
  if (parser_accept(p, "NOT")) return build_call(counted(p), "!", parse_exists(p), NULL);
  if (parser_sees(p, "EXISTS")) return parse_exists(p);
  const Term *constant = parse_constant(p);
  if (constant && constant->kind == TERM_IRI && parser_sees(p, "("))
    return parse_arguments(p, expr_new(p, EXPR_CALL, constant->text, where));
  if (constant) return build_constant(p->query, constant);
  if (p->token.kind == TOKEN_WORD && sees_call(p)) return parse_keyword_call(p);
  if (p->token.kind != TOKEN_VARIABLE) parser_expected(p, "an expression");
  return build_var(p->query, parse_variable(p));
}

static const Expr *parse_unary(QueryParser *p) {
  if (parser_accept(p, "!")) return build_call(counted(p), "!", parse_primary(p), NULL);
  if (!parser_sees(p, "+") && !parser_sees(p, "-")) return parse_primary(p);
  const Term *number = parse_constant(p);
  if (number) return build_constant(p->query, number);
  const char *name = parser_sees(p, "-") ? "unary-" : "unary+";
  parser_advance(p);
  return build_call(counted(p), name, parse_primary(p), NULL);
}

static const Expr *parse_membership(QueryParser *p, const Expr *value) {
  bool negated = parser_accept(p, "NOT");
  Expr *call = expr_new(p, EXPR_CALL, STR("IN"), p->token.raw.ptr);
  parser_expect(p, "IN");
  arena_push(p->arena, &call->args, value);
  parse_arguments(p, call);
  return negated ? build_call(counted(p), "!", call, NULL) : call;
}

static const Expr *parse_binary(QueryParser *p, size_t level) {
  enum { COMPARISON = 2 };
  static const char *const levels[][7] = {
      {"||"}, {"&&"}, {"=", "!=", "<", ">", "<=", ">="}, {"+", "-"}, {"*", "/"}};
  if (level == COUNT_OF(levels)) return parse_unary(p);
  const Expr *left = parse_binary(p, level + 1);
  if (level == COMPARISON && (parser_sees(p, "IN") || parser_sees(p, "NOT")))
    return parse_membership(p, left);
  for (;;) {
    const char *const *symbol = levels[level];
    while (*symbol && !parser_accept(p, *symbol)) symbol++;
    if (!*symbol) return left;
    left = build_call(counted(p), *symbol, left, parse_binary(p, level + 1));
    if (level == COMPARISON) return left;
  }
}

const Expr *parse_expression(QueryParser *p) {
  parser_descend(p);
  const Expr *expr = parse_binary(p, 0);
  parser_ascend(p);
  return expr;
}

bool parser_sees_constraint(const QueryParser *p) {
  if (parser_sees(p, "(") || parser_sees(p, "NOT") || parser_sees(p, "EXISTS")) return true;
  if (parser_sees(p, "HAVING") || parser_sees(p, "VALUES")) return false;
  return (p->token.kind == TOKEN_WORD || parser_sees_iri(p)) && sees_call(p);
}

const Expr *parse_constraint(QueryParser *p) {
  if (!parser_sees_constraint(p)) parser_expected(p, "'(' or a function");
  return parse_primary(p);
}
