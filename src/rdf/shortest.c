// Doubles with the fewest digits that read back as the same value.
#include "rdf/shortest.h"

#include "base/bytes.h"
#include "rdf/number.h"

#include <math.h>
#include <stdio.h>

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
  nearest ^= (nearest ^ rounder) & -(uint64_t)(rounder > low); // a branch would be a guess
  return (Scientific){MAX(nearest, low + 1), -scale};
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

static inline uint16_t two_digits(uint16_t value) {
  return (uint16_t)(value / 10 | value % 10 << 8);
}

// Each stage is a loop of its own, and the compiler makes vector code of the one over `fours`.
ALWAYS_INLINE void set_figures(Figures *figures, const Scientific *numbers, size_t count) {
  uint64_t seventeens[FIGURES_TOGETHER];
  uint16_t fours[4 * FIGURES_TOGETHER];
  uint16_t pairs[8 * FIGURES_TOGETHER]; // of digits, one to a byte
  for (size_t i = 0; i < count; i++) {
    size_t digits = digit_count(numbers[i].digits);
    seventeens[i] = numbers[i].digits * powers_of_ten[17 - digits];
    figures[i].exponent = numbers[i].exponent + (int)digits - 1;
  }
  for (size_t i = 0; i < count; i++) {
    uint32_t nine = (uint32_t)(seventeens[i] / 100000000);
    uint32_t eight = (uint32_t)(seventeens[i] % 100000000);
    figures[i].lead = (char)('0' + nine / 100000000);
    fours[4 * i] = (uint16_t)(nine / 10000 - nine / 100000000 * 10000);
    fours[4 * i + 1] = (uint16_t)(nine % 10000);
    fours[4 * i + 2] = (uint16_t)(eight / 10000);
    fours[4 * i + 3] = (uint16_t)(eight % 10000);
  }
  for (size_t i = 0; i < 4 * count; i++) {
    pairs[2 * i] = two_digits(fours[i] / 100);
    pairs[2 * i + 1] = two_digits(fours[i] % 100);
  }
  for (size_t i = 0; i < count; i++) {
    uint64_t first = load_word((const char *)&pairs[8 * i], 8);
    uint64_t second = load_word((const char *)&pairs[8 * i + 4], 8);
    uint64_t is_short = -(uint64_t)!second;
    figures[i].first = first | 0x3030303030303030;
    figures[i].second = second | 0x3030303030303030;
    figures[i].places =
        (uint8_t)(8 + (8 & ~is_short) - __builtin_clzll(second | ((first | 1) & is_short)) / 8);
  }
}

void figures_find(const double *sizes, size_t count, Figures *figures) {
  Scientific numbers[FIGURES_TOGETHER];
  for (size_t i = 0; i < count; i++) numbers[i] = shortest(sizes[i]);
  set_figures(figures, numbers, count);
}

ALWAYS_INLINE void write_figures(Buf *out, Figures figures) {
  char *at = buf_reserve(out, 20);
  bool is_short = figures.exponent >= 0 && figures.exponent < 10;
  out->len += 3 + (size_t)figures.places + is_short;
  at[0] = figures.lead;
  at[1] = '.';
  memcpy(at + 2, &figures.first, 8);
  memcpy(at + 10, &figures.second, 8);
  at[2 + figures.places] = 'E';
  if (is_short)
    at[3 + figures.places] = (char)('0' + figures.exponent);
  else
    integer_write(out, figures.exponent);
}

void figures_write(Buf *out, const Figures *figures) { write_figures(out, *figures); }

ALWAYS_INLINE void write_scientific(Buf *out, Scientific number) {
  Figures figures;
  set_figures(&figures, &number, 1);
  write_figures(out, figures);
}

void scientific_write(Buf *out, uint64_t digits, int exponent) {
  write_scientific(out, (Scientific){digits, exponent});
}

void double_write(Buf *out, double value) {
  if (!write_special(out, value, "0.0E0")) write_scientific(out, shortest(fabs(value)));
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

bool decimal_from_double(double value, Decimal *decimal) {
  if (!isfinite(value)) return false;
  Buf text = {0};
  if (value < 0) buf_add_char(&text, '-');
  write_positional(&text, value == 0 ? (Scientific){0} : shortest(fabs(value)));
  bool fits = decimal_parse(buf_str(&text), decimal);
  buf_free(&text);
  return fits;
}
