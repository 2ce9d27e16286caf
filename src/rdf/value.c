#include "rdf/value.h"

#include "base/bytes.h"
#include "rdf/vocab.h"

#include <math.h>

#define ANY ((Int128)(((Uint128)1 << 127) - 1))

typedef struct {
  Str iri;
  ValueType type;
  Int128 min, max; // of an integer type
} Datatype;

#define PLAIN(name, type)                                                                          \
  { STR_INIT(XSD name), type, 0, 0 }
#define INTEGER(name, min, max)                                                                    \
  { STR_INIT(XSD name), VALUE_INTEGER, min, max }

// The first of each type is the one that computed values get.
static const Datatype datatypes[] = {
    INTEGER("integer", -ANY, ANY),
    PLAIN("double", VALUE_DOUBLE),
    PLAIN("decimal", VALUE_DECIMAL),
    PLAIN("dateTime", VALUE_DATE_TIME),
    PLAIN("boolean", VALUE_BOOLEAN),
    PLAIN("float", VALUE_FLOAT),
    PLAIN("string", VALUE_STRING),
    PLAIN("date", VALUE_DATE),
    PLAIN("time", VALUE_TIME),
    PLAIN("dateTimeStamp", VALUE_DATE_TIME),
    PLAIN("duration", VALUE_DURATION),
    PLAIN("yearMonthDuration", VALUE_YEAR_MONTH),
    PLAIN("dayTimeDuration", VALUE_DAY_TIME),
    INTEGER("long", INT64_MIN, INT64_MAX),
    INTEGER("int", INT32_MIN, INT32_MAX),
    INTEGER("short", INT16_MIN, INT16_MAX),
    INTEGER("byte", INT8_MIN, INT8_MAX),
    INTEGER("unsignedLong", 0, UINT64_MAX),
    INTEGER("unsignedInt", 0, UINT32_MAX),
    INTEGER("unsignedShort", 0, UINT16_MAX),
    INTEGER("unsignedByte", 0, UINT8_MAX),
    INTEGER("nonNegativeInteger", 0, ANY),
    INTEGER("positiveInteger", 1, ANY),
    INTEGER("nonPositiveInteger", -ANY, 0),
    INTEGER("negativeInteger", -ANY, -1),
};

static const Datatype *find_datatype(Str iri) {
  for (size_t i = 0; i < COUNT_OF(datatypes); i++)
    if (text_equal(datatypes[i].iri, iri)) return &datatypes[i];
  return NULL;
}

ValueType value_type_of(Str datatype) {
  const Datatype *known = find_datatype(datatype);
  return known ? known->type : VALUE_OTHER;
}

Str value_datatype(ValueType type) {
  for (size_t i = 0; i < COUNT_OF(datatypes); i++)
    if (datatypes[i].type == type) return datatypes[i].iri;
  return STR_NONE;
}

static MomentForm form_of(ValueType type) {
  if (type == VALUE_DATE_TIME) return MOMENT_DATE_TIME;
  return type == VALUE_DATE ? MOMENT_DATE : MOMENT_TIME;
}

static bool parse(Str text, const Datatype *datatype, Value *value) {
  switch (datatype->type) {
  case VALUE_INTEGER:
    return integer_parse(text, &value->integer) && value->integer >= datatype->min &&
           value->integer <= datatype->max;
  case VALUE_DECIMAL: return decimal_parse(text, &value->decimal);
  case VALUE_DOUBLE: return double_parse(text, &value->real);
  case VALUE_FLOAT:
    if (!double_parse(text, &value->real)) return false;
    *value = value_float(value->real);
    return true;
  case VALUE_BOOLEAN:
    value->boolean = str_is(text, "true") || str_is(text, "1");
    return value->boolean || str_is(text, "false") || str_is(text, "0");
  case VALUE_DATE_TIME:
  case VALUE_DATE:
  case VALUE_TIME: return moment_parse(text, form_of(datatype->type), &value->moment);
  case VALUE_DURATION: return duration_parse(text, &value->duration);
  case VALUE_YEAR_MONTH: return duration_parse(text, &value->duration) && !value->duration.micros;
  case VALUE_DAY_TIME: return duration_parse(text, &value->duration) && !value->duration.months;
  default: return true;
  }
}

Value value_parse(Str text, Str datatype) {
  const Datatype *known = find_datatype(datatype);
  Value value = {.type = known ? known->type : VALUE_OTHER};
  return !known || parse(text, known, &value) ? value : (Value){.type = VALUE_MALFORMED};
}

Value value_of(const Term *term) {
  switch (term->kind) {
  case TERM_BLANK: return (Value){.type = VALUE_BLANK};
  case TERM_IRI: return (Value){.type = VALUE_IRI};
  case TERM_TAGGED: return (Value){.type = VALUE_TAGGED};
  default:
    return term->tag.len ? value_parse(term->text, term->tag) : (Value){.type = VALUE_STRING};
  }
}

void value_write(Buf *out, const Value *value) {
  if (value->type == VALUE_INTEGER)
    integer_write(out, value->integer);
  else if (value->type == VALUE_DECIMAL)
    decimal_write(out, value->decimal);
  else if (value->type == VALUE_DOUBLE)
    double_write(out, value->real);
  else if (value->type == VALUE_FLOAT)
    float_write(out, (float)value->real);
  else if (value->type == VALUE_BOOLEAN)
    buf_add_text(out, value->boolean ? "true" : "false");
  else if (value_is_moment(value))
    moment_write(out, value->moment, form_of(value->type));
  else if (value->type == VALUE_YEAR_MONTH && !value->duration.months)
    buf_add_text(out, "P0M");
  else if (value_is_duration(value))
    duration_write(out, value->duration);
}

double value_to_double(const Value *number) {
  if (number->type == VALUE_DECIMAL) return decimal_to_double(number->decimal);
  if (number->type != VALUE_INTEGER) return number->real;
  int64_t small = (int64_t)number->integer;
  return small == number->integer ? (double)small : (double)number->integer;
}

Value value_promote(const Value *number, ValueType type) {
  if (number->type == type) return *number;
  if (type == VALUE_DOUBLE) return value_double(value_to_double(number));
  if (type == VALUE_FLOAT) return value_float(value_to_double(number));
  if (number->integer > ANY / DECIMAL_ONE || number->integer < -ANY / DECIMAL_ONE)
    return VALUE_NONE;
  return value_decimal(number->integer * DECIMAL_ONE);
}

int value_compare_numbers(const Value *a, const Value *b) {
  ValueType type = MAX(a->type, b->type);
  Value x = value_promote(a, type);
  Value y = value_promote(b, type);
  if (type >= VALUE_FLOAT) return isunordered(x.real, y.real) ? UNORDERED : COMPARE(x.real, y.real);
  if (!x.type) return COMPARE(a->integer, 0); // beyond every decimal
  if (!y.type) return COMPARE(0, b->integer);
  return COMPARE(x.integer, y.integer);
}
