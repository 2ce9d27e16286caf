// Lengths of time, as XML Schema and as people write them.
#include "rdf/time_text.h"

#define LONGEST_SPAN (DAY * 366 * 10000)

static bool add_scaled(int64_t *total, int64_t count, int64_t unit) {
  return !__builtin_mul_overflow(count, unit, &count) &&
         !__builtin_add_overflow(*total, count, total) && *total <= LONGEST_SPAN;
}

bool duration_parse(Str text, Duration *duration) {
  static const struct {
    char letter;
    int64_t months;
    Time micros;
  } fields[] = {{'Y', 12, 0},   {'M', 1, 0},      {'D', 0, DAY},
                {'H', 0, HOUR}, {'M', 0, MINUTE}, {'S', 0, SECOND}};
  enum { FIRST_CLOCK_FIELD = 3 };
  bool negative = take(&text, '-');
  if (!take(&text, 'P') || !text.len) return false;
  *duration = (Duration){0};
  for (size_t i = 0; i < COUNT_OF(fields) && text.len; i++) {
    if (i == FIRST_CLOCK_FIELD && (!take(&text, 'T') || !text.len)) return false;
    Str rest = text;
    int64_t count = 0;
    int64_t fraction = 0;
    if (!take_number(&rest, &count)) continue;
    if (fields[i].letter == 'S' && take(&rest, '.') && !take_fraction(&rest, &fraction))
      return false;
    if (!take(&rest, fields[i].letter)) continue;
    if (!add_scaled(&duration->months, count, fields[i].months) ||
        !add_scaled(&duration->micros, count, fields[i].micros))
      return false;
    duration->micros += fraction;
    text = rest;
  }
  if (negative) *duration = (Duration){-duration->months, -duration->micros};
  return !text.len;
}

static void write_unit(Buf *out, int64_t count, char letter) {
  if (!count) return;
  buf_add_uint(out, (uint64_t)count);
  buf_add_char(out, letter);
}

void duration_write(Buf *out, Duration duration) {
  int64_t months = llabs(duration.months);
  Time micros = llabs(duration.micros);
  bool zero = !months && !micros;
  buf_add_text(out, duration.months < 0 || duration.micros < 0 ? "-P" : "P");
  write_unit(out, months / 12, 'Y');
  write_unit(out, months % 12, 'M');
  write_unit(out, micros / DAY, 'D');
  if (micros % DAY || zero) buf_add_char(out, 'T');
  write_unit(out, micros % DAY / HOUR, 'H');
  write_unit(out, micros % HOUR / MINUTE, 'M');
  if (!(micros % MINUTE) && !zero) return;
  buf_add_uint(out, (uint64_t)(micros % MINUTE / SECOND));
  write_fraction(out, micros);
  buf_add_char(out, 'S');
}

static Time take_unit(Str *text) {
  static const struct {
    const char *names;
    Time length;
  } units[] = {{"us", 1},
               {"ms msec millisecond milliseconds", MILLISECOND},
               {"s sec secs second seconds", SECOND},
               {"m min mins minute minutes", MINUTE},
               {"h hr hrs hour hours", HOUR},
               {"d day days", DAY},
               {"w week weeks", 7 * DAY}};
  *text = str_trim(*text);
  Str name = {text->ptr, 0};
  while (name.len < text->len && is_letter(name.ptr[name.len])) name.len++;
  *text = str_trim(str_from(*text, name.len));
  for (size_t i = 0; i < COUNT_OF(units); i++)
    for (Str names = str_of(units[i].names); names.ptr;)
      if (str_eq_nocase(str_cut(&names, ' '), name)) return units[i].length;
  return 0;
}

bool span_parse(Str text, Time *span) {
  *span = 0;
  if (str_is(text, "0")) return true;
  // The ISO form is the other one with a P and a T, except that an M before the T means months.
  bool before_t = take(&text, 'P') || take(&text, 'p');
  do {
    if (before_t && (take(&text, 'T') || take(&text, 't'))) before_t = false;
    int64_t count = 0;
    int64_t millionths = 0;
    if (!take_number(&text, &count) || (take(&text, '.') && !take_fraction(&text, &millionths)))
      return false;
    Time unit = 0;
    if (!before_t)
      unit = take_unit(&text);
    else if (take(&text, 'D') || take(&text, 'd'))
      unit = DAY;
    else if (take(&text, 'W') || take(&text, 'w'))
      unit = 7 * DAY;
    if (!unit || !add_scaled(span, count, unit)) return false;
    *span += millionths * unit / 1000000;
  } while (text.len);
  return true;
}
