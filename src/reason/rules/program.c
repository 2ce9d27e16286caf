// A whole program: each predicate is a definition, and the result is the union of those shown.

#include "reason/rules/program.h"

#include "reason/atoms.h"

static Vars columns_of(Program *p, size_t arity) { return (Vars){p->columns, arity, arity}; }

static bool is_clock(const Predicate *predicate) { return predicate->name.ptr[0] == '@'; }

static const Pattern *match_log(Program *p, const Predicate *predicate) {
  Query *query = p->query;
  Pattern *triples = build_pattern(query, PATTERN_TRIPLES, NULL, NULL);
  Atom node = {.var = build_hidden_variable(query)};
  for (size_t i = 0; i < MAX(predicate->arity, 1); i++)
    arena_push(p->arena, &triples->triples,
               (TriplePattern){node,
                               {atoms_property(p->arena, predicate->name, predicate->arity, i)},
                               {.var = p->columns[i]}});
  return build_window(query, triples, (Source){.windows = 1});
}

// The ways in which a definition's rows come about.
typedef struct {
  Patterns patterns;
  Dependencies reads;
} Ways;

static void add_way(Program *p, Ways *ways, Formulation way) {
  arena_push(p->arena, &ways->patterns, way.pattern);
  VEC_EACH(read, &way.reads) arena_push(p->arena, &ways->reads, *read);
}

static void add_given(Program *p, const Predicate *predicate, Ways *ways) {
  Patterns given = predicate->inputs;
  if (predicate->facts) arena_push(p->arena, &given, predicate->facts);
  if (p->options->from_log && !is_clock(predicate))
    arena_push(p->arena, &given, match_log(p, predicate));
  VEC_EACH(pattern, &given)
    add_way(
        p, ways,
        (Formulation){build_select(p->query, *pattern, columns_of(p, predicate->arity), false)});
}

static void define_predicates(Program *p) {
  VEC_EACH(entry, &p->predicates) {
    Predicate *predicate = *entry;
    Vars columns = columns_of(p, predicate->arity);
    predicate->now = predicate->remembered = define(p, predicate->label, columns, (Formulation){0});
    if (predicate->has_temp)
      predicate->remembered = define(p, predicate->label, columns, (Formulation){0});
  }
  size_t count = p->reads.len;
  Ways *ways = ARENA_ARRAY(p->arena, Ways, count);
  VEC_EACH(entry, &p->predicates) {
    const Predicate *predicate = *entry;
    add_given(p, predicate, &ways[predicate->remembered]);
    if (!predicate->has_temp) continue;
    Ways *now = &ways[predicate->now];
    const Pattern *lasting =
        refer(p, columns_of(p, predicate->arity), (Dependency){predicate->remembered}, &now->reads);
    arena_push(p->arena, &now->patterns, lasting);
  }
  VEC_EACH(rule, &p->rules) {
    const Predicate *head = rule->head.predicate;
    if (p->arena->size > 256 * MIB) scan_refuse(&p->s, rule->where, "the program is too large");
    if (p->s.failed) return;
    add_way(p, &ways[rule->is_temp ? head->now : head->remembered], compile_rule(p, rule));
  }
  for (size_t i = 0; i < count; i++) {
    p->query->definitions.items[i].body =
        build_union(p->query, ways[i].patterns.items, ways[i].patterns.len);
    p->reads.items[i] = ways[i].reads;
  }
}

static void define_result(Program *p) {
  Query *query = p->query;
  Var place = build_hidden_variable(query);
  Patterns parts = {0};
  size_t widest = 0;
  VEC_EACH(entry, &p->predicates) {
    const Predicate *predicate = *entry;
    if (p->has_show ? !predicate->is_shown : is_clock(predicate)) continue;
    const Pattern *atoms =
        refer(p, columns_of(p, predicate->arity), (Dependency){predicate->now}, &(Dependencies){0});
    const Expr *number = build_constant(query, build_integer(query, (int64_t)query->shown.len));
    arena_push(p->arena, &parts, build_bind(query, atoms, place, number));
    arena_push(p->arena, &query->shown,
               (Shown){predicate->name, predicate->arity, predicate->template, predicate->now});
    widest = MAX(widest, predicate->arity);
  }
  Vars vars = vars_with(p, (Vars){0}, place);
  for (size_t i = 0; i < widest; i++) arena_push(p->arena, &vars, p->columns[i]);
  query->root = build_select(query, build_union(query, parts.items, parts.len), vars, false);
}

// A predicate that nothing makes true is most likely misspelt. A log may hold any.
static void warn_of_undefined(Program *p) {
  VEC_EACH(entry, &p->predicates) {
    if (!(*entry)->is_defined && p->options->from_log)
      arena_push(p->arena, &p->query->awaited, (Shown){(*entry)->name, (*entry)->arity});
    if ((*entry)->is_defined || p->options->from_log) continue;
    Nearest nearest = {.wanted = (*entry)->label};
    for (size_t i = 0; p->query->warnings.len < 100 && i < p->predicates.len; i++)
      if (p->predicates.items[i]->is_defined)
        nearest_offer(&nearest, p->predicates.items[i]->label);
    Error warning;
    error_set(&warning, ERROR_INVALID, "%.*s has no fact, rule or #input, so it never holds",
              STR_SHORT((*entry)->label));
    error_suggest(&warning, &nearest);
    arena_push(p->arena, &p->query->warnings, arena_str(p->arena, str_of(warning.message)));
  }
}

static void compile(Program *p) {
  Query *query = p->query;
  if (p->options->from_log) arena_push(p->arena, &query->streams, (Reference){STR("log")});
  for (size_t i = 0; i < query->streams.len; i++)
    arena_push(
        p->arena, &query->windows,
        (WindowSpec){.input = i, .unit = WINDOW_TIME, .range = query->unit, .step = query->unit});
  resolve_externals(p);
  define_predicates(p);
  if (p->s.failed) return;
  define_result(p);
  stratify(p);
  warn_of_undefined(p);
}

Query *rules_parse(Str text, const RulesOptions *options, Error *err) {
  if (text.len > RULES_MAX_SIZE) {
    error_set(err, ERROR_LIMIT, "the program is larger than the limit of %zu MiB",
              RULES_MAX_SIZE / MIB);
    return NULL;
  }
  Query *query = query_new(text, options->base);
  query->form = FORM_CONSTRUCT;
  query->unit = options->unit ? options->unit : SECOND;
  Program p = {query,
               &query->arena,
               options,
               scanner_make(query->text, &query->arena, err),
               {query, &query->arena, .err = err}};
  p.s.base = query->base;
  p.s.prefixes = &p.sparql.prefixes;
  p.columns = ARENA_ARRAY(p.arena, Var, MAX_ARITY);
  for (size_t i = 0; i < MAX_ARITY; i++) p.columns[i] = build_hidden_variable(query);

  while (!scan_ended(&p.s) && !p.sparql.failed) parse_statement(&p);
  if (!p.s.failed && !p.sparql.failed) compile(&p);
  if (!p.s.failed && !p.sparql.failed) return query;
  query_free(query);
  return NULL;
}
