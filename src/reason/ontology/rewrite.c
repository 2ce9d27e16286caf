// What takes more than one triple to infer is put into the query's patterns: transitivity as
// paths, and membership of owl:Nothing as the joins that find a contradiction.

#include "base/map.h"
#include "reason/ontology/model.h"

static const Path *path_of(Ontology *o, PathKind kind, const Path *left, const Path *right) {
  return arena_copy(o->arena, &(Path){kind, .left = left, .right = right}, sizeof(Path));
}

static const Path *link_of(Ontology *o, const Term *iri) {
  return arena_copy(o->arena, &(Path){PATH_LINK, iri}, sizeof(Path));
}

// The path that a property stands for, or NULL if nothing transitive lies under it.
static const Path *path_of_property(Ontology *o, const Term *iri) {
  const Notion *role = map_get(&o->roles_by_name, iri->text);
  const Path *link = link_of(o, iri);
  if (role && role->is_transitive) return path_of(o, PATH_ONE_OR_MORE, link, NULL);
  const Path *any = link;
  for (size_t i = 0; role && i < 2 * o->transitive.len; i++) {
    Notion *below = i % 2 ? o->transitive.items[i / 2]->inverse : o->transitive.items[i / 2];
    if (!ontology_entails(o, below, role)) continue;
    const Path *chain = path_of(o, PATH_ONE_OR_MORE, link_of(o, below->term), NULL);
    any = path_of(o, PATH_ALTERNATIVE, any,
                  below->is_inverse ? path_of(o, PATH_INVERSE, chain, NULL) : chain);
  }
  return any == link ? NULL : path_of(o, PATH_DISTINCT, any, NULL);
}

static const Path *rewrite_path(Ontology *o, const Path *path) {
  if (!path || path->kind == PATH_NEGATED) return path;
  if (path->kind != PATH_LINK)
    return path_of(o, path->kind, rewrite_path(o, path->left), rewrite_path(o, path->right));
  const Path *longer = path_of_property(o, path->iri);
  return longer ? longer : path;
}

static TriplePattern with_paths(Ontology *o, TriplePattern triple) {
  if (triple.path)
    triple.path = rewrite_path(o, triple.path);
  else if (triple.predicate.term)
    triple.path = path_of_property(o, triple.predicate.term);
  return triple;
}

// The triple's matches, and those that it has in other ways.
static const Pattern *any_of(Ontology *o, TriplePattern triple, Patterns ways) {
  Vars vars = {0};
  arena_push(o->arena, &ways, build_triple(o->query, triple));
  pattern_add_bound(vec_last(&ways), &vars, o->arena);
  return build_select(o->query, build_union(o->query, ways.items, ways.len), vars, true);
}

// What transitivity adds to a pattern whose predicate is a variable.
static void add_chains(Ontology *o, const TriplePattern *triple, Patterns *ways) {
  Query *query = o->query;
  for (size_t i = 0; o->transitive.len && i < o->properties.len; i++) {
    const Term *property = o->properties.items[i]->term;
    TriplePattern longer = {triple->subject, .object = triple->object,
                            .path = path_of_property(o, property)};
    if (!longer.path) continue;
    const Pattern *named =
        build_bind(query, NULL, triple->predicate.var, build_constant(query, property));
    arena_push(o->arena, ways, build_join(query, build_triple(query, longer), named));
  }
}

// That `node` is in a class, or has a role towards `other`.
static TriplePattern statement_of(const Ontology *o, const Notion *notion, Atom node, Atom other) {
  if (!notion->inverse) return (TriplePattern){node, {o->type}, {notion->term}, NULL};
  return (TriplePattern){
      notion->is_inverse ? other : node, {notion->term}, notion->is_inverse ? node : other, NULL};
}

static const Pattern *rewrite(Ontology *o, const TriplePatterns *triples, bool finds_clashes);

static void add_contradictions(Ontology *o, Atom node, Patterns *ways) {
  Atom other = {.var = build_hidden_variable(o->query)};
  VEC_EACH(clash, &o->clashes) {
    TriplePattern both[2] = {statement_of(o, clash->first, node, clash->second ? other : node)};
    if (clash->second) both[1] = statement_of(o, clash->second, node, other);
    const Pattern *way = rewrite(o, &(TriplePatterns){both, clash->second ? 2 : 1}, false);
    arena_push(o->arena, ways, way);
  }
}

static const Pattern *rewrite(Ontology *o, const TriplePatterns *triples, bool finds_clashes) {
  Pattern *plain = build_pattern(o->query, PATTERN_TRIPLES, NULL, NULL);
  const Pattern *all = plain;
  VEC_EACH(triple, triples) {
    const Term *predicate = triple->predicate.term;
    const Term *object = triple->object.term;
    Patterns ways = {0};
    if (!triple->path && !predicate)
      add_chains(o, triple, &ways);
    else if (finds_clashes && !triple->path && object && term_eq(predicate, o->type) &&
             term_eq(object, o->nothing->term))
      add_contradictions(o, triple->subject, &ways);
    reflexive_add_ways(o, triple, &ways);
    if (ways.len)
      all = build_join(o->query, all, any_of(o, with_paths(o, *triple), ways));
    else
      arena_push(o->arena, &plain->triples, with_paths(o, *triple));
  }
  return all;
}

const Pattern *rewrite_triples(Ontology *o, const TriplePatterns *triples) {
  return rewrite(o, triples, true);
}

// The blocks of triples in a query, each once though the algebra may share it.
typedef struct {
  Arena *arena;
  Map seen;
  VEC(Pattern *) blocks;
} Survey;

static void survey_pattern(Survey *survey, const Pattern *pattern);

static void survey_expr(Survey *survey, const Expr *expr) {
  if (!expr) return;
  survey_pattern(survey, expr->pattern);
  VEC_EACH(argument, &expr->args) survey_expr(survey, *argument);
}

static void survey_pattern(Survey *survey, const Pattern *pattern) {
  if (!pattern || pattern->kind == PATTERN_SERVICE) return;
  uintptr_t address = (uintptr_t)pattern;
  Str key = {arena_copy(survey->arena, &address, sizeof address), sizeof address};
  if (map_get(&survey->seen, key)) return;
  map_put(&survey->seen, survey->arena, key, survey);
  if (pattern->triples.len) arena_push(survey->arena, &survey->blocks, (Pattern *)pattern);
  survey_pattern(survey, pattern->left);
  survey_pattern(survey, pattern->right);
  survey_expr(survey, pattern->expr);
  VEC_EACH(aggregate, &pattern->aggregates) survey_expr(survey, aggregate->argument);
  VEC_EACH(order, &pattern->order) survey_expr(survey, order->expr);
}

void ontology_rewrite(Ontology *o) {
  Query *query = o->query;
  Survey survey = {o->arena};
  survey_pattern(&survey, query->root);
  VEC_EACH(definition, &query->definitions) survey_pattern(&survey, definition->body);
  VEC_EACH(block, &survey.blocks) {
    const Pattern *ways[] = {rewrite_triples(o, &(*block)->triples),
                             match_witnesses(o, &(*block)->triples)};
    // What must exist adds one solution, and only where the data has none.
    if (ways[1]) ways[1] = build_without(query, ways[1], ways[0]);
    **block = *build_union(query, ways, 1 + (ways[1] != NULL));
  }
}
