// Where a query's outputs come from, worked out from its algebra with no data read.
#pragma once

#include "query/query.h"

typedef struct {
  Str stream;    // absent for the static graphs; for SERVICE, its endpoint
  Str predicate; // absent where any predicate may match
} Origin;

typedef VEC(Origin) Origins;

// For each of the query's variables, the inputs from which its value in the result is computed.
// What only filters it is not among them.
Origins *lineage_of(const Query *query, Arena *arena);
