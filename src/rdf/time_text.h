// What the readers and writers of times and of durations share.
#pragma once

#include "rdf/time.h"

static inline bool take(Str *text, char c) {
  if (!text->len || text->ptr[0] != c) return false;
  *text = str_from(*text, 1);
  return true;
}

// Returns how many digits it took, up to 18.
static inline size_t take_number(Str *text, int64_t *value) {
  size_t count = 0;
  for (*value = 0; count < 18 && text->len && is_digit(text->ptr[0]);
       count++, *text = str_from(*text, 1))
    *value = *value * 10 + text->ptr[0] - '0';
  return count;
}

// Adds the digits after a decimal point, in millionths.
static inline bool take_fraction(Str *text, int64_t *millionths) {
  static const int units[] = {1000000, 100000, 10000, 1000, 100, 10, 1};
  size_t count = 0;
  int64_t digits = 0;
  for (; count < text->len && is_digit(text->ptr[count]); count++)
    if (count < 6) digits = digits * 10 + text->ptr[count] - '0';
  *millionths += digits * units[MIN(count, 6)];
  *text = str_from(*text, count);
  return count > 0;
}

static inline void write_fraction(Buf *out, Time micros) {
  if (!(micros % SECOND)) return;
  buf_add_char(out, '.');
  buf_add_padded(out, (uint64_t)(micros % SECOND), 6);
  while (out->ptr[out->len - 1] == '0') out->len--;
}
