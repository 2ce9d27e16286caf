#include "engine/bag.h"

Bag bag_make(size_t width, const uint32_t *key_columns, size_t key_width, Arena *arena,
             Meter *meter) {
  return (Bag){table_make(width, sizeof(BagEntry), meter),
               table_make(key_width, sizeof(Slot), meter), key_columns,
               ARENA_ARRAY(arena, TermId, key_width)};
}

static void link_row(Bag *bag, Slot slot) {
  BagEntry *entry = bag_entry(bag, slot);
  row_pick(bag->key, bag_row(bag, slot), bag->key_columns, bag->buckets.width);
  entry->bucket = table_put(&bag->buckets, bag->key);
  Slot *first = table_payload(&bag->buckets, entry->bucket);
  entry->next = *first;
  if (*first) bag_entry(bag, *first)->previous = slot;
  *first = slot;
}

static void unlink_row(Bag *bag, const BagEntry *entry) {
  if (entry->next) bag_entry(bag, entry->next)->previous = entry->previous;
  if (entry->previous)
    bag_entry(bag, entry->previous)->next = entry->next;
  else if (entry->next)
    *(Slot *)table_payload(&bag->buckets, entry->bucket) = entry->next;
  else
    table_remove(&bag->buckets, entry->bucket);
}

Slot bag_add(Bag *bag, const TermId *row, Weight weight) {
  Slot slot = table_put(&bag->rows, row);
  BagEntry *entry = bag_entry(bag, slot);
  if (!entry->bucket) link_row(bag, slot);
  entry->weight += weight;
  if (entry->weight) return slot;
  unlink_row(bag, entry);
  table_remove(&bag->rows, slot);
  return 0;
}
