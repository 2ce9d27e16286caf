// What a term means: a literal's number, time or truth, as opposed to its spelling.
#pragma once

#include "rdf/number.h"
#include "rdf/term.h"
#include "rdf/time.h"

// A term's number in a Dictionary. 0 is no term: an unbound variable.
typedef uint32_t TermId;

// In the order in which ORDER BY sorts the kinds, and numbers are promoted.
typedef enum {
  VALUE_ERROR, // unbound, or an expression that failed
  VALUE_BLANK,
  VALUE_IRI,
  VALUE_INTEGER,
  VALUE_DECIMAL,
  VALUE_FLOAT,
  VALUE_DOUBLE,
  VALUE_BOOLEAN,
  VALUE_DATE_TIME,
  VALUE_DATE,
  VALUE_TIME,
  VALUE_DURATION,
  VALUE_YEAR_MONTH,
  VALUE_DAY_TIME,
  VALUE_STRING,
  VALUE_TAGGED,
  VALUE_MALFORMED, // a known datatype with text that is none of its values
  VALUE_OTHER,     // an unknown datatype
} ValueType;

typedef struct {
  ValueType type;
  TermId id; // 0 for a computed number, time or truth that has not been given a term yet
  union {
    bool boolean;
    Int128 integer;
    Decimal decimal;
    double real; // a float too
    Moment moment;
    Duration duration;
  };
} Value;

#define VALUE_NONE ((Value){0})

static inline Value value_boolean(bool b) { return (Value){.type = VALUE_BOOLEAN, .boolean = b}; }
static inline Value value_integer(Int128 i) { return (Value){.type = VALUE_INTEGER, .integer = i}; }
static inline Value value_decimal(Decimal d) {
  return (Value){.type = VALUE_DECIMAL, .decimal = d};
}
static inline Value value_double(double d) { return (Value){.type = VALUE_DOUBLE, .real = d}; }
static inline Value value_float(double d) { return (Value){.type = VALUE_FLOAT, .real = (float)d}; }
static inline Value value_date_time(Time time) {
  return (Value){.type = VALUE_DATE_TIME, .moment = {.time = time, .zoned = true}};
}

static inline bool value_is_number(const Value *v) {
  return v->type >= VALUE_INTEGER && v->type <= VALUE_DOUBLE;
}
static inline bool value_is_moment(const Value *v) {
  return v->type >= VALUE_DATE_TIME && v->type <= VALUE_TIME;
}
static inline bool value_is_duration(const Value *v) {
  return v->type >= VALUE_DURATION && v->type <= VALUE_DAY_TIME;
}
static inline bool value_is_text(const Value *v) {
  return v->type == VALUE_STRING || v->type == VALUE_TAGGED;
}
static inline bool value_is_literal(const Value *v) { return v->type > VALUE_IRI; }

// The result has no id.
Value value_of(const Term *term);
Value value_parse(Str text, Str datatype);
// The type that a datatype's well-formed literals have.
ValueType value_type_of(Str datatype);

// The datatype and canonical spelling of a number, time, duration or truth.
Str value_datatype(ValueType type);
void value_write(Buf *out, const Value *value);

double value_to_double(const Value *number);
// Converts a number to a later numeric type; an integer too large for a decimal gives an error.
Value value_promote(const Value *number, ValueType type);

enum { UNORDERED = 2 };
// -1, 0 or 1; UNORDERED if either is NaN.
int value_compare_numbers(const Value *a, const Value *b);
