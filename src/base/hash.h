// Hashes are stored in the log as fingerprints, so changing one changes the store's format.
#pragma once

#include "base/str.h"

uint64_t hash_bytes(Str bytes, uint64_t seed);

// Order matters: hash_mix(a, b) differs from hash_mix(b, a).
static inline uint64_t hash_mix(uint64_t a, uint64_t b) {
  Uint128 product = (Uint128)(a ^ 0x9E3779B97F4A7C15U) * (b ^ 0xD6E8FEB86659FD93U);
  return (uint64_t)product ^ (uint64_t)(product >> 64);
}
