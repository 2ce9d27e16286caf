#include "engine/table.h"

static size_t round_up(size_t size) { return (size + 7) & ~(size_t)7; }

Table table_make(size_t width, size_t payload_size, Meter *meter) {
  payload_size = round_up(payload_size);
  // A free record keeps the next free slot in its key, so it has room for one even if keys are
  // empty.
  return (Table){width, payload_size, payload_size + round_up((MAX(width, 1) + 1) * sizeof(TermId)),
                 .end = 1, .meter = meter};
}

void table_free(Table *table) {
  if (table->cap) {
    meter_resize(table->meter, table->records, table->cap * table->stride, 0);
    meter_resize(table->meter, table->index, table->index_size * sizeof(uint64_t), 0);
    meter_resize(table->meter, table->by_term, table->term_count * sizeof(Slot), 0);
  }
  *table = table_make(table->width, table->payload_size, table->meter);
}

void table_clear(Table *table) {
  if (table->end <= 1) return;
  // One large use must not make every later small one pay to wipe the index.
  if (table->index_size > 32 * (size_t)table->end)
    table_free(table);
  else if (table->index)
    memset(table->index, 0, table->index_size * sizeof(uint64_t));
  else
    TABLE_EACH(slot, table) table->by_term[*table_key(table, slot)] = 0;
  table->end = 1;
  table->count = table->unused = 0;
}

static inline uint32_t hash_key(const TermId *key, size_t width) {
  uint64_t hash = 0;
  for (size_t i = 0; i < width; i++)
    hash = ((hash << 21 | hash >> 43) + key[i]) * 0x9E3779B97F4A7C15U;
  return (uint32_t)(hash >> 32) | 1;
}

// By the hash's top bits, which multiplication mixes best.
static inline size_t home(const Table *table, uint32_t hash) {
  return (hash * (uint64_t)table->index_size) >> 32;
}
static inline size_t wrap(const Table *table, size_t at) { return at & (table->index_size - 1); }

static inline uint64_t *probe(const Table *table, const TermId *key, uint32_t hash) {
  for (size_t at = home(table, hash);; at = wrap(table, at + 1)) {
    uint64_t *entry = &table->index[at];
    if (!*entry) return entry;
    if (*entry >> 32 != hash) continue;
    const TermId *known = table_key(table, (Slot)*entry);
    size_t same = 0;
    while (same < table->width && known[same] == key[same]) same++;
    if (same == table->width) return entry;
  }
}

Slot table_find_hashed(const Table *table, const TermId *key) {
  return table->count ? (Slot)*probe(table, key, hash_key(key, table->width)) : 0;
}

void table_prefetch(const Table *table, const TermId *key) {
  if (table->index) PREFETCH(&table->index[home(table, hash_key(key, table->width))]);
}

static void grow(Table *table) {
  Slot cap = table->cap ? table->cap * 2 : 8;
  table->records =
      meter_resize(table->meter, table->records, table->cap * table->stride, cap * table->stride);
  table->cap = cap;
  if (table->width == 1) return;
  size_t index_size = (size_t)cap * 2;
  table->index = meter_resize(table->meter, table->index, table->index_size * sizeof(uint64_t),
                              index_size * sizeof(uint64_t));
  table->index_size = index_size;
  memset(table->index, 0, index_size * sizeof(uint64_t));
  TABLE_EACH(slot, table) {
    uint32_t hash = *table_hash(table, slot);
    size_t at = home(table, hash);
    while (table->index[at]) at = wrap(table, at + 1);
    table->index[at] = (uint64_t)hash << 32 | slot;
  }
}

static inline void make_room(Table *table) {
  if (UNLIKELY(table->end >= table->cap && !table->unused)) grow(table);
}

Slot table_put_hashed(Table *table, const TermId *key) {
  make_room(table);
  uint32_t hash = hash_key(key, table->width);
  uint64_t *entry = probe(table, key, hash);
  if (!*entry) *entry = (uint64_t)hash << 32 | table_add_record(table, key, table->width, hash);
  return (Slot)*entry;
}

void table_make_room_for(Table *table, TermId term) {
  make_room(table);
  size_t known = table->term_count;
  if (UNLIKELY(term >= known)) {
    table->term_count = (size_t)term + term / 4 + 16;
    table->by_term = meter_resize(table->meter, table->by_term, known * sizeof(Slot),
                                  table->term_count * sizeof(Slot));
    memset(table->by_term + known, 0, (table->term_count - known) * sizeof(Slot));
  }
}

void table_remove_hashed(Table *table, Slot slot) {
  size_t hole = home(table, *table_hash(table, slot));
  while ((Slot)table->index[hole] != slot) hole = wrap(table, hole + 1);
  // Later entries move back over the hole, so that no tombstones build up as a window slides.
  for (size_t at = wrap(table, hole + 1); table->index[at]; at = wrap(table, at + 1)) {
    if (wrap(table, at - home(table, (uint32_t)(table->index[at] >> 32))) < wrap(table, at - hole))
      continue;
    table->index[hole] = table->index[at];
    hole = at;
  }
  table->index[hole] = 0;
}

void table_mark(const Table *table, Dictionary *dictionary) {
  TABLE_EACH(slot, table) dictionary_mark(dictionary, table_key(table, slot), table->width);
}

Weight table_add_weight(Table *table, const TermId *row, Weight weight) {
  Slot slot = table_put(table, row);
  Weight before = *table_weight(table, slot);
  if (before + weight)
    *table_weight(table, slot) += weight;
  else
    table_remove(table, slot);
  return before;
}
