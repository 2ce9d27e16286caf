// Finds the next byte of interest sixteen at a time, in the compiler's portable vectors.
#pragma once

#include <string.h>

#include "base/common.h"

// Signed, so that `bytes < ' '` finds both control characters and everything outside ASCII.
typedef signed char Bytes16 __attribute__((vector_size(16)));
typedef unsigned char UnsignedBytes16 __attribute__((vector_size(16)));

#ifdef __SSE2__
ALWAYS_INLINE unsigned hit_bits(Bytes16 hits) {
  typedef char Chars16 __attribute__((vector_size(16)));
  return (unsigned)__builtin_ia32_pmovmskb128((Chars16)hits);
}
// The number of the first byte that is all ones, or 16.
ALWAYS_INLINE unsigned first_hit(Bytes16 hits) {
  return (unsigned)__builtin_ctz(hit_bits(hits) | 1U << 16);
}
ALWAYS_INLINE bool all_hit(Bytes16 hits) { return hit_bits(hits) == 0xFFFF; }
#else
ALWAYS_INLINE unsigned first_hit(Bytes16 hits) {
  uint64_t halves[2];
  memcpy(halves, &hits, 16);
  if (halves[0]) return (unsigned)__builtin_ctzll(halves[0]) / 8;
  return halves[1] ? 8 + (unsigned)__builtin_ctzll(halves[1]) / 8 : 16;
}
ALWAYS_INLINE bool all_hit(Bytes16 hits) { return first_hit(~hits) == 16; }
#endif

ALWAYS_INLINE uint64_t load_word(const char *at, size_t size) {
  uint64_t word = 0;
  memcpy(&word, at, size);
  return word;
}

// Fewer than sixteen bytes and then zeros, from loads that overlap so as to read nothing else.
ALWAYS_INLINE Bytes16 load_short(const char *at, size_t len) {
  typedef uint64_t Words2 __attribute__((vector_size(16)));
  if (len >= 8)
    return (Bytes16)(Words2){load_word(at, 8), load_word(at + len - 8, 8) >> 8 >> 8 * (15 - len)};
  if (len >= 4)
    return (Bytes16)(Words2){load_word(at, 4) | load_word(at + len - 4, 4) << 8 * (len - 4)};
  if (len >= 2)
    return (Bytes16)(Words2){load_word(at, 2) | load_word(at + len - 1, 1) << 8 * (len - 1)};
  return (Bytes16)(Words2){len ? load_word(at, 1) : 0};
}

// The first byte in [at, end) for which `wanted` gives all ones, or `end`.
ALWAYS_INLINE const char *scan_until(const char *at, const char *end, Bytes16 (*wanted)(Bytes16)) {
  Bytes16 bytes;
  for (; end - at >= 16; at += 16) {
    memcpy(&bytes, at, 16);
    unsigned hit = first_hit(wanted(bytes));
    if (hit < 16) return at + hit;
  }
  unsigned hit = first_hit(wanted(load_short(at, (size_t)(end - at))));
  return at + MIN(hit, (size_t)(end - at));
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "scans and the store are little-endian");
