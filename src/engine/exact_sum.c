#include "engine/exact_sum.h"

#include <math.h>

#define LEAST_EXPONENT (-1074)
// Doubles span 2,098 bits, weights add 64, and carries a few more.
#define MAX_DIGITS 76

// A finite double as digits × 2^(32 × place + LEAST_EXPONENT).
typedef struct {
  int64_t digits[3];
  int place;
} Spread;

static Spread spread(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7FF);
  Uint128 mantissa = (bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(exponent > 0) << 52;
  exponent -= exponent > 0;
  mantissa <<= exponent % 32;
  int64_t sign = bits >> 63 ? -1 : 1;
  return (Spread){{sign * (uint32_t)mantissa, sign * (uint32_t)(mantissa >> 32),
                   sign * (uint32_t)(mantissa >> 64)},
                  exponent / 32};
}

static void cover(ExactSum *sum, int place, Meter *meter) {
  int first = sum->count ? MIN(sum->first, place) : place;
  int count = (sum->count ? MAX(sum->first + sum->count, place + 3) : place + 3) - first;
  Int128 *digits =
      memset(meter_resize(meter, NULL, 0, count * sizeof(Int128)), 0, count * sizeof(Int128));
  if (sum->count) memcpy(digits + (sum->first - first), sum->digits, sum->count * sizeof(Int128));
  meter_resize(meter, sum->digits, sum->count * sizeof(Int128), 0);
  sum->digits = digits;
  sum->first = (int16_t)first;
  sum->count = (int16_t)count;
}

void exact_sum_add(ExactSum *sum, double value, Weight weight, Meter *meter) {
  if (isnan(value))
    sum->nans += (int32_t)weight;
  else if (isinf(value))
    sum->infinities[value < 0] += (int32_t)weight;
  if (value == 0 || !isfinite(value)) return;
  Spread term = spread(value);
  if (term.place < sum->first || term.place + 3 > sum->first + sum->count)
    cover(sum, term.place, meter);
  for (int i = 0; i < 3; i++)
    sum->digits[term.place - sum->first + i] += (Int128)term.digits[i] * weight;
}

// Settles the carries of `sign` times the number. False if that is negative.
static bool settle(const Int128 *loose, int count, int sign, uint32_t *digits) {
  Int128 carry = 0;
  for (int i = 0; i < count; i++) {
    carry += sign * loose[i];
    digits[i] = (uint32_t)carry;
    carry >>= 32;
  }
  return carry >= 0;
}

double exact_sum_value(const ExactSum *sum, double extra) {
  if (sum->nans || (sum->infinities[0] && sum->infinities[1])) return NAN;
  if (sum->infinities[0] || sum->infinities[1]) return sum->infinities[0] ? INFINITY : -INFINITY;
  if (!sum->count) return extra;
  Spread more = extra == 0 ? (Spread){.place = sum->first} : spread(extra);
  int first = MIN(sum->first, more.place);
  int count = MAX(sum->first + sum->count, more.place + 3) + 4 - first;
  Int128 loose[MAX_DIGITS];
  uint32_t digits[MAX_DIGITS];
  memset(loose, 0, count * sizeof(Int128));
  memcpy(loose + (sum->first - first), sum->digits, sum->count * sizeof(Int128));
  for (int i = 0; i < 3; i++) loose[more.place - first + i] += more.digits[i];
  int sign = settle(loose, count, 1, digits) ? 1 : -1;
  if (sign < 0) settle(loose, count, sign, digits);

  // The top 63 bits, with the lowest set if any bit below them is, round as the whole would.
  int low = count;
  Uint128 top = 0;
  while (low > 0 && !(top >> 64)) top = top << 32 | digits[--low];
  int excess = top >> 63 ? 64 - __builtin_clzll((uint64_t)(top >> 63)) : 0;
  bool inexact = top >> excess << excess != top;
  for (int i = 0; i < low; i++) inexact |= digits[i] != 0;
  return sign * ldexp((double)((int64_t)(top >> excess) | inexact),
                      32 * (first + low) + excess + LEAST_EXPONENT);
}

// A sum as two doubles, good to about 106 bits.
static void split(const ExactSum *sum, double parts[2]) {
  parts[0] = exact_sum_value(sum, 0);
  parts[1] = isfinite(parts[0]) ? exact_sum_value(sum, -parts[0]) : 0;
}

double exact_sum_spread(const ExactSum *sum, const ExactSum *squares, Weight count, Meter *meter) {
  double s[2];
  double q[2];
  split(sum, s);
  split(squares, q);
  ExactSum result = {0};
  for (int i = 0; i < 2; i++) {
    exact_sum_add(&result, q[i], count, meter);
    for (int j = 0; j < 2; j++) {
      exact_sum_add(&result, s[i] * s[j], -1, meter);
      exact_sum_add(&result, fma(s[i], s[j], -(s[i] * s[j])), -1, meter);
    }
  }
  double value = exact_sum_value(&result, 0);
  exact_sum_free(&result, meter);
  // What is left below the parts' precision is their rounding, not the data's spread.
  return value < q[0] * (double)count * 0x1p-100 ? 0 : value;
}

void exact_sum_free(ExactSum *sum, Meter *meter) {
  if (sum->count) meter_resize(meter, sum->digits, sum->count * sizeof(Int128), 0);
  *sum = (ExactSum){0};
}
