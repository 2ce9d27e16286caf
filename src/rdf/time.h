// Dates, times and durations as text.
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "base/error.h"

// A point in time as XML Schema has it.
typedef struct {
  Time time;      // UTC; a moment without a zone is read as if it were in UTC
  int16_t offset; // minutes east of UTC
  bool zoned;
} Moment;

typedef struct {
  int64_t months;
  Time micros;
} Duration;

typedef struct {
  int64_t year;
  int month, day, hour, minute;
  Time micros; // within the minute
} Calendar;

typedef enum { MOMENT_DATE = 1, MOMENT_TIME = 2, MOMENT_DATE_TIME = 3 } MomentForm;

static inline int64_t floor_divide(int64_t a, int64_t b) { return a / b - (a % b < 0); }

Calendar calendar_of(Time time);
Time calendar_time(const Calendar *calendar);
int days_in_month(int64_t year, int month);

// The lexical forms of xsd:dateTime, xsd:date and xsd:time. Digits past microseconds are dropped.
MUST_USE bool moment_parse(Str text, MomentForm form, Moment *moment);
void moment_write(Buf *out, Moment moment, MomentForm form);
// "Z", "+01:00", or nothing for a moment without a zone.
void moment_write_zone(Buf *out, Moment moment);
// The fields as the clock in the moment's own zone shows them.
Calendar moment_calendar(Moment moment);

MUST_USE bool duration_parse(Str text, Duration *duration);
void duration_write(Buf *out, Duration duration);

// A timestamp as people and devices write it: an xsd:dateTime, or that with a space for the T,
// without seconds, or with a zone such as +02 or +0200. `zone` is for one that names no zone: NULL
// for UTC, or something that timezone_is_known accepts.
MUST_USE bool timestamp_parse(Str text, const char *zone, Time *time, Error *err);
// In UTC, with three or six decimals.
void timestamp_write(Buf *out, Time time);

typedef struct {
  char text[40];
} TimeText;

TimeText timestamp_text(Time time);

// A fixed length of time: "PT10S" in any case, or numbers with units such as "500ms" and "1h30m".
MUST_USE bool span_parse(Str text, Time *span);

// "UTC", an offset such as "+01:00", or a name from the system's database such as "Europe/Rome".
bool timezone_is_known(const char *zone);
