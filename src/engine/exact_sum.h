// A sum of doubles with no rounding until it is read, so that a value can be taken out again and
// leave no trace: after 1e18 has left a window, the sum of what remains is right.
#pragma once

#include "engine/rows.h"

// A fixed-point number in base 2^32, holding only the digits that its terms have touched, with
// carries put off until it is read. All zeros is zero.
typedef struct {
  Int128 *digits;
  int16_t first, count;
  int32_t nans, infinities[2]; // how many of each are in the sum; positive, then negative
} ExactSum;

void exact_sum_add(ExactSum *sum, double value, Weight weight, Meter *meter);
// The sum plus `extra`, correctly rounded.
double exact_sum_value(const ExactSum *sum, double extra);
// count × (the sum of `squares`) - `sum` squared, which is count² × the variance.
double exact_sum_spread(const ExactSum *sum, const ExactSum *squares, Weight count, Meter *meter);
void exact_sum_free(ExactSum *sum, Meter *meter);
