// A growable byte buffer. All zeros is an empty one.
#pragma once

#include "base/str.h"

typedef struct {
  char *ptr;
  size_t len, cap;
} Buf;

void buf_grow(Buf *buf, size_t more);
void buf_free(Buf *buf);

// Makes room for `more` bytes and returns where they go. The caller adds to `len` what it wrote.
static inline char *buf_reserve(Buf *buf, size_t more) {
  if (UNLIKELY(buf->len + more >= buf->cap)) buf_grow(buf, more);
  return buf->ptr + buf->len;
}

static inline void buf_add(Buf *buf, Str s) {
  if (!s.len) return;
  memcpy(buf_reserve(buf, s.len), s.ptr, s.len);
  buf->len += s.len;
}

static inline void buf_add_text(Buf *buf, const char *text) { buf_add(buf, str_of(text)); }

static inline void buf_add_char(Buf *buf, char c) {
  *buf_reserve(buf, 1) = c;
  buf->len++;
}

static inline Str buf_str(const Buf *buf) { return (Str){buf->ptr ? buf->ptr : "", buf->len}; }

static inline void buf_swap(Buf *a, Buf *b) {
  Buf was = *a;
  *a = *b;
  *b = was;
}

extern const uint64_t powers_of_ten[20];

static inline size_t digit_count(uint64_t value) {
  // A number of so many bits has one of two lengths.
  size_t digits = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 >> 12;
  return digits + ((value | 1) >= powers_of_ten[digits]);
}

void buf_add_uint(Buf *buf, uint64_t value);
// At least `width` digits, with leading zeros.
void buf_add_padded(Buf *buf, uint64_t value, size_t width);
PRINTF(2, 3) void buf_printf(Buf *buf, const char *format, ...);
// Removes the first `count` bytes.
void buf_drop(Buf *buf, size_t count);
// The content with a NUL after it, valid until the buffer changes.
const char *buf_text(Buf *buf);
// The same, for the caller to free. The buffer is left empty.
MUST_USE char *buf_take(Buf *buf);
