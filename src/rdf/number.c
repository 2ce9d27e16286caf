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
  Uint128 digits = 0;
  Int128 scale = (Int128)fraction.len;
  if (whole.len + fraction.len <= 15 && exponent >= scale - 22 && exponent <= scale + 22 &&
      append_digits(&digits, whole) && append_digits(&digits, fraction)) {
    double size = (double)(int64_t)digits;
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

// The number digits × 10^exponent.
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

// Scales the interval of reals that round to `size` to about eighteen digits, exactly, then drops
// digits while a number in the interval remains. 128 bits suffice for everyday magnitudes.
static Scientific shortest(double size) {
  if (size < 1e-9 || size >= 1e15) return shortest_by_trial(size, false);
  uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  uint64_t hidden = (uint64_t)1 << 52;
  uint64_t mantissa = (bits & (hidden - 1)) | hidden;
  int binary = (int)(bits >> 52) - 1023;
  int scale = 17 - ((binary + 1000) * 30103 / 100000 - 301);
  uint64_t fives = (powers_of_ten[scale / 2] >> scale / 2) *
                   (powers_of_ten[scale - scale / 2] >> (scale - scale / 2));
  int shift = 54 - binary - scale;
  Uint128 middle = (Uint128)(mantissa * 4) * fives;
  uint64_t low = (uint64_t)((middle - (Uint128)fives * (mantissa == hidden ? 1 : 2)) >> shift);
  uint64_t high = (uint64_t)((middle + (Uint128)fives * 2 - 1) >> shift);

  Scientific result = {0, -scale};
  uint64_t unit = 1;
  for (; high / 10000 > low / 10000; high /= 10000, low /= 10000, unit *= 10000)
    result.exponent += 4;
  for (; high / 10 > low / 10; high /= 10, low /= 10, unit *= 10) result.exponent++;
  uint64_t twice = (uint64_t)(middle >> (shift - 1));
  uint64_t nearest = (twice + unit) / (2 * unit);
  bool tie = (twice + unit) % (2 * unit) == 0 && (Uint128)twice << (shift - 1) == middle;
  nearest -= tie && nearest % 2;
  result.digits = MIN(MAX(nearest, low + 1), high);
  return result;
}

// Writes the sign, and all of a value that has no digits to choose.
static bool write_special(Buf *out, double value, const char *zero) {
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

static void write_scientific(Buf *out, Scientific number) {
  size_t first = out->len;
  buf_add_char(out, '0');
  buf_add_uint(out, number.digits);
  size_t places = out->len - first - 2;
  out->ptr[first] = out->ptr[first + 1];
  out->ptr[first + 1] = '.';
  if (!places) buf_add_char(out, '0');
  buf_add_char(out, 'E');
  integer_write(out, number.exponent + (int)places);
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
  Uint128 digits = 0;
  if (text.len || !fraction.len || whole.len + fraction.len > 15 ||
      !append_digits(&digits, whole) || !append_digits(&digits, fraction))
    return false;
  if (negative) buf_add_char(out, '-');
  write_scientific(out, (Scientific){(uint64_t)digits, -(int)fraction.len});
  return true;
}

void float_write(Buf *out, float value) {
  if (!write_special(out, value, "0.0E0"))
    write_scientific(out, shortest_by_trial(fabsf(value), true));
}

static void write_positional(Buf *out, Scientific number) {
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
