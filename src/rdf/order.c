// The order of terms, for ORDER BY, MIN and MAX.
#include "rdf/dictionary.h"

#include <math.h>

static int compare_numbers(const Value *a, const Value *b) {
  if (a->type == b->type && a->type < VALUE_FLOAT) return COMPARE(a->integer, b->integer);
  if (a->type < VALUE_FLOAT && b->type < VALUE_FLOAT) return value_compare_numbers(a, b);
  double x = value_to_double(a);
  double y = value_to_double(b);
  return isunordered(x, y) ? COMPARE(!isnan(x), !isnan(y)) : COMPARE(x, y);
}

int dictionary_compare_values(const Dictionary *dictionary, TermId a, TermId b) {
  if (a == b) return 0;
  const Value *x = dictionary_value(dictionary, a);
  const Value *y = dictionary_value(dictionary, b);
  if (value_is_number(x) && value_is_number(y)) return compare_numbers(x, y);
  if (value_is_duration(x) && value_is_duration(y)) {
    int order = COMPARE(x->duration.months, y->duration.months);
    return order ? order : COMPARE(x->duration.micros, y->duration.micros);
  }
  if (x->type != y->type && !(value_is_text(x) && value_is_text(y)))
    return COMPARE(x->type, y->type);
  if (x->type == VALUE_BOOLEAN) return COMPARE(x->boolean, y->boolean);
  if (value_is_moment(x)) return COMPARE(x->moment.time, y->moment.time);
  const Term *s = dictionary_term(dictionary, a);
  const Term *t = dictionary_term(dictionary, b);
  int order = str_compare(s->text, t->text);
  return order ? order : str_compare(s->tag, t->tag);
}

int dictionary_compare(const Dictionary *dictionary, TermId a, TermId b) {
  int order = dictionary_compare_values(dictionary, a, b);
  if (order || a == b) return order;
  // Exact numbers go before the doubles that they round to, which keeps the order transitive.
  order = COMPARE(dictionary_value(dictionary, a)->type, dictionary_value(dictionary, b)->type);
  if (!order)
    order = str_compare(dictionary_term(dictionary, a)->text, dictionary_term(dictionary, b)->text);
  return order ? order
               : str_compare(dictionary_term(dictionary, a)->tag,
                             dictionary_term(dictionary, b)->tag);
}

static uint64_t ordered_bits(double number) {
  uint64_t bits = 0;
  number += 0.0; // makes -0 into 0
  memcpy(&bits, &number, sizeof bits);
  return isnan(number) ? 0 : bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

uint64_t dictionary_sort_key(const Dictionary *dictionary, TermId id) {
  enum { KIND_BITS = 5 };
  const Value *value = dictionary_value(dictionary, id);
  Str text = dictionary_term(dictionary, id)->text;
  uint64_t kind = value->type;
  uint64_t within = 0;
  if (value_is_number(value)) {
    kind = VALUE_INTEGER;
    within = ordered_bits(value_to_double(value));
  } else if (value_is_moment(value)) {
    within = (uint64_t)value->moment.time ^ (uint64_t)1 << 63;
  } else if (value_is_duration(value)) {
    kind = VALUE_DURATION;
  } else if (value_is_text(value)) {
    kind = VALUE_STRING;
    memcpy(&within, text.ptr, MIN(text.len, sizeof within));
    within = __builtin_bswap64(within);
  }
  return kind << (64 - KIND_BITS) | within >> KIND_BITS;
}
