// A hash table from rows of terms to a fixed-size payload: the state of every operator.
#pragma once

#include "engine/rows.h"

// Names an entry until it is removed. 0 is none.
typedef uint32_t Slot;

typedef struct {
  size_t width, payload_size, stride;
  char *records; // each is a payload, a hash (0 if the record is free), and a key
  Slot end, cap, unused;
  size_t count;
  uint64_t *index; // a hash, then a slot; or 0
  size_t index_size;
  // In place of `index` where a key is one term. Ids are small, and rise as terms arrive, so this
  // is walked nearly in order.
  Slot *by_term;
  size_t term_count;
  Meter *meter;
} Table;

Table table_make(size_t width, size_t payload_size, Meter *meter);
void table_clear(Table *table);
void table_free(Table *table);

// The parts of the functions below that are not in line.
Slot table_find_hashed(const Table *table, const TermId *key);
Slot table_put_hashed(Table *table, const TermId *key);
void table_remove_hashed(Table *table, Slot slot);
void table_make_room_for(Table *table, TermId term);
// Starts to fetch the memory that looking for this key will need.
void table_prefetch(const Table *table, const TermId *key);

static inline Slot table_find(const Table *table, const TermId *key) {
  if (table->width != 1) return table_find_hashed(table, key);
  return *key < table->term_count ? table->by_term[*key] : 0;
}

static inline void *table_payload(const Table *table, Slot slot) {
  return table->records + slot * table->stride;
}
static inline uint32_t *table_hash(const Table *table, Slot slot) {
  return (uint32_t *)(void *)(table->records + slot * table->stride + table->payload_size);
}
static inline const TermId *table_key(const Table *table, Slot slot) {
  return table_hash(table, slot) + 1;
}

static inline Slot table_add_record(Table *table, const TermId *key, size_t width, uint32_t hash) {
  Slot slot = table->unused ? table->unused : table->end++;
  char *payload = table_payload(table, slot);
  uint32_t *own_hash = table_hash(table, slot);
  if (table->unused) table->unused = own_hash[1];
  table->count++;
  size_t size = table->payload_size;
  if (size - 16 <= 16) {
    memset(payload, 0, 16);
    memset(payload + size - 16, 0, 16);
  } else if (size == 8) {
    memset(payload, 0, 8);
  } else {
    memset(payload, 0, size);
  }
  *own_hash = hash;
  row_copy(own_hash + 1, key, width);
  return slot;
}

// Finds the key or adds it with a zeroed payload. Adding moves payloads and keys in memory.
ALWAYS_INLINE Slot table_put(Table *table, const TermId *key) {
  if (table->width != 1) return table_put_hashed(table, key);
  TermId term = *key;
  if (term < table->term_count && table->by_term[term]) return table->by_term[term];
  if (UNLIKELY(term >= table->term_count || (!table->unused && table->end >= table->cap)))
    table_make_room_for(table, term);
  return table->by_term[term] = table_add_record(table, &term, 1, 1);
}

static inline void table_remove(Table *table, Slot slot) {
  uint32_t *hash = table_hash(table, slot);
  if (table->width == 1)
    table->by_term[hash[1]] = 0;
  else
    table_remove_hashed(table, slot);
  hash[0] = 0;
  hash[1] = table->unused;
  table->unused = slot;
  table->count--;
}

static inline Slot table_next(const Table *table, Slot slot) {
  while (++slot < table->end)
    if (*table_hash(table, slot)) return slot;
  return 0;
}

// In the order of adding, if nothing has been removed. The body may remove entries.
#define TABLE_EACH(slot, table)                                                                    \
  for (Slot slot = table_next(table, 0); slot; slot = table_next(table, slot))

// Marks the terms of every key.
void table_mark(const Table *table, Dictionary *dictionary);

// For a table whose payload starts with a Weight: adds to a row's weight, drops the row if that
// makes it zero, and returns what it was before.
Weight table_add_weight(Table *table, const TermId *row, Weight weight);
#define ROWS_AHEAD 8 // by which memory is fetched before it is used

// For a loop that looks up each row in turn.
static inline void table_look_ahead(const Table *table, const Rows *rows, size_t index) {
  if (table->index && index + ROWS_AHEAD < rows->count)
    table_prefetch(table, rows_at(rows, index + ROWS_AHEAD));
}

static inline Weight *table_weight(const Table *table, Slot slot) {
  return table_payload(table, slot);
}
