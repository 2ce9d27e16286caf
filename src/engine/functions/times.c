// The fields of dates and times, and XPath's arithmetic on them and on durations.
#include "engine/formula.h"

#include <math.h>

// Results stay within what the parsers accept.
#define MOST_MICROS (DAY * 365 * 97000)
#define MOST_MONTHS (12 * 97000)

static Value now(Evaluator *ev, UNUSED const Call *call) { return value_date_time(ev->now); }

static Value duration_value(ValueType type, Int128 months, Int128 micros) {
  if (months > MOST_MONTHS || months < -MOST_MONTHS || micros > MOST_MICROS ||
      micros < -MOST_MICROS || months * micros < 0)
    return VALUE_NONE;
  return (Value){.type = type, .duration = {(int64_t)months, (Time)micros}};
}

enum { YEAR, MONTH, DAY_OF_MONTH, HOURS, MINUTES, SECONDS, ZONE_DURATION, ZONE_TEXT };

static Value field(Evaluator *ev, const Call *call) {
  const Value *x = call->args;
  if (!value_is_moment(x) || (x->type == VALUE_TIME && call->variant < HOURS)) return VALUE_NONE;
  Calendar calendar = moment_calendar(x->moment);
  const int64_t whole[] = {calendar.year, calendar.month, calendar.day, calendar.hour,
                           calendar.minute};
  if (call->variant < SECONDS) return value_integer(whole[call->variant]);
  if (call->variant == SECONDS) return value_decimal(calendar.micros * (DECIMAL_ONE / SECOND));
  if (call->variant == ZONE_DURATION)
    return x->moment.zoned ? duration_value(VALUE_DAY_TIME, 0, x->moment.offset * (Int128)MINUTE)
                           : VALUE_NONE;
  ev->text.len = 0;
  moment_write_zone(&ev->text, x->moment);
  return value_of_text(ev, buf_str(&ev->text), STR_NONE);
}

static Value shift(const Value *moment, Duration by, int sign) {
  Calendar calendar = moment_calendar(moment->moment);
  int64_t months = calendar.year * 12 + calendar.month - 1 + sign * by.months;
  calendar.year = floor_divide(months, 12);
  calendar.month = (int)(months - calendar.year * 12) + 1;
  calendar.day = MIN(calendar.day, days_in_month(calendar.year, calendar.month));
  Time local = calendar_time(&calendar) + sign * by.micros;
  if (llabs(local) > MOST_MICROS || (moment->type == VALUE_TIME && by.months)) return VALUE_NONE;
  Time midnight = floor_divide(local, DAY) * DAY;
  if (moment->type == VALUE_DATE) local = midnight;
  if (moment->type == VALUE_TIME)
    local += floor_divide(calendar_time(&calendar), DAY) * DAY - midnight;
  Value result = {.type = moment->type, .moment = moment->moment};
  result.moment.time = local - result.moment.offset * MINUTE;
  return result;
}

static Value scale(const Value *duration, int operation, double factor) {
  double months = (double)duration->duration.months;
  double micros = (double)duration->duration.micros;
  months = floor((operation == '*' ? months * factor : months / factor) + 0.5);
  micros = floor((operation == '*' ? micros * factor : micros / factor) + 0.5);
  return fabs(months) < 0x1p62 && fabs(micros) < 0x1p62
             ? duration_value(duration->type, (int64_t)months, (int64_t)micros)
             : VALUE_NONE;
}

static Value combine_durations(int operation, const Value *a, const Value *b) {
  Duration x = a->duration;
  Duration y = b->duration;
  if (operation == '/') {
    Decimal ratio = 0;
    bool alike = !(x.months | y.months) || !(x.micros | y.micros);
    return alike && decimal_divide(x.months + x.micros, y.months + y.micros, &ratio)
               ? value_decimal(ratio)
               : VALUE_NONE;
  }
  int sign = operation == '-' ? -1 : 1;
  return operation == '*' ? VALUE_NONE
                          : duration_value(a->type == b->type ? a->type : VALUE_DURATION,
                                           x.months + sign * y.months, x.micros + sign * y.micros);
}

Value time_arithmetic(int operation, const Value *a, const Value *b) {
  bool additive = operation == '+' || operation == '-';
  if ((operation == '+' && value_is_duration(a) && value_is_moment(b)) ||
      (operation == '*' && value_is_number(a) && value_is_duration(b)))
    return time_arithmetic(operation, b, a);
  if (value_is_moment(a) && a->type == b->type && operation == '-')
    return duration_value(VALUE_DAY_TIME, 0, a->moment.time - b->moment.time);
  if (value_is_moment(a) && value_is_duration(b) && additive)
    return shift(a, b->duration, operation == '+' ? 1 : -1);
  if (value_is_duration(a) && value_is_duration(b)) return combine_durations(operation, a, b);
  return value_is_duration(a) && value_is_number(b) && !additive
             ? scale(a, operation, value_to_double(b))
             : VALUE_NONE;
}

const Function time_functions[] = {
    {"NOW", 0, 0, now, 0, VOLATILE},      {"YEAR", 1, 1, field, YEAR, 0},
    {"MONTH", 1, 1, field, MONTH, 0},     {"DAY", 1, 1, field, DAY_OF_MONTH, 0},
    {"HOURS", 1, 1, field, HOURS, 0},     {"MINUTES", 1, 1, field, MINUTES, 0},
    {"SECONDS", 1, 1, field, SECONDS, 0}, {"TIMEZONE", 1, 1, field, ZONE_DURATION, 0},
    {"TZ", 1, 1, field, ZONE_TEXT, 0},    {0},
};
