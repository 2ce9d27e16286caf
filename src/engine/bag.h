// A multiset of rows that can also be looked up by some of their columns.
#pragma once

#include "engine/table.h"

typedef struct {
  Weight weight;
  Weight note; // for the owner
  Slot previous, next, bucket;
} BagEntry;

typedef struct {
  Table rows;    // of BagEntry
  Table buckets; // of the first Slot with each key
  const uint32_t *key_columns;
  TermId *key;
} Bag;

// Borrows `key_columns`. Its tables are cleared and freed by the operator that owns them.
Bag bag_make(size_t width, const uint32_t *key_columns, size_t key_width, Arena *arena,
             Meter *meter);

// Returns the row's slot, or 0 if its weight has become zero.
Slot bag_add(Bag *bag, const TermId *row, Weight weight);

static inline BagEntry *bag_entry(const Bag *bag, Slot slot) {
  return table_payload(&bag->rows, slot);
}
static inline const TermId *bag_row(const Bag *bag, Slot slot) {
  return table_key(&bag->rows, slot);
}

// The first row with this key, or 0. The others follow by `next`.
static inline Slot bag_first(const Bag *bag, const TermId *key) {
  Slot bucket = table_find(&bag->buckets, key);
  return bucket ? *(Slot *)table_payload(&bag->buckets, bucket) : 0;
}
