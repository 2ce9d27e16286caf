// Named relations, what they read, and the order in which they can be worked out.

#include "reason/rules/program.h"

size_t define(Program *p, Str name, Vars columns, Formulation body) {
  arena_push(p->arena, &p->query->definitions, (Definition){name, columns, body.pattern});
  arena_push(p->arena, &p->reads, body.reads);
  return p->reads.len - 1;
}

const Pattern *refer(Program *p, Vars columns, Dependency dependency, Dependencies *reads) {
  Pattern *reference = build_pattern(p->query, PATTERN_RELATION, NULL, NULL);
  reference->definition = dependency.definition;
  reference->vars = columns;
  arena_push(p->arena, reads, dependency);
  return reference;
}

Vars vars_with(Program *p, Vars vars, Var more) {
  vars.cap = vars.len; // so that it is copied
  arena_push(p->arena, &vars, more);
  return vars;
}

Vars atom_variables(Program *p, const RuleAtom *atom) {
  Vars vars = {0};
  VEC_EACH(argument, &atom->arguments)
    if (*argument) expr_add_mentioned(*argument, &vars, p->arena);
  return vars;
}

const Pattern *match_atom(Program *p, const RuleAtom *atom, Dependency dependency,
                          Dependencies *reads) {
  Query *query = p->query;
  Vars columns = {0};
  const Expr *condition = NULL;
  VEC_EACH(entry, &atom->arguments) {
    const Expr *argument = *entry;
    bool is_new = argument && !argument->atom.term && !vars_have(&columns, argument->atom.var);
    Var column = is_new ? argument->atom.var : build_hidden_variable(query);
    arena_push(p->arena, &columns, column);
    if (is_new || !argument) continue;
    const Expr *same = build_call(query, "sameTerm", build_var(query, column), argument);
    condition = condition ? build_call(query, "&&", condition, same) : same;
  }
  const Pattern *rows = refer(p, columns, dependency, reads);
  return condition ? build_filter(query, rows, condition) : rows;
}

// Tarjan's search for strongly connected components, which it finds in the order wanted.
typedef struct {
  Program *p;
  size_t *reached, *lowest, *stratum; // by definition; the last is 1 + its number
  VEC(size_t) open;
  size_t visits;
} Search;

static void visit(Search *search, size_t definition) {
  Program *p = search->p;
  size_t *lowest = &search->lowest[definition];
  search->reached[definition] = *lowest = ++search->visits;
  arena_push(p->arena, &search->open, definition);
  VEC_EACH(read, &p->reads.items[definition]) {
    if (!search->reached[read->definition]) visit(search, read->definition);
    if (!search->stratum[read->definition])
      *lowest = MIN(*lowest, search->lowest[read->definition]);
  }
  if (*lowest != search->reached[definition]) return;
  Stratum stratum = {0};
  while (!search->stratum[definition]) {
    size_t member = vec_pop(&search->open);
    search->stratum[member] = p->query->strata.len + 1;
    arena_push(p->arena, &stratum.members, member);
  }
  arena_push(p->arena, &p->query->strata, stratum);
}

void stratify(Program *p) {
  size_t count = p->reads.len;
  Search search = {p, ARENA_ARRAY(p->arena, size_t, count), ARENA_ARRAY(p->arena, size_t, count),
                   ARENA_ARRAY(p->arena, size_t, count)};
  for (size_t i = 0; i < count; i++)
    if (!search.reached[i]) visit(&search, i);
  for (size_t i = 0; i < count; i++) {
    VEC_EACH(read, &p->reads.items[i]) {
      if (search.stratum[read->definition] != search.stratum[i]) continue;
      p->query->strata.items[search.stratum[i] - 1].is_recursive = true;
      if (read->through)
        scan_refuse(
            &p->s, read->where,
            "the program is not stratified: %.*s depends on this rule's head, which depends "
            "on it through %s at the same time point",
            STR_SHORT(p->query->definitions.items[read->definition].name), read->through);
    }
  }
}
