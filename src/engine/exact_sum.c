#include "engine/exact_sum.h"

#include <math.h>

#define LEAST_EXPONENT (-1074)
// Doubles span 2,098 bits, weights add 64, and carries a few more.
#define MAX_DIGITS 80
#define MAX_SCALE (2045 - NEAR_RANGE)     // so that no infinity is ever near
#define MAX_PLACE ((MAX_SCALE + 96) / 32) // at which the three digits of a term may start

// A finite double as mantissa × 2^(exponent + LEAST_EXPONENT).
typedef struct {
  int64_t mantissa;
  int exponent;
} Binary;

static Binary binary_of(double value) {
  uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  int exponent = (int)(bits >> 52 & 0x7FF);
  int64_t size = (int64_t)((bits & (((uint64_t)1 << 52) - 1)) | (uint64_t)(exponent > 0) << 52);
  return (Binary){bits >> 63 ? -size : size, exponent - (exponent > 0)};
}

// Adds to the three digits from exponent / 32 on, of which `digits` is the first.
static void add_to_digits(Int128 *digits, Binary term, Weight weight) {
  Int128 shifted = (Int128)term.mantissa * ((int64_t)1 << term.exponent % 32);
  digits[0] += (Int128)(uint32_t)shifted * weight;
  digits[1] += (Int128)(uint32_t)(shifted >> 32) * weight;
  digits[2] += (shifted >> 64) * weight;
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

static Int128 *digits_from(ExactSum *sum, int place, Meter *meter) {
  if (place < sum->first || place + 3 > sum->first + sum->count) cover(sum, place, meter);
  return sum->digits + (place - sum->first);
}

static void add_far(ExactSum *sum, Binary term, Weight weight, Meter *meter) {
  add_to_digits(digits_from(sum, term.exponent / 32, meter), term, weight);
}

// One of four terms that add up to `near`.
static Binary quarter_of(const ExactSum *sum, int i) {
  return (Binary){i < 3 ? (uint32_t)(sum->near >> 32 * i) : (int64_t)(sum->near >> 96),
                  sum->scale + 32 * i};
}

void exact_sum_add_any(ExactSum *sum, double value, Weight weight, Meter *meter) {
  if (UNLIKELY(!isfinite(value))) {
    *(isnan(value) ? &sum->nans : &sum->infinities[value < 0]) += (int32_t)weight;
    return;
  }
  Binary term = binary_of(value);
  if (!term.mantissa) return;

  if (!sum->near) sum->scale = (int16_t)MIN(MAX(term.exponent - NEAR_RANGE / 2, 0), MAX_SCALE);
  if (!exact_sum_add_near(sum, value, weight)) add_far(sum, term, weight, meter);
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

static double round_digits(const Int128 *loose, int first, int count) {
  uint32_t digits[MAX_DIGITS];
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

static double sum_of_all(const ExactSum *sum, double extra) {
  Binary terms[5] = {[4] = extra == 0 ? (Binary){0, sum->scale} : binary_of(extra)};
  for (int i = 0; i < 4; i++) terms[i] = quarter_of(sum, i);
  int first = MIN(sum->scale, terms[4].exponent) / 32;
  int end = MAX(terms[3].exponent, terms[4].exponent) / 32 + 3;
  if (sum->count) first = MIN(first, sum->first), end = MAX(end, sum->first + sum->count);
  int count = end + 4 - first;
  Int128 loose[MAX_DIGITS];
  memset(loose, 0, count * sizeof(Int128));
  if (sum->count) memcpy(loose + (sum->first - first), sum->digits, sum->count * sizeof(Int128));
  for (size_t i = 0; i < COUNT_OF(terms); i++)
    add_to_digits(loose + (terms[i].exponent / 32 - first), terms[i], 1);
  return round_digits(loose, first, count);
}

// As a cast does, without its call: the top bits, with the lowest set if any below them is.
static inline double to_double(Int128 value) {
  int64_t high = (int64_t)(value >> 64);
  int dropped = 65 - __builtin_clrsbll(high);
  if (dropped > 60 || dropped < 3) return (double)value;
  int64_t top = (int64_t)(value >> dropped) | ((uint64_t)value << (64 - dropped) != 0);
  return (double)top * (double)((int64_t)1 << dropped);
}

double exact_sum_value(const ExactSum *sum, double extra) {
  if (sum->nans || (sum->infinities[0] && sum->infinities[1])) return NAN;
  if (sum->infinities[0] || sum->infinities[1]) return sum->infinities[0] ? INFINITY : -INFINITY;
  // The conversion rounds correctly, and scaling by a normal power of two does not round again.
  int biased = sum->scale + LEAST_EXPONENT + 1023;
  if (sum->count || extra != 0 || biased < 1) return sum_of_all(sum, extra);
  double unit = 0;
  memcpy(&unit, &(uint64_t){(uint64_t)biased << 52}, sizeof unit);
  return to_double(sum->near) * unit;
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

void exact_sum_save(const ExactSum *sum, Buf *out) {
  const int64_t fields[] = {sum->nans,  sum->infinities[0], sum->infinities[1],
                            sum->scale, sum->first,         sum->count};
  for (size_t i = 0; i < COUNT_OF(fields); i++) pack_int(out, fields[i]);
  for (int i = 0; i < sum->count; i++) pack_wide(out, sum->digits[i]);
  pack_wide(out, sum->near);
}

// Gives up if the total passes `most` either way.
static Int128 merge_within(Int128 total, Int128 more, Weight weight, Int128 most, Unpacker *in) {
  Int128 sum = 0;
  if (!__builtin_mul_overflow(more, weight, &sum) && !__builtin_add_overflow(sum, total, &sum) &&
      sum >= -most && sum <= most)
    return sum;
  unpack_give_up(in);
  return total;
}

void count_merge(int64_t *count, Unpacker *in, Weight weight) {
  *count = (int64_t)merge_within(*count, unpack_int(in), weight, INT64_MAX - 1, in);
}

void exact_sum_merge(ExactSum *sum, Unpacker *in, Weight weight, Meter *meter) {
  int32_t *counts[] = {&sum->nans, &sum->infinities[0], &sum->infinities[1]};
  for (size_t i = 0; i < COUNT_OF(counts); i++)
    *counts[i] = (int32_t)merge_within(*counts[i], unpack_int(in), weight, INT32_MAX, in);
  ExactSum other = {.scale = (int16_t)unpack_within(in, 0, MAX_SCALE)};
  int first = (int)unpack_within(in, 0, MAX_PLACE);
  int count = (int)unpack_within(in, 0, MAX_PLACE + 3 - first);
  if (count == 1 || count == 2) unpack_give_up(in);
  for (int i = 0; i < count && !in->failed; i++) {
    int place = first + MIN(i, count - 3); // so that it covers no more digits than the other did
    Int128 *digit = digits_from(sum, place, meter) + (first + i - place);
    *digit = merge_within(*digit, unpack_wide(in), weight, (Int128)1 << 112, in);
  }
  other.near = unpack_wide(in);
  for (int i = 0; other.near && i < 4; i++) add_far(sum, quarter_of(&other, i), weight, meter);
}

void exact_sum_free(ExactSum *sum, Meter *meter) {
  if (sum->count) meter_resize(meter, sum->digits, sum->count * sizeof(Int128), 0);
  *sum = (ExactSum){0};
}
