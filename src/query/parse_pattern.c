// Group graph patterns, translated as section 18.2.2 of SPARQL 1.1 says.
#include "query/parser.h"

#include "base/buf.h"

static const Pattern *or_empty(QueryParser *p, const Pattern *pattern) {
  return pattern ? pattern : build_pattern(counted(p), PATTERN_TRIPLES, NULL, NULL);
}

const Pattern *parser_bind(QueryParser *p, const Pattern *left, Var var, const Expr *expr) {
  Arena scratch = {0};
  Vars bound = {0};
  if (left) pattern_add_bound(left, &bound, &scratch);
  if (vars_have(&bound, var))
    parser_refuse(p, p->previous_end, "?%.*s already has a value here; choose another name",
                  STR_SHORT(p->query->variables.items[var]));
  arena_free(&scratch);
  return build_bind(counted(p), left, var, expr);
}

static void parse_cell(QueryParser *p, Pattern *values) {
  const Term *cell = parse_constant(p);
  if (!cell && !parser_accept(p, "UNDEF")) parser_expected(p, "an IRI, a literal or UNDEF");
  arena_push(p->arena, &values->cells, cell);
}

const Pattern *parse_values(QueryParser *p) {
  Pattern *values = build_pattern(counted(p), PATTERN_VALUES, NULL, NULL);
  bool bracketed = parser_accept(p, "(");
  for (bool more = !bracketed || p->token.kind == TOKEN_VARIABLE; more;
       more = bracketed && p->token.kind == TOKEN_VARIABLE) {
    Var var = parse_variable(p);
    if (vars_have(&values->vars, var))
      parser_refuse(p, p->previous_end, "VALUES lists this variable twice");
    arena_push(p->arena, &values->vars, var);
  }
  if (bracketed) parser_expect(p, ")");
  parser_expect(p, "{");
  for (; !p->failed && !parser_accept(p, "}"); values->rows++) {
    if (bracketed) parser_expect(p, "(");
    for (size_t i = 0; i < values->vars.len; i++) parse_cell(p, values);
    if (bracketed) parser_expect(p, ")");
  }
  return values;
}

static const Pattern *parse_union(QueryParser *p) {
  const Pattern *pattern = parse_group(p);
  while (parser_accept(p, "UNION"))
    pattern = build_pattern(counted(p), PATTERN_UNION, pattern, parse_group(p));
  return pattern;
}

static const Pattern *parse_graph(QueryParser *p) {
  Atom name = parse_variable_or_iri(p);
  Pattern *graph = build_pattern(counted(p), PATTERN_GRAPH, parse_group(p), NULL);
  graph->name = name;
  if (name.term) arena_push(p->arena, &p->query->graph_names, name.term->text);
  return graph;
}

// The endpoint gets the pattern's own text, under this query's base and prefixes.
static const Pattern *parse_service(QueryParser *p) {
  Pattern *service = build_pattern(counted(p), PATTERN_SERVICE, NULL, NULL);
  p->query->uses_service = true;
  service->silent = parser_accept(p, "SILENT");
  service->name = parse_variable_or_iri(p);
  const char *start = p->token.raw.ptr;
  service->left = parse_group(p);
  if (p->failed) return service;
  Buf text = {0};
  if (p->query->base.len) buf_printf(&text, "BASE <%.*s>\n", STR_ARG(p->query->base));
  for (const MapEntry *entry = p->prefixes.entries;
       entry && entry < p->prefixes.entries + p->prefixes.cap; entry++)
    if (entry->value)
      buf_printf(&text, "PREFIX %.*s: <%.*s>\n", STR_ARG(entry->key),
                 STR_ARG(*(Str *)entry->value));
  buf_printf(&text, "SELECT * WHERE %.*s", STR_ARG(str_between(start, p->previous_end)));
  service->text = arena_str(p->arena, buf_str(&text));
  buf_free(&text);
  return service;
}

typedef struct {
  const Pattern *pattern; // NULL while the group is empty
  const Expr *filter;
  Pattern *triples; // the block that more triples would join
  size_t block;
} Group;

static void join(QueryParser *p, Group *group, const Pattern *part) {
  group->pattern =
      group->pattern ? build_pattern(counted(p), PATTERN_JOIN, group->pattern, part) : part;
}

static Group parse_braces(QueryParser *p);

static void parse_optional(QueryParser *p, Group *group) {
  Group inner = parse_braces(p);
  Pattern *optional =
      build_pattern(counted(p), PATTERN_OPTIONAL, or_empty(p, group->pattern), inner.pattern);
  optional->expr = inner.filter;
  group->pattern = optional;
}

static void parse_bind(QueryParser *p, Group *group) {
  parser_expect(p, "(");
  const Expr *expr = parse_expression(p);
  parser_expect(p, "AS");
  group->pattern = parser_bind(p, group->pattern, parse_variable(p), expr);
  parser_expect(p, ")");
}

static void parse_other(QueryParser *p, Group *group) {
  if (parser_accept(p, "FILTER")) {
    const Expr *filter = parse_constraint(p);
    group->filter = group->filter ? build_call(counted(p), "&&", group->filter, filter) : filter;
    return;
  }
  group->triples = NULL;
  if (parser_accept(p, "OPTIONAL"))
    parse_optional(p, group);
  else if (parser_accept(p, "MINUS"))
    group->pattern =
        build_pattern(counted(p), PATTERN_MINUS, or_empty(p, group->pattern), parse_group(p));
  else if (parser_accept(p, "BIND"))
    parse_bind(p, group);
  else if (parser_accept(p, "VALUES"))
    join(p, group, parse_values(p));
  else if (parser_accept(p, "GRAPH"))
    join(p, group, parse_graph(p));
  else if (parser_accept(p, "WINDOW"))
    join(p, group, parse_window_pattern(p));
  else if (parser_accept(p, "STREAM"))
    join(p, group, parse_stream_pattern(p));
  else if (parser_accept(p, "SERVICE"))
    join(p, group, parse_service(p));
  else if (parser_sees(p, "{"))
    join(p, group, parse_union(p));
  else
    parser_expected(p, "a triple pattern, '}' or a keyword such as FILTER, OPTIONAL or WINDOW");
}

static void parse_members(QueryParser *p, Group *group) {
  while (!p->failed && !parser_sees(p, "}")) {
    if (!parser_sees_triples(p)) {
      parse_other(p, group);
      parser_accept(p, ".");
      continue;
    }
    if (!group->triples) {
      group->triples = build_pattern(counted(p), PATTERN_TRIPLES, NULL, NULL);
      group->block = ++p->blocks;
      join(p, group, group->triples);
    }
    p->block = group->block;
    parse_triples(p, &group->triples->triples);
    if (!parser_accept(p, ".") && parser_sees_triples(p)) parser_expected(p, "'.', ';' or '}'");
  }
}

static Group parse_braces(QueryParser *p) {
  Group group = {0};
  Pattern *outer_group = p->group;
  p->group = NULL;
  parser_expect(p, "{");
  parser_descend(p);
  if (parser_accept(p, "SELECT"))
    group.pattern = parse_select(p, false);
  else
    parse_members(p, &group);
  parser_ascend(p);
  parser_expect(p, "}");
  p->group = outer_group;
  group.pattern = or_empty(p, group.pattern);
  return group;
}

const Pattern *parse_group(QueryParser *p) {
  Group group = parse_braces(p);
  return group.filter ? build_filter(counted(p), group.pattern, group.filter) : group.pattern;
}
