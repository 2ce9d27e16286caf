#pragma once
// Where a query's outputs come from, worked out from its algebra with no data read.

#include "query/query.h"

typedef struct {
  Str stream;      // absent for the static graphs; for SERVICE, its endpoint
  Str predicate;   // absent where any predicate may match
  uint32_t number; // tells it from the query's others
  bool is_general; // every output depends on it in some way
} Origin;

typedef VEC(Origin) Origins;

typedef struct {
  Str name; // a variable, a constructed property, or a rule's predicate and argument
  bool is_variable;
  Str property; // that carries it in the output stream, perhaps as "#name"; absent if none does
  Origins computed;
  Origins filters; // what only decides whether it is there
} Derivation;

typedef VEC(Derivation) Derivations;

Derivations lineage_of(const Query *query, Arena *arena);
