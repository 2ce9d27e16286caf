// XPath's constructor functions, such as xsd:integer(?x).
#include "engine/formula.h"

#include "rdf/vocab.h"

#include <math.h>

static Value to_string(Evaluator *ev, const Value *x) {
  if (x->type == VALUE_BLANK) return VALUE_NONE;
  ev->text.len = 0;
  bool plain = (x->type == VALUE_DOUBLE || x->type == VALUE_FLOAT) &&
               (x->real == 0 || (fabs(x->real) >= 1e-6 && fabs(x->real) < 1e6));
  double real = x->real;
  if (plain && x->type == VALUE_FLOAT) { // by its own shortest digits, not a double's
    value_write(&ev->text, x);
    plain = double_parse(buf_str(&ev->text), &real);
    ev->text.len = 0;
  }
  if (plain)
    double_write_plain(&ev->text, real);
  else if (value_is_number(x) || x->type == VALUE_BOOLEAN)
    value_write(&ev->text, x);
  else
    buf_add(&ev->text, term_of_value(ev, x).text);
  return value_of_text(ev, buf_str(&ev->text), STR_NONE);
}

static Value to_number(const Value *x, ValueType type) {
  if (x->type <= type || type == VALUE_FLOAT) return value_promote(x, type);
  if (x->type == VALUE_DECIMAL) return value_integer(x->decimal / DECIMAL_ONE);
  if (type == VALUE_INTEGER)
    return fabs(x->real) < 0x1p127 ? value_integer((Int128)x->real) : VALUE_NONE;
  Decimal decimal = 0;
  return decimal_from_double(x->real, &decimal) ? value_decimal(decimal) : VALUE_NONE;
}

static Value to_moment(Value x, ValueType type) {
  if (x.type != type && (x.type == VALUE_TIME || (x.type == VALUE_DATE && type == VALUE_TIME)))
    return VALUE_NONE;
  Calendar calendar = moment_calendar(x.moment);
  if (type == VALUE_DATE)
    calendar = (Calendar){.year = calendar.year, calendar.month, calendar.day};
  if (type == VALUE_TIME)
    calendar = (Calendar){1972, 12, 31, calendar.hour, calendar.minute, calendar.micros};
  x.moment.time = calendar_time(&calendar) - x.moment.offset * MINUTE;
  x.type = type;
  return x;
}

static Value convert(Evaluator *ev, Value x, Str datatype) {
  Value target = {.type = value_type_of(datatype)};
  if (x.type == VALUE_STRING) return value_parse(str_trim(term_of_value(ev, &x).text), datatype);
  x = x.type == VALUE_BOOLEAN ? value_integer(x.boolean) : x;
  if (value_is_number(&x) && target.type == VALUE_BOOLEAN) return value_boolean(truth_of(ev, &x));
  if (value_is_number(&x) && value_is_number(&target)) return to_number(&x, target.type);
  if (value_is_moment(&x) && value_is_moment(&target)) return to_moment(x, target.type);
  if (!value_is_duration(&x) || !value_is_duration(&target)) return VALUE_NONE;
  target.duration = (Duration){target.type == VALUE_DAY_TIME ? 0 : x.duration.months,
                               target.type == VALUE_YEAR_MONTH ? 0 : x.duration.micros};
  return target;
}

static Value cast(Evaluator *ev, const Call *call) {
  Str datatype = str_of(call->formula->function->name);
  if (str_eq(datatype, STR(XSD "string"))) return to_string(ev, call->args);
  Value result = convert(ev, call->args[0], datatype);
  result.id = 0;
  if (result.type && result.type != VALUE_MALFORMED &&
      !str_eq(datatype, value_datatype(result.type))) {
    ev->text.len = 0;
    value_write(&ev->text, &result);
    result = value_of_term(ev, term_literal(buf_str(&ev->text), datatype));
  }
  return result.type == VALUE_MALFORMED ? VALUE_NONE : result;
}

#define CAST(name)                                                                                 \
  { XSD name, 1, 1, cast, 0, 0 }

const Function cast_functions[] = {
    CAST("string"),
    CAST("boolean"),
    CAST("integer"),
    CAST("decimal"),
    CAST("float"),
    CAST("double"),
    CAST("long"),
    CAST("int"),
    CAST("short"),
    CAST("byte"),
    CAST("nonNegativeInteger"),
    CAST("positiveInteger"),
    CAST("dateTime"),
    CAST("date"),
    CAST("time"),
    CAST("duration"),
    CAST("dayTimeDuration"),
    CAST("yearMonthDuration"),
    {0},
};
