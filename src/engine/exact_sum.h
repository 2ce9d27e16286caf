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

void exact_sum_add(ExactSum *sum, double value, Weight weight, Meter *meter);
// The sum plus `extra`, correctly rounded.
double exact_sum_value(const ExactSum *sum, double extra);
// count × (the sum of `squares`) - `sum` squared, which is count² × the variance.
double exact_sum_spread(const ExactSum *sum, const ExactSum *squares, Weight count, Meter *meter);
void exact_sum_save(const ExactSum *sum, Buf *out);
// Adds a sum that was saved.
void exact_sum_merge(ExactSum *sum, Unpacker *in, Weight weight, Meter *meter);
void exact_sum_free(ExactSum *sum, Meter *meter);
