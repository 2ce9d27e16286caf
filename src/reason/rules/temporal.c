// Streaming literals. The engine recalls only the past, so the present is joined in here. That way
// a rule may read its own head at earlier time points with no recursion within one.

#include <inttypes.h>

#include "reason/atoms.h"
#include "reason/rules/program.h"

typedef struct {
  Program *p;
  const Literal *literal;
  Vars vars;
  Offsets past;
  Str subject; // the atom and the offsets, whatever its variables are called
} Looking;

static Str describe(Program *p, const Literal *literal, const Vars *vars) {
  Buf text = {0};
  buf_add(&text, literal->atom.predicate->name);
  VEC_EACH(argument, &literal->atom.arguments) {
    buf_add_char(&text, argument == literal->atom.arguments.items ? '(' : ',');
    size_t place = 0;
    while (*argument && !(*argument)->atom.term && vars->items[place++] != (*argument)->atom.var) {
    }
    if (place)
      buf_printf(&text, "X%zu", place);
    else if (*argument)
      atoms_write_term(&text, (*argument)->atom.term);
    else
      buf_add_char(&text, '_');
  }
  buf_add_text(&text, literal->atom.arguments.len ? ") in {" : " in {");
  VEC_EACH(interval, &literal->look->offsets)
    buf_printf(&text, "%" PRId64 "..%" PRId64 ",", interval->first, interval->last);
  text.ptr[text.len - 1] = '}';
  Str description = arena_str(p->arena, buf_str(&text));
  buf_free(&text);
  return description;
}

static Str name_of(const Looking *l, const char *what, RecallKind kind, int64_t least) {
  static const char *const kinds[] = {"at least", "always", "count"};
  return arena_printf(l->p->arena, "%.*s %s %.0" PRId64 "%s", STR_ARG(l->subject), kinds[kind],
                      kind == RECALL_AT_LEAST ? least : 0, what);
}

static size_t define_helper(Program *p, Str name, Vars columns, Formulation body) {
  size_t definition = define(p, name, columns, body);
  map_put(&p->helpers, p->arena, name, arena_copy(p->arena, &definition, sizeof definition));
  return definition;
}

static size_t define_recall(Program *p, Str name, Vars columns, const Pattern *rows,
                            Recall recall) {
  const size_t *known = map_get(&p->helpers, name);
  if (known) return *known;
  size_t definition = define_helper(p, name, columns, (Formulation){rows});
  p->query->definitions.items[definition].recall = arena_copy(p->arena, &recall, sizeof recall);
  return definition;
}

static const Pattern *match_past(const Looking *l, RecallKind kind, int64_t least, Vars columns,
                                 Dependencies *reads) {
  const RuleAtom *atom = &l->literal->atom;
  const Pattern *rows =
      match_atom(l->p, atom, (Dependency){atom->predicate->remembered}, &(Dependencies){0});
  size_t definition = define_recall(l->p, name_of(l, " before now", kind, least), l->vars, rows,
                                    (Recall){kind, least, l->past});
  return refer(l->p, columns, (Dependency){definition}, reads);
}

// One solution while there has been a time point at one of the past offsets.
static const Pattern *match_any_past(const Looking *l, Dependencies *reads) {
  Recall recall = {RECALL_AT_LEAST, 1};
  int64_t nearest = l->past.items[0].first;
  arena_push(l->p->arena, &recall.offsets, (Interval){nearest, nearest});
  size_t definition =
      define_recall(l->p, arena_printf(l->p->arena, "true in {%" PRId64 "}", nearest), (Vars){0},
                    build_pattern(l->p->query, PATTERN_TRIPLES, NULL, NULL), recall);
  return refer(l->p, (Vars){0}, (Dependency){definition}, reads);
}

static const Pattern *count_both(const Looking *l, const Pattern *present, Var count,
                                 Dependencies *reads) {
  Query *query = l->p->query;
  Var part = build_hidden_variable(query);
  const Expr *one = build_constant(query, build_integer(query, 1));
  const Pattern *parts[2] = {
      build_bind(query, build_select(query, present, l->vars, true), part, one)};
  if (l->past.len) parts[1] = match_past(l, RECALL_COUNT, 0, vars_with(l->p, l->vars, part), reads);
  Pattern *group =
      build_pattern(query, PATTERN_GROUP, build_union(query, parts, 1 + (l->past.len > 0)), NULL);
  group->vars = l->vars;
  arena_push(
      l->p->arena, &group->aggregates,
      (Aggregate){AGGREGATE_SUM, STR("SUM"), .argument = build_var(query, part), .result = count});
  return build_filter(query, group, build_call(query, ">=", build_var(query, count), one));
}

// The rows that qualify when the present is among the offsets.
static const Pattern *with_present(const Looking *l, RecallKind kind, int64_t least, Vars columns,
                                   Dependencies *reads) {
  Query *query = l->p->query;
  const RuleAtom *atom = &l->literal->atom;
  Dependency now = {atom->predicate->now, kind == RECALL_COUNT ? "a count" : NULL,
                    l->literal->where};
  const Pattern *present = build_select(query, match_atom(l->p, atom, now, reads), l->vars, false);
  if (kind == RECALL_COUNT) return count_both(l, present, vec_last(&columns), reads);
  if (!l->past.len) return least > 1 ? build_union(query, NULL, 0) : present;
  const Pattern *ways[] = {match_past(l, kind, least, columns, reads), present};
  if (kind == RECALL_ALWAYS) {
    ways[0] = build_join(query, present, ways[0]);
    ways[1] = build_without(query, present, match_any_past(l, reads));
  } else if (least > 1) {
    ways[1] = build_join(query, present, match_past(l, kind, least - 1, columns, reads));
  }
  return build_union(query, ways, COUNT_OF(ways));
}

static const Pattern *match_offsets(const Looking *l, RecallKind kind, int64_t least, Vars columns,
                                    const char *through, Dependencies *reads) {
  if (l->literal->look->offsets.items[0].first) return match_past(l, kind, least, columns, reads);
  Str name = name_of(l, "", kind, least);
  const size_t *known = map_get(&l->p->helpers, name);
  Formulation body = {0};
  if (!known) body.pattern = with_present(l, kind, least, columns, &body.reads);
  size_t definition = known ? *known : define_helper(l->p, name, columns, body);
  return refer(l->p, columns, (Dependency){definition, through, l->literal->where}, reads);
}

const Pattern *match_look(Program *p, const Literal *literal, const char *through,
                          Dependencies *reads, const Expr **condition) {
  const Look *look = literal->look;
  Looking l = {p, literal, atom_variables(p, &literal->atom)};
  l.subject = describe(p, literal, &l.vars);
  VEC_EACH(interval, &look->offsets)
    if (interval->last)
      arena_push(p->arena, &l.past, (Interval){MAX(interval->first, 1), interval->last});

  const Term *constant = look->number ? look->number->atom.term : NULL;
  int64_t least = 0;
  if (!look->number ||
      (look->kind == RECALL_AT_LEAST && constant && str_to_count(constant->text, &least)))
    return match_offsets(&l, look->kind, least + look->exceeds, l.vars, through, reads);

  bool gives_count =
      look->kind == RECALL_COUNT && !constant && !vars_have(&l.vars, look->number->atom.var);
  Var count = gives_count ? look->number->atom.var : build_hidden_variable(p->query);
  const char *relation = look->kind == RECALL_COUNT ? "=" : look->exceeds ? ">" : ">=";
  if (!gives_count)
    *condition = term_comparison(p, relation, build_var(p->query, count), look->number);
  return match_offsets(&l, RECALL_COUNT, 0, vars_with(p, l.vars, count), through, reads);
}
