// Compares and copies short runs of bytes in line, where calling memcmp or memcpy would cost more
// than the work. For hot loops only, since each use is a good deal of code.
#pragma once

#include "base/scan.h"
#include "base/str.h"

#define BYTES_IN_LINE 256 // past this, the C library's wider vectors win

ALWAYS_INLINE Bytes16 load_16(const char *at) {
  Bytes16 bytes;
  memcpy(&bytes, at, sizeof bytes);
  return bytes;
}

// Here and below, the last block overlaps the one before.
ALWAYS_INLINE bool ends_are_equal(const char *a, const char *b, size_t len, size_t block) {
  return !((load_word(a, block) ^ load_word(b, block)) |
           (load_word(a + len - block, block) ^ load_word(b + len - block, block)));
}

ALWAYS_INLINE bool bytes_equal(const char *a, const char *b, size_t len) {
  if (len < 4)
    return !len || (a[0] == b[0] && a[len / 2] == b[len / 2] && a[len - 1] == b[len - 1]);
  if (len < 8) return ends_are_equal(a, b, len, 4);
  if (len < 16) return ends_are_equal(a, b, len, 8);
  Bytes16 same = (load_16(a) == load_16(b)) & (load_16(a + len - 16) == load_16(b + len - 16));
  if (len > 32) {
    if (UNLIKELY(len > BYTES_IN_LINE)) return !memcmp(a, b, len);
    for (size_t i = 16; i < len - 32; i += 32)
      same &= (load_16(a + i) == load_16(b + i)) & (load_16(a + i + 16) == load_16(b + i + 16));
    same &= load_16(a + len - 32) == load_16(b + len - 32);
  }
  return all_hit(same);
}

ALWAYS_INLINE bool text_equal(Str a, Str b) {
  return a.len == b.len && bytes_equal(a.ptr, b.ptr, a.len);
}

// Whether the bytes from `at` to `end` start with `prefix`.
ALWAYS_INLINE bool bytes_start(const char *at, const char *end, Str prefix) {
  return (size_t)(end - at) >= prefix.len && bytes_equal(at, prefix.ptr, prefix.len);
}

ALWAYS_INLINE void copy_ends(char *to, Str from, size_t block) {
  memcpy(to, from.ptr, block);
  memcpy(to + from.len - block, from.ptr + from.len - block, block);
}

// Returns the end of the copy.
ALWAYS_INLINE char *text_copy(char *to, Str from) {
  if (UNLIKELY(from.len > 64))
    memcpy(to, from.ptr, from.len);
  else if (from.len > 32)
    copy_ends(to, from, 32);
  else if (from.len >= 16)
    copy_ends(to, from, 16);
  else if (from.len >= 8)
    copy_ends(to, from, 8);
  else if (from.len >= 4)
    copy_ends(to, from, 4);
  else if (from.len >= 2)
    copy_ends(to, from, 2);
  else if (from.len)
    *to = *from.ptr;
  return to + from.len;
}
