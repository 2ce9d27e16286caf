#include "rdf/time.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "rdf/time_text.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#define LAST_YEAR 99999

static bool is_leap(int64_t year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

int days_in_month(int64_t year, int month) {
  static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
  return days[month - 1] + (month == 2 && is_leap(year));
}

// Days from the epoch to the first of January.
static int64_t year_start(int64_t year) {
  int64_t before = year - 1;
  return before * 365 + floor_divide(before, 4) - floor_divide(before, 100) +
         floor_divide(before, 400) - 719162;
}

Time calendar_time(const Calendar *calendar) {
  static const int month_start[] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  int64_t days = year_start(calendar->year) + month_start[calendar->month - 1] +
                 (calendar->month > 2 && is_leap(calendar->year)) + calendar->day - 1;
  return days * DAY + calendar->hour * HOUR + calendar->minute * MINUTE + calendar->micros;
}

Calendar calendar_of(Time time) {
  int64_t days = floor_divide(time, DAY);
  Time within = time - days * DAY;
  Calendar calendar = {.year = 1971 + floor_divide(days * 400, 146097),
                       .month = 1,
                       .hour = (int)(within / HOUR),
                       .minute = (int)(within % HOUR / MINUTE),
                       .micros = within % MINUTE};
  while (year_start(calendar.year) > days) calendar.year--;
  calendar.day = (int)(days - year_start(calendar.year)) + 1;
  while (calendar.day > days_in_month(calendar.year, calendar.month))
    calendar.day -= days_in_month(calendar.year, calendar.month++);
  return calendar;
}

Calendar moment_calendar(Moment moment) {
  return calendar_of(moment.time + moment.offset * MINUTE);
}

static bool take_pair(Str *text, int max, int *value) {
  if (text->len < 2 || !is_digit(text->ptr[0]) || !is_digit(text->ptr[1])) return false;
  *value = (text->ptr[0] - '0') * 10 + text->ptr[1] - '0';
  *text = str_from(*text, 2);
  return *value <= max;
}

static bool take_date(Str *text, Calendar *calendar) {
  bool negative = take(text, '-');
  size_t digits = take_number(text, &calendar->year);
  if (digits < 4 || calendar->year > LAST_YEAR || (digits > 4 && calendar->year < 10000))
    return false;
  if (negative) calendar->year = -calendar->year;
  return take(text, '-') && take_pair(text, 12, &calendar->month) && calendar->month &&
         take(text, '-') &&
         take_pair(text, days_in_month(calendar->year, calendar->month), &calendar->day) &&
         calendar->day;
}

static bool take_seconds(Str *text, bool loose, Time *micros) {
  int second = 0;
  if (take(text, ':') ? !take_pair(text, 59, &second) : !loose) return false;
  *micros = second * SECOND;
  return !(take(text, '.') || (loose && take(text, ','))) || take_fraction(text, micros);
}

static bool parse_zone(Str text, bool loose, Moment *moment) {
  moment->offset = 0;
  moment->zoned = true;
  if (str_is(text, "Z")) return true;
  if (loose) take(&text, ' ');

  moment->zoned = text.len > 0;
  if (!text.len || str_is(text, "Z") || (loose && (str_is(text, "z") || str_is(text, "UTC"))))
    return true;
  bool negative = take(&text, '-');
  int hours = 0;
  int minutes = 0;
  if ((!negative && !take(&text, '+')) || !take_pair(&text, 14, &hours)) return false;
  if (!loose || text.len) {
    if (!take(&text, ':') && !loose) return false;
    if (!take_pair(&text, hours == 14 ? 0 : 59, &minutes)) return false;
  }
  moment->offset = (int16_t)((hours * 60 + minutes) * (negative ? -1 : 1));
  return !text.len;
}

// Reads up to the minutes, and gives the start of that minute.
NOINLINE static bool take_minute(Str *text, MomentForm form, bool loose, Time *minute) {
  Calendar calendar = {1972, 12, 31}; // XPath's date for comparing times
  if ((form & MOMENT_DATE) && !take_date(text, &calendar)) return false;
  if (form == MOMENT_DATE_TIME && !take(text, 'T') &&
      !(loose && (take(text, ' ') || take(text, 't'))))
    return false;
  if ((form & MOMENT_TIME) && (!take_pair(text, 24, &calendar.hour) || !take(text, ':') ||
                               !take_pair(text, 59, &calendar.minute)))
    return false;
  Time micros = 0;
  Str rest = *text;
  if (calendar.hour == 24 && (calendar.minute || !take_seconds(&rest, loose, &micros) || micros))
    return false;
  if (form == MOMENT_TIME) calendar.hour %= 24;
  *minute = calendar_time(&calendar);
  return true;
}

// A stream's timestamps mostly share their minute with the one before.
static bool take_usual_minute(Str *text, bool loose, Time *minute) {
  static _Thread_local struct {
    char text[16];
    Time minute;
  } last = {"1970-01-01T00:00", 0};
  if (bytes_start(text->ptr, str_end(*text), (Str){last.text, sizeof last.text}) &&
      (loose || last.text[10] == 'T')) {
    *text = str_from(*text, sizeof last.text);
    *minute = last.minute;
    return true;
  }
  Str rest = *text;
  Time start = 0;
  if (!take_minute(&rest, MOMENT_DATE_TIME, loose, &start)) return false;
  if (text->len - rest.len == sizeof last.text && !str_starts(str_from(*text, 11), STR("24"))) {
    memcpy(last.text, text->ptr, sizeof last.text);
    last.minute = start;
  }
  *text = rest;
  *minute = start;
  return true;
}

static bool parse_moment(Str text, MomentForm form, bool loose, Moment *moment) {
  Time minute = 0;
  Time micros = 0;
  if (!text.len || !(form == MOMENT_DATE_TIME ? take_usual_minute(&text, loose, &minute)
                                              : take_minute(&text, form, loose, &minute)))
    return false;
  if (((form & MOMENT_TIME) && !take_seconds(&text, loose, &micros)) ||
      !parse_zone(text, loose, moment))
    return false;
  moment->time = minute - moment->offset * MINUTE + micros;
  return true;
}

bool moment_parse(Str text, MomentForm form, Moment *moment) {
  return parse_moment(text, form, false, moment);
}

static void write_field(Buf *out, char separator, int64_t value) {
  char *at = buf_reserve(out, 3);
  if (separator) *at++ = separator;
  *at++ = (char)('0' + value / 10);
  *at++ = (char)('0' + value % 10);
  out->len = (size_t)(at - out->ptr);
}

static void write_calendar(Buf *out, const Calendar *calendar, MomentForm form) {
  if (form & MOMENT_DATE) {
    if (calendar->year < 0) buf_add_char(out, '-');
    buf_add_padded(out, (uint64_t)llabs(calendar->year), 4);
    write_field(out, '-', calendar->month);
    write_field(out, '-', calendar->day);
  }
  if (form & MOMENT_TIME) {
    write_field(out, form == MOMENT_TIME ? '\0' : 'T', calendar->hour);
    write_field(out, ':', calendar->minute);
    write_field(out, ':', calendar->micros / SECOND);
  }
}

void moment_write_zone(Buf *out, Moment moment) {
  if (moment.offset) {
    write_field(out, moment.offset < 0 ? '-' : '+', abs(moment.offset) / 60);
    write_field(out, ':', abs(moment.offset) % 60);
  } else if (moment.zoned) {
    buf_add_char(out, 'Z');
  }
}

void moment_write(Buf *out, Moment moment, MomentForm form) {
  Calendar calendar = moment_calendar(moment);
  write_calendar(out, &calendar, form);
  if (form & MOMENT_TIME) write_fraction(out, calendar.micros);
  moment_write_zone(out, moment);
}

void timestamp_write(Buf *out, Time time) {
  Calendar calendar = calendar_of(time);
  write_calendar(out, &calendar, MOMENT_DATE_TIME);
  uint64_t micros = (uint64_t)(calendar.micros % SECOND);
  buf_add_char(out, '.');
  buf_add_padded(out, micros % 1000 ? micros : micros / 1000, micros % 1000 ? 6 : 3);
  buf_add_char(out, 'Z');
}

TimeText timestamp_text(Time time) {
  Buf text = {0};
  timestamp_write(&text, time);
  TimeText result;
  snprintf(result.text, sizeof result.text, "%s", buf_text(&text));
  buf_free(&text);
  return result;
}

// The C library applies a zone only through TZ. Nothing else in wesp uses local time.
static Time offset_at(const char *zone, Time time) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static char setting[80];
  time_t seconds = floor_divide(time, SECOND);
  struct tm local = {0};
  pthread_mutex_lock(&lock);
  if (strcmp(setting + strlen("TZ=:"), zone) != 0) {
    snprintf(setting, sizeof setting, "TZ=:%s", zone);
    putenv(setting);
    tzset();
  }
  localtime_r(&seconds, &local);
  pthread_mutex_unlock(&lock);
  return local.tm_gmtoff * SECOND;
}

bool timezone_is_known(const char *zone) {
  Moment moment;
  if (*zone && parse_zone(str_of(zone), true, &moment)) return true;
  char *path = mem_printf("/usr/share/zoneinfo/%s", zone);
  struct stat status;
  bool known = is_letter(zone[0]) && strlen(zone) < 64 && !strchr(zone, '.') &&
               !stat(path, &status) && S_ISREG(status.st_mode);
  free(path);
  if (known) offset_at(zone, 0); // changes the environment now, before other threads may read it
  return known;
}

// A local time that occurs twice, as clocks go back, is the first. One that clocks skip is false.
__attribute__((noinline)) static bool from_local(const char *zone, Time local, Time *time) {
  Moment fixed;
  if (parse_zone(str_of(zone), true, &fixed)) {
    *time = local - fixed.offset * MINUTE;
    return true;
  }
  for (Time probe = local - DAY; probe <= local + DAY; probe += 2 * DAY) {
    Time offset = offset_at(zone, probe);
    *time = local - offset;
    if (offset_at(zone, *time) == offset) return true;
  }
  return false;
}

FLATTEN bool timestamp_parse(Str text, const char *zone, Time *time, Error *err) {
  Moment moment;
  bool is_bare = text.len && is_digit(text.ptr[0]) && str_end(text)[-1] > ' ';
  if (!parse_moment(is_bare ? text : str_trim(text), MOMENT_DATE_TIME, true, &moment))
    return fail(err, ERROR_INVALID,
                "'%.*s' is not a possible time; write it like 2027-01-31T10:00:00Z",
                STR_SHORT(text));
  *time = moment.time;
  if (moment.zoned || !zone || from_local(zone, moment.time, time)) return true;
  return fail(err, ERROR_INVALID, "'%.*s' is not a possible time in %s, where the clocks skip it",
              STR_SHORT(text), zone);
}
