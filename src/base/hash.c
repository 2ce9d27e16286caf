#include "base/hash.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

uint64_t hash_bytes(Str bytes, uint64_t seed) {
  // XXH3's own seeding derives a new secret for every long input.
  uint64_t hash = XXH3_64bits(bytes.ptr, bytes.len);
  return seed ? hash_mix(hash, seed) : hash;
}
