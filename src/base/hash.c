#include "base/hash.h"

#ifndef __clang_analyzer__
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

// XXH3's own seeding derives a new secret for every long input.
static inline uint64_t with_seed(uint64_t hash, uint64_t seed) {
  return seed ? hash_mix(hash, seed) : hash;
}

NOINLINE static uint64_t hash_long(Str bytes, uint64_t seed) {
  return with_seed(XXH3_64bits(bytes.ptr, bytes.len), seed);
}

// Set apart from that, a short input needs no stack frame.
FLATTEN uint64_t hash_bytes(Str bytes, uint64_t seed) {
  return bytes.len > 96 ? hash_long(bytes, seed)
                        : with_seed(XXH3_64bits(bytes.ptr, bytes.len), seed);
}
