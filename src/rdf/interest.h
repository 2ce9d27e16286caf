// What of a stream's elements can make a difference to a query, so that the rest need not be made.
#pragma once

#include "rdf/element.h"

#define PREDICATE_BUCKETS 64
static inline size_t predicate_bucket(const Term *predicate) { return predicate->hash >> 58; }

// The query sees each element's timestamp, and the set of statements that have these predicates.
// It cannot tell how many elements make a statement, unless that has a blank node.
typedef struct {
  uint64_t predicates; // a bit for each bucket
  bool names;          // it also sees which element a statement is in
} Interest;

static inline bool interest_covers(const Interest *interest, const Term *predicate) {
  return interest->predicates >> predicate_bucket(predicate) & 1;
}

// Like element_fingerprint, which it is if `interest` is NULL. Elements may also share it if the
// query cannot tell them from repeats. It is the same for an element whole and skimmed.
uint64_t interest_fingerprint(const Interest *interest, const Element *element);
