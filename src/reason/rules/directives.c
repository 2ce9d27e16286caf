// The statements that start with #. Those that meet RDF hand their braces to the query parser.

#include "reason/rules/program.h"

static QueryParser *enter_sparql(Program *p) {
  QueryParser *sparql = &p->sparql;
  sparql->token = (Token){.raw = {p->s.at, 0}};
  sparql->failed |= p->s.failed;
  parser_advance(sparql);
  return sparql;
}

static void leave_sparql(Program *p) {
  p->s.failed |= p->sparql.failed;
  scan_move_to(&p->s, p->sparql.previous_end);
}

static Var parse_parameter(Program *p, const Vars *earlier) {
  Scanner *s = &p->s;
  const char *where = s->at;
  if (scan_peek(s) < 'A' || scan_peek(s) > 'Z') scan_expected(s, "a variable");
  Var var = parser_variable(&p->sparql, scan_word(s));
  if (vars_have(earlier, var) || earlier->len == MAX_ARITY)
    scan_refuse(s, where, "expected up to %d different variables", MAX_ARITY);
  return var;
}

static Vars parse_parameters(Program *p) {
  Vars vars = {0};
  for (bool more = !scan_sees(&p->s, ")") && !scan_sees(&p->s, ";"); more;
       more = scan_accept(&p->s, ",")) {
    Var var = parse_parameter(p, &vars);
    if (!p->s.failed) arena_push(p->arena, &vars, var);
  }
  return vars;
}

static Predicate *parse_signature(Program *p, Vars *parameters) {
  Str name = scan_name(&p->s);
  if (!name.len) scan_expected(&p->s, "a predicate");
  *parameters = (Vars){0};
  if (scan_accept(&p->s, "(")) {
    *parameters = parse_parameters(p);
    scan_expect(&p->s, ")");
  }
  return program_predicate(p, name, parameters->len);
}

static void require_all(Program *p, const char *where, const Vars *wanted, const Vars *there,
                        const char *complaint) {
  VEC_EACH(var, wanted)
    if (!vars_have(there, *var))
      scan_refuse(&p->s, where, "?%.*s %s", STR_SHORT(p->query->variables.items[*var]), complaint);
}

// A stream is read through one window, which holds what is stamped since the time point before.
static Source window_on(Program *p, Reference stream) {
  Query *query = p->query;
  size_t input = 0;
  while (input < query->streams.len && !str_eq(query->streams.items[input].iri, stream.iri))
    input++;
  if (input == QUERY_MAX_WINDOWS)
    scan_refuse(&p->s, stream.where, "a program reads at most %d streams", QUERY_MAX_WINDOWS);
  else if (input == query->streams.len)
    arena_push(p->arena, &query->streams, stream);
  return (Source){1U << input % QUERY_MAX_WINDOWS, false};
}

static void parse_input(Program *p) {
  Scanner *s = &p->s;
  Query *query = p->query;
  const char *where = s->at;
  Vars parameters;
  Predicate *predicate = parse_signature(p, &parameters);
  bool is_streamed = scan_accept(s, "from");
  QueryParser *sparql = enter_sparql(p);
  Reference stream = {.where = s->at};
  if (is_streamed) stream.iri = parse_iri(sparql)->text;
  const Pattern *pattern = parse_group(sparql);
  leave_sparql(p);
  if (query->windows.len) scan_refuse(s, where, "a rule's input has no windows of its own");
  if (s->failed) return;

  Vars bound = {0};
  pattern_add_bound(pattern, &bound, p->arena);
  require_all(p, where, &parameters, &bound, "is not in the pattern");
  predicate->is_defined = true;
  if (is_streamed && p->options->from_log) return;
  pattern = build_window(query, pattern, is_streamed ? window_on(p, stream) : query->source);
  for (size_t i = 0; i < parameters.len; i++) {
    const Expr *value =
        build_call(query, "rule value", build_var(query, parameters.items[i]), NULL);
    pattern = build_bound(query, build_bind(query, pattern, p->columns[i], value), p->columns[i]);
  }
  arena_push(p->arena, &predicate->inputs, pattern);
}

static void parse_output(Program *p) {
  const char *where = p->s.at;
  Vars parameters;
  Predicate *predicate = parse_signature(p, &parameters);
  TriplePatterns template = {0};
  parse_template(enter_sparql(p), &template);
  leave_sparql(p);
  VEC_EACH(triple, &template) {
    Atom *atoms[] = {&triple->subject, &triple->predicate, &triple->object};
    for (size_t i = 0; i < COUNT_OF(atoms); i++) {
      if (atoms[i]->term) continue;
      Var var = atoms[i]->var;
      require_all(p, where, &(Vars){&var, 1, 1}, &parameters, "is not among the arguments");
      for (size_t place = 0; place < parameters.len; place++)
        if (parameters.items[place] == var) atoms[i]->var = p->columns[place];
    }
    arena_push(p->arena, &predicate->template, *triple);
  }
  predicate->is_shown = p->has_show = true;
  if (!predicate->first_use) predicate->first_use = where;
}

static void parse_define(Program *p) {
  Scanner *s = &p->s;
  const char *where = s->at;
  scan_expect(s, "&");
  Str name = scan_word(s);
  scan_expect(s, "(");
  External *external = ARENA_NEW(p->arena, External);
  external->inputs = parse_parameters(p);
  external->has_output = scan_accept(s, ";") && !scan_sees(s, ")");
  if (external->has_output) parse_parameter(p, &external->inputs);
  scan_expect(s, ")");
  scan_expect(s, "=");
  external->expr = (Expr *)parse_expression(enter_sparql(p));
  leave_sparql(p);
  if (s->failed) return;
  Vars mentioned = {0};
  expr_add_mentioned(external->expr, &mentioned, p->arena);
  require_all(p, where, &mentioned, &external->inputs, "is not among the inputs");
  if (map_get(&p->defined_externals, name))
    scan_refuse(s, where, "&%.*s is defined twice", STR_SHORT(name));
  map_put(&p->defined_externals, p->arena, name, external);
}

static void parse_show(Program *p) {
  Scanner *s = &p->s;
  p->has_show = true;
  for (bool more = !scan_sees(s, "."); more; more = scan_accept(s, ",")) {
    const char *where = s->at;
    Str name = scan_name(s);
    int64_t arity = 0;
    if (!name.len || !scan_accept(s, "/") || !str_to_count(scan_word(s), &arity) ||
        arity > MAX_ARITY)
      scan_refuse(s, where, "expected a predicate and its number of arguments, such as alert/2");
    Predicate *predicate = program_predicate(p, name, s->failed ? 0 : (size_t)arity);
    predicate->is_shown = true;
    if (!predicate->first_use) predicate->first_use = where;
  }
}

static void parse_unit(Program *p) {
  Scanner *s = &p->s;
  const char *where = s->at;
  if (scan_word(s).len) scan_name(s);
  Time unit = 0;
  Error problem;
  if (!rules_read_unit(str_between(where, MAX(where, s->previous_end)), &unit, &problem) || !unit)
    scan_refuse(s, where, "expected a duration such as 1 min");
  else if (p->unit_is_used && !p->options->unit && unit != p->query->unit)
    scan_refuse(s, where, "a program has one #unit, which comes before any duration or @now");
  else if (!p->options->unit)
    p->query->unit = unit;
  p->unit_is_used = true;
}

static void parse_prefix_directive(Program *p) {
  parse_prefix(enter_sparql(p));
  leave_sparql(p);
}

void parse_statement(Program *p) {
  static const struct {
    const char *name;
    void (*parse)(Program *p);
  } directives[] = {{"#show", parse_show},     {"#input", parse_input},
                    {"#output", parse_output}, {"#define", parse_define},
                    {"#unit", parse_unit},     {"#prefix", parse_prefix_directive}};
  Scanner *s = &p->s;
  p->parts = 0;
  Scanner labelled = *s; // as in "r15: day :- ..."
  if (scan_word(&labelled).len && !scan_sees(&labelled, ":-") && scan_accept(&labelled, ":"))
    *s = labelled;
  bool is_temp = scan_accept(s, "#temp");
  if (is_temp || !scan_sees(s, "#")) {
    parse_rule(p, is_temp);
    return;
  }
  for (size_t i = 0; i < COUNT_OF(directives); i++) {
    if (!scan_accept(s, directives[i].name)) continue;
    directives[i].parse(p);
    scan_expect(s, ".");
    return;
  }
  scan_refuse(s, s->at,
              "the directives are #show, #temp, #input, #output, #define, #unit and #prefix");
}
