// One text as every kind of time, duration and number. What is written must read back the same.
#include "targets.h"

#include "mapping/cells.h"
#include "rdf/value.h"
#include "rdf/vocab.h"

#include <math.h>

static bool values_are_same(const Value *a, const Value *b) {
  if (a->type != b->type) return false;
  if (value_is_moment(a))
    return a->moment.time == b->moment.time && a->moment.offset == b->moment.offset &&
           a->moment.zoned == b->moment.zoned;
  if (value_is_duration(a))
    return a->duration.months == b->duration.months && a->duration.micros == b->duration.micros;
  if (a->type == VALUE_BOOLEAN) return a->boolean == b->boolean;
  return !value_compare_numbers(a, b) || (isnan(value_to_double(a)) && isnan(value_to_double(b)));
}

static void check_value(Str text, ValueType type) {
  Value value = value_parse(text, value_datatype(type));
  if (value.type != type) return;
  Buf out = {0};
  value_write(&out, &value);
  Value again = value_parse(buf_str(&out), value_datatype(type));
  REQUIRE(values_are_same(&value, &again));
  buf_free(&out);
}

// The C library is the judge of the short cuts.
static void check_double(Str text) {
  double value = 0;
  Buf respelt = {0};
  Buf written = {0};
  if (!double_parse(text, &value) || isnan(value)) return;
  buf_add(&written, text);
  REQUIRE(strtod(buf_text(&written), NULL) == value);
  written.len = 0;
  double_write(&written, value);
  REQUIRE(!double_respell(&respelt, text) || str_eq(buf_str(&respelt), buf_str(&written)));
  written.len = 0;
  if (isfinite(value)) double_write_plain(&written, value);
  REQUIRE(!written.len || strtod(buf_text(&written), NULL) == value);
  buf_free(&respelt);
  buf_free(&written);
}

static void check_cell(Str text, const Conventions *conventions) {
  Error err = {0};
  Time time = 0;
  Time again = 0;
  if (succeeded(cell_time(text, conventions, &time, &err), &err)) {
    TimeText written = timestamp_text(time);
    REQUIRE(timestamp_parse(str_of(written.text), NULL, &again, &err) && again == time);
  }
  Arena arena = {0};
  const char *mark = conventions->decimal_mark ? conventions->decimal_mark : "";
  succeeded(cell_number(&text, *mark, &arena, &err), &err);
  arena_free(&arena);
}

static void check_span(Str text) {
  Time span = 0;
  Time again = 0;
  if (!span_parse(text, &span)) return;
  Buf out = {0};
  duration_write(&out, (Duration){.micros = span});
  REQUIRE(span >= 0 && span_parse(buf_str(&out), &again) && again == span);
  buf_free(&out);
}

void fuzz_time(Str input) {
  static const Conventions conventions[] = {
      {0}, {NULL, "dmy", ",", "Europe/Rome"}, {NULL, "mdy", ".", "-14:00"}};
  for (ValueType type = VALUE_INTEGER; type <= VALUE_DAY_TIME; type++) check_value(input, type);
  for (size_t i = 0; i < COUNT_OF(conventions); i++) check_cell(input, &conventions[i]);
  check_double(input);
  check_span(input);
}
