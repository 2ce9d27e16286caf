#include "rdf/number.h"

#include <math.h>
#include <stdio.h>

#define INT128_LIMIT ((Uint128)1 << 127)

static Uint128 magnitude(Int128 value) { return value < 0 ? -(Uint128)value : (Uint128)value; }

static bool take_sign(Str *text) {
  bool negative = text->len && text->ptr[0] == '-';
  if (negative || (text->len && text->ptr[0] == '+')) *text = str_from(*text, 1);
  return negative;
}

static Str take_digits(Str *text) {
  size_t count = 0;
  while (count < text->len && is_digit(text->ptr[count])) count++;
  Str digits = {text->ptr, count};
  if (count) *text = str_from(*text, count);
  return digits;
}

static Str take_fraction(Str *text) {
  if (!text->len || text->ptr[0] != '.') return STR_NONE;
  *text = str_from(*text, 1);
  return take_digits(text);
}

static bool append_digits(Uint128 *value, Str digits) {
  for (size_t i = 0; i < digits.len; i++) {
    if (*value > INT128_LIMIT / 10) return false;
    *value = *value * 10 + (unsigned)(digits.ptr[i] - '0');
  }
  return true;
}

static bool with_sign(Uint128 size, bool negative, Int128 *value) {
  if (size >= INT128_LIMIT) return false;
  *value = negative ? -(Int128)size : (Int128)size;
  return true;
}

bool integer_parse(Str text, Int128 *value) {
  bool negative = take_sign(&text);
  Str digits = take_digits(&text);
  Uint128 size = 0;
  return digits.len && !text.len && append_digits(&size, digits) &&
         with_sign(size, negative, value);
}

bool decimal_parse(Str text, Decimal *value) {
  bool negative = take_sign(&text);
  Str whole = take_digits(&text);
  Str fraction = take_fraction(&text);
  if (text.len || !(whole.len + fraction.len)) return false;
  fraction.len = MIN(fraction.len, 18);
  Uint128 size = 0;
  return append_digits(&size, whole) && append_digits(&size, fraction) &&
         !__builtin_mul_overflow(size, powers_of_ten[18 - fraction.len], &size) &&
         with_sign(size, negative, value);
}

// For at most nineteen digits in all.
static uint64_t small_digits(Str whole, Str fraction) {
  uint64_t value = 0;
  for (size_t i = 0; i < whole.len; i++) value = value * 10 + (uint64_t)(whole.ptr[i] - '0');
  for (size_t i = 0; i < fraction.len; i++) value = value * 10 + (uint64_t)(fraction.ptr[i] - '0');
  return value;
}

bool double_parse(Str text, double *value) {
  static const double exact[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
  Str rest = text;
  double sign = take_sign(&rest) ? -1 : 1;
  if (str_is(rest, "INF") || str_is(text, "NaN")) {
    *value = rest.ptr[0] == 'I' ? sign * INFINITY : NAN;
    return true;
  }
  Str whole = take_digits(&rest);
  Str fraction = take_fraction(&rest);
  Int128 exponent = 0;
  if (!(whole.len + fraction.len)) return false;
  if (rest.len && ((rest.ptr[0] | 0x20) != 'e' || !integer_parse(str_from(rest, 1), &exponent)))
    return false;

  // One operation on two exact operands rounds correctly, and covers what sensors send.
  Int128 scale = (Int128)fraction.len;
  if (whole.len + fraction.len <= 15 && exponent >= scale - 22 && exponent <= scale + 22) {
    double size = (double)(int64_t)small_digits(whole, fraction);
    *value =
        sign * (exponent < scale ? size / exact[scale - exponent] : size * exact[exponent - scale]);
    return true;
  }
  char *copy = str_dup(text);
  *value = strtod(copy, NULL);
  free(copy);
  return true;
}

static void write_magnitude(Buf *out, Uint128 size) {
  if (size <= UINT64_MAX) {
    buf_add_uint(out, (uint64_t)size);
    return;
  }
  write_magnitude(out, size / DECIMAL_ONE);
  buf_add_padded(out, (uint64_t)(size % DECIMAL_ONE), 18);
}

void integer_write(Buf *out, Int128 value) {
  if (value < 0) buf_add_char(out, '-');
  write_magnitude(out, magnitude(value));
}

void decimal_write(Buf *out, Decimal value) {
  if (value < 0) buf_add_char(out, '-');
  Uint128 whole = magnitude(value) / DECIMAL_ONE;
  uint64_t fraction = (uint64_t)(magnitude(value) - whole * DECIMAL_ONE);
  write_magnitude(out, whole);
  if (!fraction) return;
  size_t places = 18;
  for (; fraction % 10000 == 0; places -= 4) fraction /= 10000;
  for (; fraction % 10 == 0; places--) fraction /= 10;
  buf_add_char(out, '.');
  buf_add_padded(out, fraction, places);
}

// The number digits × 10^exponent. The digits, seventeen at most, may end in zeros.
typedef struct {
  uint64_t digits;
  int exponent;
} Scientific;

static Scientific shortest_by_trial(double size, bool single) {
  char text[32];
  int places = 0;
  for (;; places++) {
    snprintf(text, sizeof text, "%.*e", places, size);
    if (single ? strtof(text, NULL) == (float)size : strtod(text, NULL) == size) break;
  }
  Scientific result = {0};
  const char *at = text;
  for (; *at != 'e'; at++)
    if (is_digit(*at)) result.digits = result.digits * 10 + (uint64_t)(*at - '0');
  result.exponent = (int)strtol(at + 1, NULL, 10) - places;
  return result;
}

#define FIVE_FROM(n) (n), 5 * (n), 25 * (n), 125 * (n), 625 * (n)
static const uint64_t powers_of_five[] = {
    FIVE_FROM(1UL),           FIVE_FROM(3125UL),           FIVE_FROM(9765625UL),
    FIVE_FROM(30517578125UL), FIVE_FROM(95367431640625UL), 298023223876953125UL,
    1490116119384765625UL};

// Scales the interval of reals that round to `size`, exactly, to a width from one up to ten. It
// then holds at most one multiple of ten, which has the fewest digits; failing that, all its
// integers have as many, and the nearest is best. 128 bits suffice for everyday magnitudes.
ALWAYS_INLINE Scientific shortest(double size) {
  if (UNLIKELY(size < 1e-9 || size >= 1e15)) return shortest_by_trial(size, false);
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  uint64_t hidden = (uint64_t)1 << 52;
  uint64_t mantissa = (bits & (hidden - 1)) | hidden;
  bool is_lopsided = mantissa == hidden; // the double below is half as far as the one above
  int binary = (int)(bits >> 52) - 1075;
  int scale = -((binary * 1262611 - is_lopsided * 524031) >> 22); // by log 2 and log 4/3
  uint64_t fives = powers_of_five[scale];
  int shift = (2 - binary - scale) & 63;
  Uint128 middle = (Uint128)(mantissa * 4) * fives;
  uint64_t low = (uint64_t)((middle - (fives << !is_lopsided)) >> shift);
  uint64_t high = (uint64_t)((middle + 2 * fives) >> shift);
  uint64_t half = (uint64_t)1 << (shift - 1);
  uint64_t is_odd = (uint64_t)middle >> shift & 1; // a tie goes to the even one
  uint64_t nearest = (uint64_t)((middle + (half - 1 + is_odd)) >> shift);
  uint64_t rounder = high / 10 * 10;
  return (Scientific){MAX(rounder > low ? rounder : nearest, low + 1), -scale};
}

// Writes the sign, and all of a value that has no digits to choose.
static inline bool write_special(Buf *out, double value, const char *zero) {
  if (signbit(value) && !isnan(value)) buf_add_char(out, '-');
  if (isnan(value))
    buf_add_text(out, "NaN");
  else if (isinf(value))
    buf_add_text(out, "INF");
  else if (value == 0)
    buf_add_text(out, zero);
  else
    return false;
  return true;
}

// The digits of a number below 10^8, one to a byte. Each step halves all the parts at once.
static inline uint64_t eight_digits(uint32_t value) {
  uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
  uint64_t hundreds = fours * 10486 >> 20 & 0x7F0000007F;
  uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
  uint64_t tens = pairs * 103 >> 10 & 0x000F000F000F000F;
  return tens | (pairs - 10 * tens) << 8;
}

ALWAYS_INLINE void write_scientific(Buf *out, Scientific number) {
  size_t count = digit_count(number.digits);
  uint64_t seventeen = number.digits * powers_of_ten[17 - count];
  uint32_t nine = (uint32_t)(seventeen / 100000000);
  uint64_t first = eight_digits(nine % 100000000);
  uint64_t second = eight_digits((uint32_t)(seventeen % 100000000));
  char *at = buf_reserve(out, 20);
  at[0] = (char)('0' + nine / 100000000);
  at[1] = '.';
  memcpy(at + 2, &(uint64_t){first | 0x3030303030303030}, 8);
  memcpy(at + 10, &(uint64_t){second | 0x3030303030303030}, 8);
  at += second ? 18 - __builtin_clzll(second) / 8 : 10 - __builtin_clzll(first | 1) / 8;
  *at++ = 'E';
  int exponent = number.exponent + (int)count - 1;
  bool is_short = exponent >= 0 && exponent < 10;
  if (is_short) *at++ = (char)('0' + exponent);
  out->len = (size_t)(at - out->ptr);
  if (!is_short) integer_write(out, exponent);
}

void double_write(Buf *out, double value) {
  if (!write_special(out, value, "0.0E0")) write_scientific(out, shortest(fabs(value)));
}

bool double_respell(Buf *out, Str text) {
  bool negative = take_sign(&text);
  Str whole = take_digits(&text);
  Str fraction = take_fraction(&text);
  while (str_ends(fraction, STR("0"))) fraction.len--;
  // Any fifteen digits survive a double, so no fewer can stand for the same one.
  if (text.len || !fraction.len || whole.len + fraction.len > 15) return false;
  if (negative) buf_add_char(out, '-');
  write_scientific(out, (Scientific){small_digits(whole, fraction), -(int)fraction.len});
  return true;
}

void float_write(Buf *out, float value) {
  if (!write_special(out, value, "0.0E0"))
    write_scientific(out, shortest_by_trial(fabsf(value), true));
}

static void write_positional(Buf *out, Scientific number) {
  for (; number.digits && number.digits % 10 == 0; number.digits /= 10) number.exponent++;
  size_t places = number.exponent < 0 ? (size_t)-number.exponent : 0;
  buf_add_padded(out, number.digits, places + 1);
  for (int i = 0; i < number.exponent; i++) buf_add_char(out, '0');
  if (!places) return;
  buf_add_char(out, '.');
  char *point = out->ptr + out->len - 1 - places;
  memmove(point + 1, point, places);
  *point = '.';
}

void double_write_plain(Buf *out, double value) {
  if (write_special(out, value, "0")) return;
  double size = fabs(value);
  (size >= 1e-6 && size < 1e21 ? write_positional : write_scientific)(out, shortest(size));
}

bool decimal_multiply(Decimal a, Decimal b, Decimal *product) {
  Uint128 a_whole = magnitude(a) / DECIMAL_ONE;
  Uint128 a_part = magnitude(a) - a_whole * DECIMAL_ONE;
  Uint128 b_whole = magnitude(b) / DECIMAL_ONE;
  Uint128 b_part = magnitude(b) - b_whole * DECIMAL_ONE;
  Uint128 size = 0;
  return !__builtin_mul_overflow(a_whole, magnitude(b), &size) &&
         !__builtin_add_overflow(size, a_part * b_whole + a_part * b_part / DECIMAL_ONE, &size) &&
         with_sign(size, (a < 0) != (b < 0), product);
}

bool decimal_divide(Decimal a, Decimal b, Decimal *quotient) {
  if (!b) return false;
  Uint128 divisor = magnitude(b);
  Uint128 size = 0;
  if (!__builtin_mul_overflow(magnitude(a), DECIMAL_ONE, &size))
    return with_sign(size / divisor, (a < 0) != (b < 0), quotient);
  if (__builtin_mul_overflow(magnitude(a) / divisor, DECIMAL_ONE, &size) || size >= INT128_LIMIT)
    return false;

  // remainder × 10^18 / divisor, a bit of 10^18 at a time, so that nothing outgrows 128 bits.
  Uint128 remainder = magnitude(a) % divisor;
  Uint128 left = 0;
  uint64_t fraction = 0;
  for (int bit = 59; bit >= 0; bit--) {
    left *= 2;
    fraction *= 2;
    if (left >= divisor) left -= divisor, fraction++;
    if ((DECIMAL_ONE >> bit) & 1) left += remainder;
    if (left >= divisor) left -= divisor, fraction++;
  }
  return with_sign(size + fraction, (a < 0) != (b < 0), quotient);
}

double decimal_to_double(Decimal value) {
  // Through its digits, so that 0.1 equals 0.1e0.
  Int128 millionths = value / 1000000000000;
  if (millionths * 1000000000000 == value && magnitude(millionths) < (Uint128)1 << 53)
    return (double)(int64_t)millionths / 1e6;
  Buf text = {0};
  decimal_write(&text, value);
  double result = strtod(buf_text(&text), NULL);
  buf_free(&text);
  return result;
}

bool decimal_from_double(double value, Decimal *decimal) {
  if (!isfinite(value)) return false;
  Buf text = {0};
  if (value < 0) buf_add_char(&text, '-');
  write_positional(&text, value == 0 ? (Scientific){0} : shortest(fabs(value)));
  bool fits = decimal_parse(buf_str(&text), decimal);
  buf_free(&text);
  return fits;
}
