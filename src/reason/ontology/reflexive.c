// A reflexive property leads from every individual to itself, and so every individual is in its
// domain and range. That follows from no one triple, so it is put into the query's patterns.

#include "reason/ontology/model.h"

void reflexive_prepare(Ontology *o) {
  if (!o->reflexive.len) return;
  Notion *everything = ontology_class(o, NULL);
  VEC_EACH(role, &o->reflexive) {
    ontology_include(o, everything, (*role)->holders);
    ontology_include(o, everything, (*role)->inverse->holders);
  }
  ontology_climb(o, everything);
  VEC_EACH(class, &o->reached) arena_push(o->arena, &o->universal, *class);
  VEC_EACH(class, &o->classes) ontology_include(o, *class, everything);
  VEC_EACH(generator, &o->generators)
    ontology_include(o, (*generator)->inverse->holders, everything);
}

bool is_reflexive(Ontology *o, const Notion *role) {
  for (size_t i = 0; role && i < o->reflexive.len; i++)
    if (ontology_entails(o, o->reflexive.items[i], role) || ontology_reached(o, role->inverse))
      return true;
  return false;
}

static const Expr *is_iri(Query *query, Var var, Str iri) {
  return build_call(query, "sameTerm", build_var(query, var),
                    build_constant(query, term_new(&query->arena, term_iri(iri))));
}

// That it is not one of the words in which ontologies are written.
static const Expr *is_own_word(Query *query, Var var) {
  static const char *const namespaces[] = {RDF, RDFS, OWL};
  const Expr *text = build_call(query, "STR", build_var(query, var), NULL);
  const Expr *reserved = NULL;
  for (size_t i = 0; i < COUNT_OF(namespaces); i++) {
    const Term *start = term_new(&query->arena, term_literal(str_of(namespaces[i]), STR_NONE));
    const Expr *within = build_call(query, "STRSTARTS", text, build_constant(query, start));
    reserved = reserved ? build_call(query, "||", reserved, within) : within;
  }
  return build_call(query, "!", reserved, NULL);
}

// The individuals are the nodes of triples that are not axioms. NULL for a literal.
static const Pattern *match_individual(Ontology *o, Atom node) {
  Query *query = o->query;
  if (node.term)
    return term_is_literal(node.term) ? NULL : build_pattern(query, PATTERN_TRIPLES, NULL, NULL);
  Atom link = {.var = build_hidden_variable(query)};
  Atom other = {.var = build_hidden_variable(query)};
  const Expr *is_data = is_own_word(query, link.var);
  const Expr *is_class =
      build_call(query, "||", is_own_word(query, other.var),
                 build_call(query, "||", is_iri(query, other.var, STR(OWL "Thing")),
                            is_iri(query, other.var, STR(OWL "NamedIndividual"))));
  const Expr *is_node =
      build_call(query, "!", build_call(query, "isLiteral", build_atom(query, node), NULL), NULL);
  const Pattern *ways[] = {
      build_filter(query, build_triple(query, (TriplePattern){node, link, other}), is_data),
      build_filter(query, build_triple(query, (TriplePattern){other, link, node}),
                   build_call(query, "&&", is_data, is_node)),
      build_filter(query, build_triple(query, (TriplePattern){node, {o->type}, other}), is_class)};
  Vars vars = {0};
  vars_add(&vars, o->arena, node.var);
  return build_select(query, build_union(query, ways, COUNT_OF(ways)), vars, true);
}

// `rest` where the atom is the term; NULL if it is another.
static const Pattern *where_is(Ontology *o, const Pattern *rest, Atom atom, const Term *term) {
  if (!rest || atom.term) return rest && term_eq(atom.term, term) ? rest : NULL;
  return build_join(o->query, rest,
                    build_bind(o->query, NULL, atom.var, build_constant(o->query, term)));
}

static const Pattern *match_loop(Ontology *o, Atom from, Atom to) {
  if (to.term) return where_is(o, match_individual(o, to), from, to.term);
  if (from.term) return match_loop(o, to, from);
  const Pattern *all = match_individual(o, from);
  return from.var == to.var ? all : build_bind(o->query, all, to.var, build_atom(o->query, from));
}

static bool may_be(Atom atom, const Term *term) { return !atom.term || term_eq(atom.term, term); }

static void add_way(Ontology *o, Patterns *ways, const Pattern *way) {
  o->work += WORK_OF_A_WAY;
  if (way) arena_push(o->arena, ways, way);
}

void reflexive_add_ways(Ontology *o, const TriplePattern *triple, Patterns *ways) {
  if (!o->reflexive.len || triple->path) return;
  VEC_EACH(role, &o->properties)
    if (o->work < ONTOLOGY_MAX_WORK && may_be(triple->predicate, (*role)->term) &&
        is_reflexive(o, *role))
      add_way(o, ways,
              where_is(o, match_loop(o, triple->subject, triple->object), triple->predicate,
                       (*role)->term));
  VEC_EACH(class, &o->universal) {
    if (o->work >= ONTOLOGY_MAX_WORK || !may_be(triple->predicate, o->type) ||
        !may_be(triple->object, (*class)->term) ||
        !(triple->object.term || notion_is_named(*class)))
      continue;
    const Pattern *members =
        where_is(o, match_individual(o, triple->subject), triple->object, (*class)->term);
    add_way(o, ways, where_is(o, members, triple->predicate, o->type));
  }
}
