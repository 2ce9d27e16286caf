// What a parser has learnt. Quads borrow from it, so every arena that holds some keeps it alive.
#pragma once

#include <stdatomic.h>

#include "base/arena.h"

typedef struct {
  atomic_size_t references;
  Arena arena;
} Cache;

MUST_USE Cache *cache_new(void);
void cache_release(void *self);

// Keeps the cache until `borrower` is next reset or freed. False if it was doing so already.
static inline bool cache_lend(Cache *cache, Arena *borrower) {
  if (arena_last_deferred(borrower) == cache) return false;
  atomic_fetch_add(&cache->references, 1);
  arena_defer(borrower, cache_release, cache);
  return true;
}
