// Reads the axioms of RDFS and OWL from their RDF form, and names those that it cannot use.

#include "base/buf.h"
#include "rdf/index.h"
#include "reason/ontology/model.h"

#define MAX_DEPTH 32

typedef struct {
  Ontology *o;
  Index index;
  size_t depth;
} Reading;

static bool is_listed(const Term *term, Str namespace, const char *names) {
  return term->kind == TERM_IRI && str_starts(term->text, namespace) &&
         nearest_among(&(Nearest){str_from(term->text, namespace.len)}, names);
}

// NULL for the properties that axioms are made of, whose meaning cannot be changed.
static Notion *read_role(Reading *r, const Term *node) {
  const Term *inverted =
      node->kind == TERM_BLANK ? index_object(&r->index, node, STR(OWL "inverseOf")) : NULL;
  const Term *name = inverted ? inverted : node;
  if (name->kind != TERM_IRI || term_eq(name, r->o->type) ||
      is_listed(name, STR(RDFS), "subClassOf subPropertyOf domain range"))
    return NULL;
  Notion *role = ontology_role(r->o, name);
  return inverted ? role->inverse : role;
}

// The role of a restriction that asks for some value, and the class of that value if it has one.
static Notion *read_existential(Reading *r, const Term *node, const Term **filler) {
  const Term *property = index_object(&r->index, node, STR(OWL "onProperty"));
  *filler = index_object(&r->index, node, STR(OWL "someValuesFrom"));
  if (!property || !*filler) return NULL;
  if (term_is_iri(*filler, STR(OWL "Thing")) || term_is_iri(*filler, STR(RDFS "Literal")))
    *filler = NULL;
  return read_role(r, property);
}

static bool read_members(Reading *r, const Term *node, Str predicate, Terms *members) {
  const Term *list = index_object(&r->index, node, predicate);
  return list && r->depth < MAX_DEPTH && r->o->work++ < ONTOLOGY_MAX_WORK &&
         index_list(&r->index, list, members, r->o->arena);
}

// A class that whatever is in the expression belongs to, or NULL if that cannot be told from one
// triple.
static Notion *read_subclass(Reading *r, const Term *node) {
  if (node->kind != TERM_BLANK)
    return term_is_literal(node) || term_is_iri(node, STR(OWL "Thing"))
               ? NULL
               : ontology_class(r->o, node);
  const Term *filler = NULL;
  Notion *role = read_existential(r, node, &filler);
  if (role) return filler ? NULL : role->holders;
  Terms members = {0};
  if (!read_members(r, node, STR(OWL "unionOf"), &members)) return NULL;
  Notion *any = ontology_class(r->o, NULL);
  r->depth++;
  for (size_t i = 0; any && i < members.len; i++) {
    Notion *member = read_subclass(r, members.items[i]);
    if (member) ontology_include(r->o, member, any);
    if (!member) any = NULL;
  }
  r->depth--;
  return any;
}

static bool add_clash(Reading *r, Notion *first, Notion *second) {
  if (!first || !second) return false;
  first->is_asked = second->is_asked = true;
  arena_push(r->o->arena, &r->o->clashes, (Clash){first, second});
  return true;
}

// Puts `below` under as much of the expression as it can. False if that is not all of it.
static bool read_superclass(Reading *r, Notion *below, const Term *node) {
  Ontology *o = r->o;
  if (!below || term_is_literal(node)) return false;
  if (node->kind == TERM_IRI) {
    ontology_include(o, below, ontology_class(o, node));
    return true;
  }
  const Term *excluded = index_object(&r->index, node, STR(OWL "complementOf"));
  if (excluded) return add_clash(r, below, read_subclass(r, excluded));
  const Term *filler = NULL;
  Notion *role = r->depth < MAX_DEPTH ? read_existential(r, node, &filler) : NULL;
  Terms parts = {0};
  if (role) {
    Notion *generator = ontology_role(o, NULL);
    generator->holders->is_asked = true;
    arena_push(o->arena, &o->generators, generator);
    ontology_include(o, generator, role);
    ontology_include(o, below, generator->holders);
    below = generator->inverse->holders;
    if (filler) arena_push(o->arena, &parts, filler);
  } else if (!read_members(r, node, STR(OWL "intersectionOf"), &parts)) {
    return false;
  }
  bool whole = true;
  r->depth++;
  VEC_EACH(part, &parts) whole &= read_superclass(r, below, *part);
  r->depth--;
  return whole;
}

static bool include_role(Reading *r, Notion *role, Notion *other, bool both_ways) {
  if (!role || !other) return false;
  ontology_include(r->o, role, other);
  if (both_ways) ontology_include(r->o, other, role);
  return true;
}

static bool read_all_disjoint(Reading *r, const Term *node,
                              Notion *(*read)(Reading *, const Term *)) {
  Terms members = {0};
  bool whole = read_members(r, node, STR(OWL "members"), &members);
  for (size_t i = 0; i < members.len; i++)
    for (size_t j = 0; j < i && (r->o->work += 16) < ONTOLOGY_MAX_WORK; j++)
      whole &= add_clash(r, read(r, members.items[i]), read(r, members.items[j]));
  return whole;
}

static bool read_characteristic(Reading *r, Notion *role, const Term *kind) {
  Ontology *o = r->o;
  if (!role) return false;
  if (term_is_iri(kind, STR(OWL "SymmetricProperty")))
    return include_role(r, role, role->inverse, false);
  if (term_is_iri(kind, STR(OWL "AsymmetricProperty"))) return add_clash(r, role, role->inverse);
  if (term_is_iri(kind, STR(OWL "IrreflexiveProperty"))) {
    arena_push(o->arena, &o->clashes, (Clash){role, NULL});
    return true;
  }
  if (term_is_iri(kind, STR(OWL "ReflexiveProperty"))) {
    arena_push(o->arena, &o->reflexive, role);
    return true;
  }
  if (!term_is_iri(kind, STR(OWL "TransitiveProperty"))) return false;
  if (!role->is_transitive) arena_push(o->arena, &o->transitive, role);
  role->is_transitive = role->inverse->is_transitive = true;
  return true;
}

static bool read_typing(Reading *r, const Term *node, const Term *kind) {
  bool is_named = node->kind == TERM_IRI;
  if (kind->kind != TERM_IRI) return false;
  if (term_is_iri(kind, STR(OWL "Class")) || term_is_iri(kind, STR(RDFS "Class"))) {
    if (is_named) ontology_class(r->o, node);
  } else if (term_is_iri(kind, STR(RDF "Property")) ||
             is_listed(kind, STR(OWL), "ObjectProperty DatatypeProperty AnnotationProperty")) {
    read_role(r, node);
  } else if (!str_starts(kind->text, STR(OWL))) {
    ontology_class(r->o, kind);
  } else if (term_is_iri(kind, STR(OWL "AllDisjointClasses"))) {
    return read_all_disjoint(r, node, read_subclass);
  } else if (term_is_iri(kind, STR(OWL "AllDisjointProperties"))) {
    return read_all_disjoint(r, node, read_role);
  } else if (!is_listed(kind, STR(OWL),
                        "Thing Nothing NamedIndividual Ontology OntologyProperty Restriction Axiom "
                        "Annotation AllDifferent DeprecatedClass DeprecatedProperty DataRange")) {
    return read_characteristic(r, read_role(r, node), kind);
  }
  return true;
}

static bool read_class_axiom(Reading *r, const Triple *t) {
  if (term_is_iri(t->predicate, STR(OWL "disjointWith")))
    return add_clash(r, read_subclass(r, t->subject), read_subclass(r, t->object));
  bool whole = read_superclass(r, read_subclass(r, t->subject), t->object);
  if (term_is_iri(t->predicate, STR(OWL "equivalentClass")))
    whole &= read_superclass(r, read_subclass(r, t->object), t->subject);
  return whole;
}

static bool read_property_axiom(Reading *r, const Triple *t) {
  Str name = t->predicate->text;
  Notion *role = read_role(r, t->subject);
  if (!role) return false;
  if (str_is(name, RDFS "domain")) return read_superclass(r, role->holders, t->object);
  if (str_is(name, RDFS "range")) return read_superclass(r, role->inverse->holders, t->object);
  Notion *other = read_role(r, t->object);
  if (str_is(name, OWL "propertyDisjointWith")) return add_clash(r, role, other);
  return include_role(r, str_is(name, OWL "inverseOf") ? role->inverse : role, other,
                      !str_is(name, RDFS "subPropertyOf"));
}

// False if the triple states something that is not wholly used.
static bool read_axiom(Reading *r, const Triple *t) {
  const Term *predicate = t->predicate;
  if (term_eq(predicate, r->o->type)) return read_typing(r, t->subject, t->object);
  if (is_listed(predicate, STR(RDFS), "subClassOf") ||
      is_listed(predicate, STR(OWL), "equivalentClass disjointWith"))
    return read_class_axiom(r, t);
  bool is_expression = t->subject->kind == TERM_BLANK; // which is read where an axiom uses it
  if (is_listed(predicate, STR(RDFS), "subPropertyOf domain range") ||
      is_listed(predicate, STR(OWL), "equivalentProperty propertyDisjointWith") ||
      (!is_expression && is_listed(predicate, STR(OWL), "inverseOf")))
    return read_property_axiom(r, t);
  if (is_listed(predicate, STR(OWL), "sameAs imports hasKey propertyChainAxiom")) return false;
  if (str_starts(predicate->text, STR(RDFS)))
    return is_listed(predicate, STR(RDFS), "label comment seeAlso isDefinedBy member");
  return is_expression || !str_starts(predicate->text, STR(OWL)) ||
         is_listed(predicate, STR(OWL),
                   "differentFrom versionInfo versionIRI priorVersion backwardCompatibleWith "
                   "incompatibleWith deprecated");
}

static void describe(Reading *r, Buf *out, const Term *term, bool opens) {
  static const char *const prefixes[][2] = {{OWL, "owl"}, {RDFS, "rdfs"}, {RDF, "rdf"}};
  if (term->kind == TERM_BLANK) {
    buf_add_text(out, "[ ");
    size_t shown = 0;
    INDEX_EACH(triple, &r->index, term, NULL, false) {
      if (term_eq(triple->predicate, r->o->type) || !opens || shown++ > 2) continue;
      describe(r, out, triple->predicate, false);
      describe(r, out, triple->object, false);
    }
    buf_add_text(out, opens ? "] " : "... ] ");
    return;
  }
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    if (!str_starts(term->text, str_of(prefixes[i][0]))) continue;
    buf_printf(out, "%s:%.*s ", prefixes[i][1],
               STR_SHORT(str_from(term->text, strlen(prefixes[i][0]))));
    return;
  }
  buf_printf(out, term->kind == TERM_IRI ? "<%.*s> " : "%.*s ", STR_SHORT(term->text));
}

void ontology_read(Ontology *o, const Graph *graph) {
  Reading r = {o, {.triples = graph->triples.items, .count = graph->triples.len}};
  Buf text = {0};
  VEC_EACH(triple, &graph->triples) {
    if (read_axiom(&r, triple)) continue;
    text.len = 0;
    buf_add_text(
        &text,
        "this axiom is outside what is supported, so not all that follows from it is inferred: ");
    describe(&r, &text, triple->subject, true);
    describe(&r, &text, triple->predicate, false);
    describe(&r, &text, triple->object, true);
    arena_push(o->arena, &o->query->warnings, arena_str(o->arena, str_trim(buf_str(&text))));
  }
  buf_free(&text);
  index_free(&r.index);
}
