// Finds triples by subject or object. A few are just scanned, so it costs nothing for an element.
#pragma once

#include "rdf/term.h"

typedef struct {
  TermSet terms;
  VEC(uint32_t) first; // by term: 1 + a triple's number
  uint32_t *next;      // by triple
} IndexSide;

// Start from {.triples = T, .count = N}. It borrows them.
typedef struct {
  const Triple *triples;
  size_t count;
  IndexSide sides[2]; // by subject and by object, made when first wanted
} Index;

typedef VEC(const Term *) Terms;

void index_free(Index *index);
// The next triple after `previous` (NULL for the first) that has the node as subject or, if
// `inverse`, as object. `predicate` may be NULL for any.
const Triple *index_next(Index *index, const Term *node, const Term *predicate, bool inverse,
                         const Triple *previous);

#define INDEX_EACH(triple, index, node, predicate, inverse)                                        \
  for (const Triple *triple = NULL; (triple = index_next(index, node, predicate, inverse, triple));)

// May be true in vain for a large graph.
bool index_has_predicate(const Index *index, const Term *predicate);

// For reading documents, such as mappings, shapes and ontologies.
const Term *index_object(Index *index, const Term *subject, Str predicate);
Terms index_objects(Index *index, const Term *subject, Str predicate, Arena *arena);
// False unless `head` starts a well-formed RDF list.
MUST_USE bool index_list(Index *index, const Term *head, Terms *members, Arena *arena);
