#pragma once
// An ontology as inclusions between classes and between properties, shared by this folder.
//
// A property is two roles, one for each direction, and each role has an unnamed class: whatever
// has it. "Every A has a p that is a B" becomes a new role under p, a generator, which every A has
// and which leads to a B.

#include "base/map.h"
#include "query/build.h"

// A class or a role.
typedef struct Notion {
  const Term *term; // a blank node if it has no name
  VEC(struct Notion *) above;
  struct Notion *inverse, *holders; // of a role
  bool is_inverse, is_transitive;
  bool is_asked; // an unnamed class that a rewritten pattern may mention
  size_t visit;
} Notion;

typedef VEC(Notion *) Notions;

// Two classes that share no member, or two roles that share no pair. A role alone is irreflexive.
typedef struct {
  Notion *first, *second;
} Clash;

typedef struct {
  Query *query;
  Arena *arena;
  Map classes_by_name, roles_by_name;
  Notions classes, properties; // the named ones; a property is its forward role
  Notions generators, transitive, reflexive;
  Notions universal; // the classes that every individual is in
  VEC(Clash) clashes;
  Notion *nothing;
  const Term *type;
  Notions reached;
  size_t visits, work, unnamed;
} Ontology;

#define ONTOLOGY_MAX_WORK 20000000
#define WORK_OF_A_WAY (ONTOLOGY_MAX_WORK / 2000) // for a pattern to match

static inline bool notion_is_named(const Notion *notion) { return notion->term->kind == TERM_IRI; }

// model.c. A NULL name makes a new, unnamed one.
Notion *ontology_class(Ontology *o, const Term *name);
Notion *ontology_role(Ontology *o, const Term *name);
void ontology_include(Ontology *o, Notion *below, Notion *above);
// Lists in `reached` the notion and all that include it.
void ontology_climb(Ontology *o, Notion *from);

static inline bool ontology_reached(const Ontology *o, const Notion *notion) {
  return notion->visit == o->visits;
}

bool ontology_entails(Ontology *o, Notion *below, const Notion *above);

// axioms.c
void ontology_read(Ontology *o, const Graph *graph);
// reflexive.c
// Once the axioms have been read.
void reflexive_prepare(Ontology *o);
// The role may be NULL.
bool is_reflexive(Ontology *o, const Notion *role);
// Adds the matches of a triple that reflexive properties give.
void reflexive_add_ways(Ontology *o, const TriplePattern *triple, Patterns *ways);
// rewrite.c
void ontology_rewrite(Ontology *o);
// The triples as a pattern that also has what transitivity, reflexivity and disjointness give.
const Pattern *rewrite_triples(Ontology *o, const TriplePatterns *triples);
// witnesses.c
// The matches in which some blank nodes stand for individuals that are only known to exist, or NULL
// if there can be none.
const Pattern *match_witnesses(Ontology *o, const TriplePatterns *triples);
