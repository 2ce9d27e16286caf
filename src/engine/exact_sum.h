// A sum of doubles with no rounding until it is read, so that a value can be taken out again and
// leave no trace: after 1e18 has left a window, the sum of what remains is right.
#pragma once

#include "base/pack.h"
#include "engine/rows.h"

// Terms of about the size of the first are added in one machine integer. The rest go to a
// fixed-point number in base 2^32, which holds only the digits that they have touched, with carries
// put off until it is read. All zeros is zero.
typedef struct {
  Int128 near; // in units of 2^scale, counted from the least exponent
  Int128 *digits;
  int16_t scale, first, count;
  int32_t nans, infinities[2]; // how many of each are in the sum; positive, then negative
} ExactSum;

// How far a term's exponent may lie above `scale`, which leaves 26 bits for carries.
#define NEAR_RANGE 48

static inline bool exact_sum_add_near(ExactSum *sum, double value, Weight weight) {
  int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  unsigned shift = (unsigned)((bits >> 52 & 0x7FF) - 1 - sum->scale);
  if (shift > NEAR_RANGE || (weight != 1 && weight != -1)) return false;
  int64_t size = (bits & (((int64_t)1 << 52) - 1)) | (int64_t)1 << 52;
  int64_t factor = ((bits ^ weight) >> 63 | 1) * ((int64_t)1 << shift);
  Int128 total = 0;
  if (__builtin_add_overflow(sum->near, (Int128)size * factor, &total)) return false;
  sum->near = total;
  return true;
}

void exact_sum_add_any(ExactSum *sum, double value, Weight weight, Meter *meter);
static inline void exact_sum_add(ExactSum *sum, double value, Weight weight, Meter *meter) {
  if (UNLIKELY(!exact_sum_add_near(sum, value, weight)))
    exact_sum_add_any(sum, value, weight, meter);
}

// The sum plus `extra`, correctly rounded.
double exact_sum_value(const ExactSum *sum, double extra);
// count × (the sum of `squares`) - `sum` squared, which is count² × the variance.
double exact_sum_spread(const ExactSum *sum, const ExactSum *squares, Weight count, Meter *meter);
void exact_sum_save(const ExactSum *sum, Buf *out);
// These add a count or a sum that was saved. One that cannot have been makes `in` fail.
void count_merge(int64_t *count, Unpacker *in, Weight weight);
void exact_sum_merge(ExactSum *sum, Unpacker *in, Weight weight, Meter *meter);
void exact_sum_free(ExactSum *sum, Meter *meter);
