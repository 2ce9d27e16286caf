// The least and greatest of a multiset of terms. Changes are only noted, and gone through when an
// extreme has left, which in noisy data is seldom. Where it proves often, as in a steady rise, the
// terms move to a tree for good. All zeros is empty.
#pragma once

#include "engine/table.h"
#include "engine/tree.h"

typedef struct {
  uint64_t key; // see dictionary_sort_key
  TermId term;
  int32_t weight;
} Change;

typedef struct {
  Change best[2]; // the least and the greatest; unknown if either has no weight
  Change *changes;
  uint32_t count, room;
  int32_t debt; // the work of going through them, less what changes have paid for
  bool is_sorted;
  Tree tree;
} Extremes;

// What the multisets of one operator share.
typedef struct {
  Forest *forest; // of TermId
  Table places;   // scratch: a term's place among the changes
} ExtremesShop;

void extremes_add(ExtremesShop *shop, Extremes *extremes, TermId term, Weight weight);
// For one that is not empty, and has no negative weight.
TermId extremes_get(ExtremesShop *shop, Extremes *extremes, bool greatest);
// Both leave the tree to the caller.
void extremes_mark(const Extremes *extremes, Dictionary *dictionary);
void extremes_free(Extremes *extremes, Meter *meter);
