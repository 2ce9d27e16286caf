// Splits a query in two: one that each partition of its streams runs, and one that merges their
// reports. A split holds only while certain terms stay within one partition, which whoever runs it
// must check.
#pragma once

#include "query/query.h"
#include "rdf/element.h"

typedef enum { SPREAD_WHOLE, SPREAD_PER_PARTITION, SPREAD_PARTIAL_AGGREGATES } Spread;

// The subjects, or else the objects, of the triples that have this predicate and object. NULL
// stands for any.
typedef struct {
  const Term *predicate, *object;
  bool is_object;
} Pin;

typedef struct {
  Spread spread;
  const char *why;
  // Unless it runs whole. They borrow from the query, and are not to be freed. The merge has a
  // PATTERN_GIVEN for the parts' rows, and windows that hold only what is stamped at their close.
  const Query *part, *merge;
  VEC(Pin) pins;
  bool pins_names; // of elements
} Split;

// `key` is the predicate by which each of its streams is partitioned. The result lives in `arena`.
Split split_query(const Query *query, const Str *keys, Arena *arena);
const char *spread_name(Spread spread);

typedef VEC(const Term *) Terms;

// Adds the element's terms that no other partition may have in the same window.
void split_find_pinned(const Split *split, const Element *element, Terms *terms);
// Which of `count` partitions an element belongs to.
size_t partition_of(const Element *element, const Term *key, size_t count);
