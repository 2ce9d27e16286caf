// Projection, grouping and the solution modifiers: sections 18.2.4 and 18.2.5 of SPARQL 1.1.
#include "query/parser.h"

typedef struct {
  Var var;
  const Expr *expr; // NULL for a bare variable
  const char *where;
} Projected;

typedef struct {
  Pattern *select, *group;
  VEC(Projected) projected;
  const char *star; // where * stands, if it does
  bool grouped;
} Select;

static Select select_new(QueryParser *p) {
  return (Select){build_pattern(counted(p), PATTERN_SELECT, NULL, NULL),
                  .group = build_pattern(counted(p), PATTERN_GROUP, NULL, NULL)};
}

static void parse_projection(QueryParser *p, Select *s) {
  if (parser_sees(p, "*")) s->star = p->token.raw.ptr;
  if (parser_accept(p, "*")) return;
  p->group = s->group;
  do {
    Projected item = {.where = p->token.raw.ptr};
    if (parser_accept(p, "(")) {
      item.expr = parse_expression(p);
      parser_expect(p, "AS");
    } else if (p->token.kind != TOKEN_VARIABLE) {
      parser_expected(p, "a variable, '*' or (EXPRESSION AS ?name)");
    }
    item.var = parse_variable(p);
    if (item.expr) parser_expect(p, ")");
    arena_push(p->arena, &s->projected, item);
  } while (p->token.kind == TOKEN_VARIABLE || parser_sees(p, "("));
  p->group = NULL;
}

static const Pattern *parse_group_key(QueryParser *p, Select *s, const Pattern *pattern) {
  bool bracketed = parser_accept(p, "(");
  const Expr *key = NULL;
  if (bracketed)
    key = parse_expression(p);
  else
    key = p->token.kind == TOKEN_VARIABLE ? build_var(p->query, parse_variable(p))
                                          : parse_constraint(p);
  bool named = bracketed && parser_accept(p, "AS");
  Var var = key->atom.var;
  if (named || key->kind != EXPR_ATOM || key->atom.term) {
    var = named ? parse_variable(p) : parser_hidden_variable(p);
    pattern = parser_bind(p, pattern, var, key);
  }
  if (bracketed) parser_expect(p, ")");
  vars_add(&s->group->vars, p->arena, var);
  return pattern;
}

static bool sees_key(const QueryParser *p) {
  return p->token.kind == TOKEN_VARIABLE || parser_sees_constraint(p);
}

static void parse_order(QueryParser *p, Pattern *select) {
  parser_expect(p, "BY");
  do {
    OrderKey key = {.descending = parser_accept(p, "DESC")};
    if ((key.descending || parser_accept(p, "ASC")) && !parser_sees(p, "("))
      parser_expected(p, "'('");
    key.expr = p->token.kind == TOKEN_VARIABLE ? build_var(p->query, parse_variable(p))
                                               : parse_constraint(p);
    arena_push(p->arena, &select->order, key);
  } while (sees_key(p));
}

static void parse_slice(QueryParser *p, Pattern *select) {
  bool has_offset = parser_accept(p, "OFFSET");
  if (has_offset) select->offset = parse_count(p);
  if (parser_accept(p, "LIMIT")) select->limit = parse_count(p);
  if (!has_offset && parser_accept(p, "OFFSET")) select->offset = parse_count(p);
}

static void add_read(QueryParser *p, const Expr *expr, Vars *vars) {
  if (expr->kind == EXPR_ATOM) expr_add_mentioned(expr, vars, p->arena);
  VEC_EACH(arg, &expr->args) add_read(p, *arg, vars);
}

static void check_is_grouped(QueryParser *p, const Projected *item, const Pattern *pattern) {
  Vars bound = {0};
  Vars read = {0};
  pattern_add_bound(pattern, &bound, p->arena);
  if (item->expr)
    add_read(p, item->expr, &read);
  else
    vars_add(&read, p->arena, item->var);
  VEC_EACH(var, &read)
    if (!vars_have(&bound, *var))
      parser_refuse(p, item->where, "?%.*s is neither in GROUP BY nor inside an aggregate",
                    STR_SHORT(p->query->variables.items[*var]));
}

static const Pattern *project(QueryParser *p, Select *s, const Pattern *pattern) {
  if (s->star && s->grouped)
    parser_refuse(p, s->star, "SELECT * cannot go with grouping; list the variables");
  VEC_EACH(item, &s->projected) {
    if (s->grouped) check_is_grouped(p, item, pattern);
    if (item->expr) pattern = parser_bind(p, pattern, item->var, item->expr);
    vars_add(&s->select->vars, p->arena, item->var);
  }
  Vars bound = {0};
  if (!s->projected.len) pattern_add_bound(pattern, &bound, p->arena);
  VEC_EACH(var, &bound)
    if (!variable_is_hidden(p->query, *var)) vars_add(&s->select->vars, p->arena, *var);
  s->select->left = pattern;
  return s->select;
}

static const Pattern *finish(QueryParser *p, Select *s, const Pattern *pattern) {
  if (parser_accept(p, "GROUP")) {
    parser_expect(p, "BY");
    do pattern = parse_group_key(p, s, pattern);
    while (sees_key(p));
  }
  p->group = s->group;
  const Expr *having = parser_accept(p, "HAVING") ? parse_constraint(p) : NULL;
  while (having && parser_sees_constraint(p))
    having = build_call(counted(p), "&&", having, parse_constraint(p));
  if (parser_accept(p, "ORDER")) parse_order(p, s->select);
  p->group = NULL;
  parse_slice(p, s->select);

  s->grouped = s->group->vars.len || s->group->aggregates.len;
  s->group->left = pattern;
  if (s->grouped) pattern = s->group;
  if (having) pattern = build_filter(counted(p), pattern, having);
  if (parser_accept(p, "VALUES"))
    pattern = build_pattern(counted(p), PATTERN_JOIN, pattern, parse_values(p));
  return project(p, s, pattern);
}

const Pattern *parse_select(QueryParser *p, bool top) {
  Select s = select_new(p);
  if (top) parse_emit(p);
  s.select->distinct = parser_accept(p, "DISTINCT");
  if (!s.select->distinct) parser_accept(p, "REDUCED");
  if (top) parse_emit(p);
  parse_projection(p, &s);
  if (top) parse_dataset(p);
  if (!parser_accept(p, "WHERE") && !parser_sees(p, "{"))
    parser_expected(p, top ? "FROM or WHERE" : "WHERE");
  return finish(p, &s, parse_group(p));
}

const Pattern *parse_modifiers(QueryParser *p, const Pattern *where) {
  Select s = select_new(p);
  return finish(p, &s, where);
}
