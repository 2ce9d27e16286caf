#include "syntax/cache.h"

Cache *cache_new(void) {
  Cache *cache = NEW(Cache);
  cache->references = 1;
  return cache;
}

void cache_release(void *self) {
  Cache *cache = self;
  if (!cache || atomic_fetch_sub(&cache->references, 1) > 1) return;
  arena_free(&cache->arena);
  free(cache);
}
