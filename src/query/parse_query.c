// The prologue and the four query forms.
#include "query/parser.h"

#include "base/utf8.h"

static Str parse_declared_iri(QueryParser *p) {
  if (p->token.kind != TOKEN_IRI) parser_expected(p, "an IRI in angle brackets");
  return parse_iri(p)->text;
}

void parse_prefix(QueryParser *p) {
  Token name = p->token;
  if (name.kind != TOKEN_PREFIXED || name.text.len) parser_expected(p, "a prefix such as ex:");
  parser_advance(p);
  Str namespace = parse_declared_iri(p);
  map_put(&p->prefixes, p->arena, name.prefix, arena_copy(p->arena, &namespace, sizeof namespace));
}

static void parse_prologue(QueryParser *p) {
  for (;;) {
    if (parser_accept(p, "BASE")) {
      p->query->base = parse_declared_iri(p);
    } else if (parser_accept(p, "PREFIX")) {
      parse_prefix(p);
    } else {
      return;
    }
  }
}

void parse_template(QueryParser *p, TriplePatterns *out) {
  parser_expect(p, "{");
  p->in_template = true;
  for (bool more = true; more && parser_sees_triples(p); more = parser_accept(p, "."))
    parse_triples(p, out);
  p->in_template = false;
  if (!parser_accept(p, "}")) parser_expected(p, "a triple or '}'");
}

static const Pattern *parse_where(QueryParser *p) {
  parse_dataset(p);
  parser_accept(p, "WHERE");
  return parse_group(p);
}

static const Pattern *parse_construct(QueryParser *p) {
  parse_emit(p);
  if (parser_sees(p, "{")) {
    parse_template(p, &p->query->template);
    return parse_modifiers(p, parse_where(p));
  }
  parse_dataset(p);
  const char *where = p->token.raw.ptr;
  parser_expect(p, "WHERE");
  const Pattern *pattern = parse_group(p);
  const Pattern *triples = pattern->kind == PATTERN_WINDOW ? pattern->left : pattern;
  bool plain = triples->kind == PATTERN_TRIPLES;
  VEC_EACH(triple, &triples->triples) plain = plain && !triple->path;
  if (!plain) parser_refuse(p, where, "without a template, WHERE may hold only triples");
  p->query->template = triples->triples;
  return parse_modifiers(p, pattern);
}

typedef VEC(Atom) Atoms;

// Gives `chosen` each IRI, and each variable's values. The solutions stand in it only once.
static const Pattern *each_resource(QueryParser *p, const Pattern *solutions,
                                    const Atoms *resources, Var chosen) {
  Query *query = p->query;
  Pattern *iris = build_pattern(query, PATTERN_VALUES, NULL, NULL);
  Pattern *places = build_pattern(query, PATTERN_VALUES, NULL, NULL);
  Var place = build_hidden_variable(query);
  vars_add(&iris->vars, p->arena, chosen);
  vars_add(&places->vars, p->arena, place);
  const Expr *value = build_var(query, chosen); // which has none yet
  VEC_EACH(resource, resources) {
    Pattern *values = resource->term ? iris : places;
    const Term *cell =
        resource->term ? resource->term : build_integer(query, (int64_t)values->rows);
    arena_push(p->arena, &values->cells, cell);
    values->rows++;
    if (resource->term) continue;
    Expr *choice = build_call(
        counted(p), "IF",
        build_call(query, "sameTerm", build_var(query, place), build_constant(query, cell)),
        build_atom(query, *resource));
    arena_push(p->arena, &choice->args, value);
    value = choice;
  }
  if (!places->rows) return iris;
  const Pattern *found = build_bind(query, build_join(query, solutions, places), chosen, value);
  return build_pattern(query, PATTERN_UNION, iris, build_bound(query, found, chosen));
}

// A resource's description is every triple that has it as subject, in the windows or static graphs.
static const Pattern *parse_describe(QueryParser *p) {
  Atoms resources = {0};
  bool all = parser_accept(p, "*");
  for (bool more = !all; more; more = p->token.kind == TOKEN_VARIABLE || parser_sees_iri(p)) {
    Atom resource = parse_variable_or_iri(p);
    arena_push(p->arena, &resources, resource);
  }
  parse_dataset(p);
  bool has_where = parser_sees(p, "WHERE") || parser_sees(p, "{");
  const Pattern *solutions = parse_modifiers(
      p, has_where ? parse_where(p) : build_pattern(counted(p), PATTERN_TRIPLES, NULL, NULL));
  if (all)
    VEC_EACH(var, &solutions->vars) arena_push(p->arena, &resources, (Atom){.var = *var});

  Pattern *described = build_pattern(counted(p), PATTERN_SELECT, NULL, NULL);
  Var parts[] = {parser_hidden_variable(p), parser_hidden_variable(p), parser_hidden_variable(p)};
  const Pattern *chosen = each_resource(p, solutions, &resources, parts[0]);
  const Pattern *triples = build_triple(
      counted(p), (TriplePattern){{.var = parts[0]}, {.var = parts[1]}, {.var = parts[2]}, NULL});
  p->query->template = triples->triples;
  Source all_sources = {(uint32_t)(((uint64_t)1 << p->query->windows.len) - 1), true};
  const Pattern *everywhere = build_window(counted(p), triples, all_sources);
  described->left = build_pattern(counted(p), PATTERN_JOIN, chosen, everywhere);
  described->distinct = true;
  for (size_t i = 0; i < COUNT_OF(parts); i++) arena_push(p->arena, &described->vars, parts[i]);
  return described;
}

static void parse_query(QueryParser *p) {
  Query *query = p->query;
  parse_prologue(p);
  parse_register(p);
  parse_prologue(p);
  query->form = FORM_CONSTRUCT;
  if (parser_accept(p, "SELECT")) {
    query->form = FORM_SELECT;
    query->root = parse_select(p, true);
  } else if (parser_accept(p, "ASK")) {
    query->form = FORM_ASK;
    query->root = parse_modifiers(p, parse_where(p));
  } else if (parser_accept(p, "CONSTRUCT")) {
    query->root = parse_construct(p);
  } else if (parser_accept(p, "DESCRIBE")) {
    query->describes = true;
    query->root = parse_describe(p);
  } else {
    parser_expected(p, "SELECT, CONSTRUCT, ASK or DESCRIBE");
  }
  if (p->token.kind != TOKEN_END) parser_expected(p, "the end of the query");
}

Query *query_parse(Str text, Str base, Error *err) {
  if (text.len > QUERY_MAX_SIZE) {
    error_set(err, ERROR_LIMIT, "the query is larger than the limit of %zu MiB",
              QUERY_MAX_SIZE / MIB);
    return NULL;
  }
  Query *query = query_new(text, base);
  QueryParser parser = {query, &query->arena, .token.raw = {query->text.ptr, 0}, .err = err};
  const char *invalid = utf8_find_invalid(query->text);
  if (invalid) parser_refuse(&parser, invalid, NOT_UTF8);
  parser_advance(&parser);
  parse_query(&parser);
  settle_future_steps(query);
  for (size_t i = 0; i < query->windows.len && !query->describes; i++)
    if (query->windows.items[i].name.ptr && !(parser.windows_read >> i & 1))
      arena_push(&query->arena, &query->warnings,
                 arena_printf(&query->arena,
                              "no pattern reads the window <%.*s>; put its patterns inside WINDOW",
                              STR_SHORT(query->windows.items[i].name)));
  if (!parser.failed) return query;
  query_free(query);
  return NULL;
}
