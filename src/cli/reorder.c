#include "cli/reorder.h"

#define HELD (32 * MIB)
// At a time: little enough to stay in the cache, though each release may look at all that is held.
#define RELEASED (512 * KIB)

static size_t size_of(const Lot *lot) { return lot->cut.text.len + lot->elements.arena.size + KIB; }

static void lot_free(Lot *lot) {
  elements_free(&lot->elements);
  cut_free(&lot->cut);
}

void reorder_free(Reorder *reorder) {
  VEC_EACH(lot, &reorder->lots) lot_free(lot);
  VEC_EACH(lot, &reorder->spare) lot_free(lot);
  vec_free(&reorder->lots);
  vec_free(&reorder->spare);
  elements_free(&reorder->released);
  vec_free(&reorder->due);
  vec_free(&reorder->keys);
  *reorder = (Reorder){0};
}

Lot *reorder_open(Reorder *reorder) {
  vec_append(&reorder->spare, reorder->lots.items, reorder->finished);
  vec_remove(&reorder->lots, 0, reorder->finished);
  reorder->finished = 0;
  vec_push(&reorder->lots, reorder->spare.len ? vec_pop(&reorder->spare) : (Lot){0});
  return &vec_last(&reorder->lots);
}

// What has waited has left the cache, and the engine would miss it a term at a time.
static void warm(const Lot *lot) {
  for (size_t i = 0; i < lot->cut.text.len; i += 64) PREFETCH(lot->cut.text.ptr + i, 0, 2);
  VEC_EACH(element, &lot->elements.list) PREFETCH(element->triples, 0, 2);
  VEC_EACH(element, &lot->elements.list)
    for (size_t i = 0; i < element->size; i++) PREFETCH(element->triples[i].object, 0, 2);
}

// Releases every element up to `latest`.
static void release(Reorder *reorder) {
  reorder->due.len = reorder->keys.len = 0;
  VEC_EACH(lot, &reorder->lots) {
    if (lot->earliest > reorder->latest) continue;
    lot->earliest = TIME_MAX;
    size_t kept = 0;
    VEC_EACH(element, &lot->elements.list) {
      if (element->time > reorder->latest) {
        lot->earliest = MIN(lot->earliest, element->time);
        lot->elements.list.items[kept++] = *element;
        continue;
      }
      vec_push(&reorder->keys, (TimeKey){element->time, reorder->due.len});
      vec_push(&reorder->due, *element);
    }
    lot->elements.list.len = kept;
  }
  time_keys_sort(&reorder->keys);
  VEC_EACH(key, &reorder->keys) vec_push(&reorder->released.list, reorder->due.items[key->place]);
}

bool reorder_take(Reorder *reorder, bool is_last) {
  if (!reorder->has_released) reorder->latest = TIME_MIN;
  reorder->released.list.len = 0;
  Lot *newest = &vec_last(&reorder->lots);
  newest->earliest = TIME_MAX;
  VEC_EACH(element, &newest->elements.list) newest->earliest = MIN(newest->earliest, element->time);
  if (newest->earliest < reorder->latest) return false;
  reorder->size += size_of(newest);
  if (!is_last && reorder->size < HELD + RELEASED) return true;
  while (reorder->size > (is_last ? 0 : HELD)) {
    const Lot *lot = &reorder->lots.items[reorder->finished++];
    VEC_EACH(element, &lot->elements.list) reorder->latest = MAX(reorder->latest, element->time);
    reorder->size -= size_of(lot);
    if (!is_last) warm(lot);
  }
  reorder->has_released = true;
  release(reorder);
  return true;
}
