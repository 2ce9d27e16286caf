#include "rdf/number.h"

#include <math.h>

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

bool double_respell(Buf *out, Str text) {
  bool negative = take_sign(&text);
  Str whole = take_digits(&text);
  Str fraction = take_fraction(&text);
  while (str_ends(fraction, STR("0"))) fraction.len--;
  // Any fifteen digits survive a double, so no fewer can stand for the same one.
  if (text.len || !fraction.len || whole.len + fraction.len > 15) return false;
  if (negative) buf_add_char(out, '-');
  scientific_write(out, small_digits(whole, fraction), -(int)fraction.len);
  return true;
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
