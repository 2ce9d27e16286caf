// Finds the next byte of interest sixteen at a time, in the compiler's portable vectors.
#pragma once

#include "base/common.h"

// Signed, so that `bytes < ' '` finds both control characters and everything outside ASCII.
typedef signed char Bytes16 __attribute__((vector_size(16)));

// The first byte in [at, end) for which `wanted` gives all ones, or `end`. It must not want 'a'.
__attribute__((always_inline)) static inline const char *scan_until(const char *at, const char *end,
                                                                    Bytes16 (*wanted)(Bytes16)) {
  const char *start = at;
  for (; at < end; at += 16) {
    Bytes16 bytes = (Bytes16){0} + 'a';
    if (end - at >= 16)
      memcpy(&bytes, at, 16);
    else if (end - start >= 16)
      memcpy(&bytes, at = end - 16, 16);
    else
      memcpy(&bytes, at, (size_t)(end - at));
    Bytes16 hits = wanted(bytes);
    uint64_t halves[2];
    memcpy(halves, &hits, 16);
    if (halves[0]) return at + __builtin_ctzll(halves[0]) / 8;
    if (halves[1]) return at + 8 + __builtin_ctzll(halves[1]) / 8;
  }
  return end;
}

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "scans and the store are little-endian");
