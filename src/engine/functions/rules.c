// What rule programs compute with. Their numbers are exact and have one spelling each, so that
// equal numbers are the same term.

#include "engine/formula.h"
#include "query/query.h"

static Value canonical(Value value) {
  if (!value_is_number(&value)) return value;
  if (value.type >= VALUE_FLOAT) {
    value.id = 0;
    if (!decimal_from_double(value.real, &value.decimal)) return VALUE_NONE;
    value.type = VALUE_DECIMAL;
  }
  if (value.type == VALUE_INTEGER) return value_integer(value.integer);
  return value.decimal % DECIMAL_ONE ? value_decimal(value.decimal)
                                     : value_integer(value.decimal / DECIMAL_ONE);
}

// A float means the digits that it is written with, not the binary fraction behind them.
static Value as_value(Evaluator *ev, const Call *call) {
  Value value = call->args[0];
  if (value.type == VALUE_FLOAT)
    value = value_parse(term_of_value(ev, &value).text, STR(XSD "double"));
  Value exact = canonical(value);
  return exact.type ? exact : call->args[0];
}

// ASP has no fractions, so programs written for it carry them as strings.
static Value as_number(Evaluator *ev, const Call *call) {
  Value value = call->args[0];
  if (value.type == VALUE_STRING) {
    Str text = dictionary_term(ev->dictionary, value.id)->text;
    value = value_parse(text, STR(XSD "decimal"));
    if (!value_is_number(&value)) value = value_parse(text, STR(XSD "double"));
  }
  return value_is_number(&value) ? canonical(value) : VALUE_NONE;
}

// The quotient is cut towards zero.
static Value divide(UNUSED Evaluator *ev, const Call *call) {
  const Value *args = call->args;
  ValueType type = MAX(args[0].type, args[1].type);
  if (!value_is_number(&args[0]) || !value_is_number(&args[1]) || type > VALUE_DECIMAL)
    return VALUE_NONE;
  Value a = value_promote(&args[0], type);
  Value b = value_promote(&args[1], type);
  if (!a.type || !b.type || !b.integer) return VALUE_NONE;
  if (call->variant == '/') return value_integer(a.integer / b.integer);
  return (Value){type, .integer = a.integer % b.integer};
}

static int rank(const Evaluator *ev, const Value *value) {
  if (value_is_number(value)) return 0;
  if (value->type == VALUE_STRING) return 2;
  return str_is(dictionary_term(ev->dictionary, value->id)->tag, RULE_SYMBOL) ? 1 : 3;
}

// ASP's order of all terms: numbers, symbols, strings, and then whatever else RDF has.
static Value compare(Evaluator *ev, const Call *call) {
  const Value *args = call->args;
  if (value_is_number(&args[0]) && value_is_number(&args[1])) {
    int order = value_compare_numbers(&args[0], &args[1]);
    return order == UNORDERED ? VALUE_NONE : value_integer(order);
  }
  int by_kind = COMPARE(rank(ev, &args[0]), rank(ev, &args[1]));
  if (by_kind) return value_integer(by_kind);
  TermId first = dictionary_add_value(ev->dictionary, &args[0]);
  return value_integer(
      dictionary_compare(ev->dictionary, first, dictionary_add_value(ev->dictionary, &args[1])));
}

static Value microseconds(Evaluator *ev, UNUSED const Call *call) { return value_integer(ev->now); }

const Function rule_functions[] = {
    {"rule value", 1, 1, as_value, 0, 0},
    {"rule number", 1, 1, as_number, 0, 0},
    {"rule /", 2, 2, divide, '/', 0},
    {"rule \\", 2, 2, divide, '\\', 0},
    {"rule order", 2, 2, compare, 0, 0},
    {"rule clock", 0, 0, microseconds, 0, VOLATILE},
    {0},
};
