// Finds the next byte of interest sixteen at a time, in the compiler's portable vectors.
#pragma once

#include <string.h>

#include "base/common.h"

// Signed, so that `bytes < ' '` finds both control characters and everything outside ASCII.
typedef signed char Bytes16 __attribute__((vector_size(16)));
typedef unsigned char UnsignedBytes16 __attribute__((vector_size(16)));

// The number of the first byte that is all ones, or 16.
static inline unsigned first_hit(Bytes16 hits) {
#ifdef __SSE2__
  typedef char Chars16 __attribute__((vector_size(16)));
  return (unsigned)__builtin_ctz((unsigned)__builtin_ia32_pmovmskb128((Chars16)hits) | 1U << 16);
#else
  uint64_t halves[2];
  memcpy(halves, &hits, 16);
  if (halves[0]) return (unsigned)__builtin_ctzll(halves[0]) / 8;
  return halves[1] ? 8 + (unsigned)__builtin_ctzll(halves[1]) / 8 : 16;
#endif
}

// The first byte in [at, end) for which `wanted` gives all ones, or `end`. It must not want 'a'.
__attribute__((always_inline)) static inline const char *scan_until(const char *at, const char *end,
                                                                    Bytes16 (*wanted)(Bytes16)) {
  Bytes16 bytes = (Bytes16){0} + 'a';
  if (UNLIKELY(end - at < 16)) {
    if (at < end) memcpy(&bytes, at, (size_t)(end - at));
    unsigned hit = first_hit(wanted(bytes));
    return hit < 16 ? at + hit : end;
  }
  // The last block overlaps the one before.
  for (const char *last = end - 16;; at = MIN(at + 16, last)) {
    memcpy(&bytes, at, 16);
    unsigned hit = first_hit(wanted(bytes));
    if (hit < 16 || at == last) return at + hit;
  }
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "scans and the store are little-endian");
