#pragma once
// What follows from one triple under an ontology. RDFS and OWL 2 QL infer from a single triple at a
// time, so this table is all that matching needs.

#include "base/vec.h"
#include "rdf/term.h"

// For a triple (s p o): (s property o), or if there is a `class`, (s a class).
typedef struct {
  const Term *property, *class;
  bool inverse; // o and s change places
  bool hidden;  // the class has no name, so no variable may match it
} Consequence;

typedef VEC(Consequence) Consequences;

// Terms, each with its consequences. The list lives in an arena.
typedef struct {
  TermSet terms;
  VEC(Consequences) lists;
} Premises;

typedef struct {
  Premises properties; // by a triple's predicate
  Premises classes;    // by the object of an rdf:type triple
} Entailments;

// Empty ones, which last as long as the arena.
Entailments *entailments_new(Arena *arena);
void premises_add(Premises *premises, Arena *arena, const Term *term, Consequence consequence);

// NULL if nothing follows from the term.
static inline const Consequences *premises_find(const Premises *premises, const Term *term) {
  size_t found = premises->lists.len ? term_set_find(&premises->terms, term) : TERM_ABSENT;
  return found == TERM_ABSENT ? NULL : &premises->lists.items[found];
}
