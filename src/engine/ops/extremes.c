#include "engine/ops/extremes.h"

#define WORK_A_CHANGE 8 // that costs about what a change to a tree would
#define MOST_DEBT 512
#define MOST_SAVED (1 << 28)
#define MOST_CHANGES (1 << 24)
#define MOST_WEIGHT (1 << 30)

static void resize(Extremes *extremes, size_t room, Meter *meter) {
  extremes->changes = meter_resize(meter, extremes->changes, extremes->room * sizeof(Change),
                                   room * sizeof(Change));
  extremes->room = (uint32_t)room;
}

void extremes_free(Extremes *extremes, Meter *meter) {
  resize(extremes, 0, meter);
  extremes->count = 0;
}

NOINLINE static void move_to_tree(ExtremesShop *shop, Extremes *extremes) {
  for (size_t i = 0; i < extremes->count; i++) {
    const Change *change = &extremes->changes[i];
    if (change->weight)
      tree_add(shop->forest, &extremes->tree, change->term, change->key, change->weight);
  }
  extremes_free(extremes, shop->forest->meter);
  extremes->is_sorted = true;
}

static inline bool is_heavy(Weight weight) {
  return weight >= MOST_WEIGHT || weight <= -MOST_WEIGHT;
}

// Leaves one change for each term that has weight, or moves them all to the tree.
static void consolidate(ExtremesShop *shop, Extremes *extremes) {
  Change *changes = extremes->changes;
  bool has_heavy = false;
  for (uint32_t i = 0; i < extremes->count && !has_heavy; i++) {
    uint32_t *first = table_payload(&shop->places, table_put(&shop->places, &changes[i].term));
    if (*first) {
      has_heavy = is_heavy(changes[*first - 1].weight += changes[i].weight);
      changes[i].weight = 0;
    } else {
      *first = i + 1;
    }
  }
  table_clear(&shop->places);
  uint32_t kept = 0;
  for (uint32_t i = 0; i < extremes->count; i++) {
    changes[kept] = changes[i];
    kept += changes[i].weight != 0;
  }
  extremes->count = kept;
  if (has_heavy || kept > MOST_CHANGES) move_to_tree(shop, extremes);
}

NOINLINE static void make_room(ExtremesShop *shop, Extremes *extremes) {
  consolidate(shop, extremes);
  size_t wanted = 2 * (size_t)extremes->count + 1;
  if (!extremes->is_sorted && (wanted > extremes->room || 4 * wanted < extremes->room))
    resize(extremes, wanted + wanted / 2, shop->forest->meter);
}

static inline bool beats(const Forest *forest, const Change *a, const Change *b, bool greatest) {
  if (UNLIKELY(a->key == b->key))
    return (forest->compare(forest->self, a->term, b->term) > 0) == greatest;
  return (a->key > b->key) == greatest;
}

static inline bool is_known(const Extremes *extremes) {
  return extremes->best[0].weight > 0 && extremes->best[1].weight > 0;
}

static inline void challenge(const Forest *forest, Change *best, Change change, bool greatest) {
  if (change.term == best->term)
    best->weight = is_heavy(best->weight + change.weight) ? 0 : best->weight + change.weight;
  else if (beats(forest, &change, best, greatest))
    *best = change;
}

void extremes_add(ExtremesShop *shop, Extremes *extremes, TermId term, Weight weight) {
  uint64_t key = dictionary_sort_key(shop->forest->meter->dictionary, term);
  if (UNLIKELY(is_heavy(weight))) move_to_tree(shop, extremes);
  if (!extremes->is_sorted && extremes->count == extremes->room) make_room(shop, extremes);
  if (extremes->is_sorted) {
    tree_add(shop->forest, &extremes->tree, term, key, weight);
    return;
  }
  Change change = {key, term, (int32_t)weight};
  extremes->changes[extremes->count++] = change;
  extremes->debt = MAX(extremes->debt - WORK_A_CHANGE, -MOST_SAVED);
  if (!is_known(extremes)) return;
  challenge(shop->forest, &extremes->best[0], change, false);
  challenge(shop->forest, &extremes->best[1], change, true);
}

static void find_best(ExtremesShop *shop, Extremes *extremes) {
  extremes->debt += (int32_t)extremes->count;
  consolidate(shop, extremes);
  if (extremes->debt > MOST_DEBT) move_to_tree(shop, extremes);
  if (extremes->is_sorted) return;
  extremes->best[0] = extremes->best[1] = extremes->changes[0];
  for (size_t i = 1; i < extremes->count; i++)
    for (size_t side = 0; side < 2; side++)
      if (beats(shop->forest, &extremes->changes[i], &extremes->best[side], side))
        extremes->best[side] = extremes->changes[i];
}

TermId extremes_get(ExtremesShop *shop, Extremes *extremes, bool greatest) {
  if (!extremes->is_sorted && !is_known(extremes)) find_best(shop, extremes);
  return extremes->is_sorted ? tree_extreme(shop->forest, extremes->tree, greatest)
                             : extremes->best[greatest].term;
}

void extremes_mark(const Extremes *extremes, Dictionary *dictionary) {
  for (size_t i = 0; i < extremes->count; i++)
    dictionary_mark(dictionary, &extremes->changes[i].term, 1);
}
