#include "mapping/cells.h"

#include <iconv.h>
#include <stdio.h>

#include "rdf/number.h"
#include "rdf/time.h"

static bool is_either(const char *value, const char *a, const char *b) {
  return !value || !strcmp(value, a) || !strcmp(value, b);
}

bool conventions_check(const Conventions *conventions, Error *err) {
  if (!is_either(conventions->date_order, "dmy", "mdy"))
    return fail(err, ERROR_INVALID, "the date order is dmy or mdy, not '%s'",
                conventions->date_order);
  if (!is_either(conventions->decimal_mark, ".", ","))
    return fail(err, ERROR_INVALID, "the decimal mark is . or , and not '%s'",
                conventions->decimal_mark);
  if (conventions->zone && !timezone_is_known(conventions->zone))
    return fail(err, ERROR_INVALID, "'%s' is not a time zone such as UTC, +01:00 or Europe/Rome",
                conventions->zone);
  if (!conventions->encoding) return true;
  iconv_t converter = iconv_open("UTF-8", conventions->encoding);
  return ((intptr_t)converter != -1 && !iconv_close(converter)) ||
         fail(err, ERROR_INVALID, "'%s' is not an encoding such as windows-1252 or UTF-16",
              conventions->encoding);
}

static size_t digits_at(Str text, size_t at) {
  size_t end = at;
  while (end < text.len && is_digit(text.ptr[end])) end++;
  return end - at;
}

// The size of the separator of thousands at `at`, or 0.
static size_t separator_at(Str text, size_t at, char mark) {
  static const char *const separators[] = {",",           ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF",
                                           "\xE2\x80\x99"};
  for (size_t i = 0; i < COUNT_OF(separators); i++) {
    Str separator = str_of(separators[i]);
    if (separator.ptr[0] != mark && str_starts(str_from(text, at), separator) &&
        digits_at(text, at + separator.len) == 3)
      return separator.len;
  }
  return 0;
}

static char guess_mark(Str text) {
  size_t commas = str_count(text, ',');
  size_t points = str_count(text, '.');
  if (commas && points)
    return memrchr(text.ptr, ',', text.len) > memrchr(text.ptr, '.', text.len) ? ',' : '.';
  return commas == 1 || points > 1 ? ',' : '.';
}

bool cell_number(Str *text, char mark, Arena *arena, Error *err) {
  Str rest = str_trim(*text);
  size_t at = rest.len && is_one_of(rest.ptr[0], "+-");
  size_t whole = digits_at(rest, at);
  size_t end = at + whole;
  *text = rest;
  if (end == rest.len ||
      (rest.ptr[end] == '.' && mark != ',' && end + 1 + digits_at(rest, end + 1) == rest.len))
    return true;

  bool has_minus = str_starts(rest, STR("\xE2\x88\x92"));
  if (has_minus)
    return *text = arena_concat(arena, STR("-"), str_from(rest, 3)),
           cell_number(text, mark, arena, err);
  bool can_group = whole && whole <= 3 && rest.ptr[at] != '0';
  if (!mark && can_group && rest.ptr[end] == ',' && digits_at(rest, end + 1) == 3 &&
      end + 4 == rest.len)
    return fail(err, ERROR_INVALID,
                "'%.*s' may have a decimal comma or separate thousands; give --decimal-mark, or "
                "node:decimalMark in the mapping",
                STR_SHORT(rest));
  if (!mark) mark = guess_mark(rest);
  Str plain = {rest.ptr, end};
  for (size_t size; can_group && (size = separator_at(rest, end, mark)); end += size + 3)
    plain = arena_concat(arena, plain, (Str){rest.ptr + end + size, 3});
  if (end < rest.len && rest.ptr[end] == mark) plain = arena_concat(arena, plain, STR(".")), end++;
  plain = arena_concat(arena, plain, str_from(rest, end));
  double value = 0;
  if (double_parse(plain, &value)) *text = plain;
  return true;
}

// Since 1973, a count's size tells its unit.
static bool epoch_time(Str text, Time *time) {
  Decimal count = 0;
  size_t digits = digits_at(text, 0);
  if (digits < 9 || digits > 19 || !decimal_parse(text, &count)) return false;
  for (; digits > 11; digits -= 3) count /= 1000;
  *time = (Time)(count / (DECIMAL_ONE / SECOND));
  return true;
}

// Reads a number of up to four digits, and one of `after` if that is not NULL.
static bool take_field(Str *rest, const char *after, int *value) {
  size_t size = digits_at(*rest, 0);
  int64_t count = 0;
  if (size > 4 || !str_to_count((Str){rest->ptr, size}, &count) ||
      (after && (size == rest->len || !is_one_of(rest->ptr[size], after))))
    return false;
  *value = (int)count;
  *rest = str_from(*rest, size + (after != NULL));
  return true;
}

// Puts the fields in the order year, month, day.
static bool order_date(int *date, Str text, const char *order, Error *err) {
  if (date[0] > 31) return true;
  bool has_points =
      text.ptr[digits_at(text, 0)] == '.'; // no country writes the month first with those
  if (!order && !has_points && date[0] <= 12 && date[1] <= 12 && date[0] != date[1])
    return fail(err, ERROR_INVALID,
                "'%.*s' may have the day or the month first; give --date-order dmy or mdy, or "
                "node:dateOrder in the mapping",
                STR_SHORT(text));
  bool day_first = order ? order[0] == 'd' : has_points || date[0] > 12;
  const int ordered[] = {date[2] + (date[2] < 100 ? 2000 : 0), date[day_first], date[!day_first]};
  memcpy(date, ordered, sizeof ordered);
  return true;
}

static bool local_time(Str text, const Conventions *conventions, Time *time, Error *err) {
  Str rest = text;
  int date[3];
  int hour = 0;
  if (!take_field(&rest, "-/.", date) || !take_field(&rest, "-/.", date + 1) ||
      !take_field(&rest, NULL, date + 2) || !order_date(date, text, conventions->date_order, err))
    return false;
  while (rest.len && is_one_of(rest.ptr[0], " ,T")) rest = str_from(rest, 1);
  if (!rest.len)
    rest = STR("00");
  else if (!take_field(&rest, ":", &hour))
    return false;
  Str half = rest.len > 2 ? str_from(rest, rest.len - 2) : STR_NONE;
  if (str_eq_nocase(half, STR("AM")) || str_eq_nocase(half, STR("PM"))) {
    hour = hour % 12 + (str_eq_nocase(half, STR("PM")) ? 12 : 0);
    rest.len -= 2;
  }
  char iso[96];
  snprintf(iso, sizeof iso, "%04d-%02d-%02dT%02d:%.*s", date[0], date[1], date[2], hour,
           STR_ARG(str_shorten(rest, 40)));
  Error ignored;
  return timestamp_parse(str_of(iso), conventions->zone, time, &ignored);
}

// 20270131, perhaps with 1000 or 100000 after it. As a count since 1970 it would be no recent time.
static bool compact_time(Str text, const char *zone, Time *time) {
  if (digits_at(text, 0) != text.len || (text.len != 8 && text.len != 12 && text.len != 14) ||
      !str_starts(text, STR("20")))
    return false;
  char digits[] = "00000000000000";
  char iso[32];
  memcpy(digits, text.ptr, text.len);
  snprintf(iso, sizeof iso, "%.4s-%.2s-%.2sT%.2s:%.2s:%.2s", digits, digits + 4, digits + 6,
           digits + 8, digits + 10, digits + 12);
  Error ignored;
  return timestamp_parse(str_of(iso), zone, time, &ignored);
}

bool cell_time(Str text, const Conventions *conventions, Time *time, Error *err) {
  text = str_trim(text);
  return compact_time(text, conventions->zone, time) || epoch_time(text, time) ||
         timestamp_parse(text, conventions->zone, time, err) ||
         local_time(text, conventions, time, err);
}
