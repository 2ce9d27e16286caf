// Connectives, conditionals and comparisons.
#include "engine/formula.h"

static Value argument(Evaluator *ev, const Call *call, size_t index) {
  return formula_value(call->formula->args[index], ev, call->row);
}

static int truth_of_argument(Evaluator *ev, const Call *call, size_t index) {
  Value value = argument(ev, call, index);
  return truth_of(ev, &value);
}

static Value from_truth(int truth) { return truth < 0 ? VALUE_NONE : value_boolean(truth); }

// The variant is the truth that settles it: true for ||, false for &&.
static Value connect(Evaluator *ev, const Call *call) {
  int left = truth_of_argument(ev, call, 0);
  if (left == call->variant) return from_truth(left);
  int right = truth_of_argument(ev, call, 1);
  return from_truth(right == call->variant ? right : MIN(left, right));
}

static Value negate(Evaluator *ev, const Call *call) {
  int truth = truth_of(ev, &call->args[0]);
  return from_truth(truth < 0 ? truth : !truth);
}

static Value bound(Evaluator *ev, const Call *call) {
  return value_boolean(argument(ev, call, 0).type != VALUE_ERROR);
}

static Value choose(Evaluator *ev, const Call *call) {
  int truth = truth_of_argument(ev, call, 0);
  return truth < 0 ? VALUE_NONE : argument(ev, call, truth ? 1 : 2);
}

static Value coalesce(Evaluator *ev, const Call *call) {
  Value value = VALUE_NONE;
  for (size_t i = 0; i < call->count && !value.type; i++) value = argument(ev, call, i);
  return value;
}

enum { INCOMPARABLE = UNORDERED + 1, INDETERMINATE };

static int compare_moments(const Value *a, const Value *b) {
  // A time of day without a zone is taken as UTC, but a bare date is no particular instant.
  bool vague = a->type == VALUE_DATE && a->moment.zoned != b->moment.zoned &&
               llabs(a->moment.time - b->moment.time) <= 14 * HOUR;
  return vague ? INDETERMINATE : COMPARE(a->moment.time, b->moment.time);
}

static int compare_durations(Duration a, Duration b) {
  int months = COMPARE(a.months, b.months);
  int micros = COMPARE(a.micros, b.micros);
  return months * micros < 0 ? INCOMPARABLE : COMPARE(months + micros, 0);
}

// -1, 0, 1, or one of the three ways to have no order.
static int compare(Evaluator *ev, const Value *a, const Value *b) {
  if (value_is_number(a) && value_is_number(b)) return value_compare_numbers(a, b);
  if (value_is_duration(a) && value_is_duration(b))
    return compare_durations(a->duration, b->duration);
  if (a->type != b->type) return INCOMPARABLE;
  if (a->type == VALUE_BOOLEAN) return COMPARE(a->boolean, b->boolean);
  if (value_is_moment(a)) return compare_moments(a, b);
  if (!value_is_text(a)) return INCOMPARABLE;
  const Term *x = dictionary_term(ev->dictionary, a->id);
  const Term *y = dictionary_term(ev->dictionary, b->id);
  return str_eq_nocase(x->tag, y->tag) ? str_compare(x->text, y->text) : INCOMPARABLE;
}

// 1, 0, or -1 where an unknown datatype leaves it open.
static int equals(Evaluator *ev, const Value *a, const Value *b) {
  if (!a->type || !b->type) return -1;
  if (!value_is_literal(a) || !value_is_literal(b) || a->type == VALUE_TAGGED ||
      b->type == VALUE_TAGGED)
    return a->id == b->id;
  if (a->type >= VALUE_MALFORMED || b->type >= VALUE_MALFORMED) return a->id == b->id ? 1 : -1;
  if (a->type == VALUE_STRING) return a->id == b->id;
  int order = compare(ev, a, b);
  return order == INDETERMINATE ? -1 : order == 0;
}

// The variant is the answer for equal values.
static Value equality(Evaluator *ev, const Call *call) {
  int equal = equals(ev, &call->args[0], &call->args[1]);
  return from_truth(equal < 0 ? equal : equal == call->variant);
}

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

static Value ordering(Evaluator *ev, const Call *call) {
  int order = compare(ev, &call->args[0], &call->args[1]);
  return order > UNORDERED ? VALUE_NONE : value_boolean(call->variant >> (order + 1) & 1);
}

static Value is_in(Evaluator *ev, const Call *call) {
  Value wanted = argument(ev, call, 0);
  int result = 0;
  for (size_t i = 1; i < call->count && result < 1; i++) {
    Value candidate = argument(ev, call, i);
    int equal = equals(ev, &wanted, &candidate);
    if (equal) result = equal;
  }
  return from_truth(result);
}

static Value same_term(Evaluator *ev, const Call *call) {
  TermId first = dictionary_add_value(ev->dictionary, &call->args[0]);
  return value_boolean(first == dictionary_add_value(ev->dictionary, &call->args[1]));
}

const Function logic_functions[] = {
    {"||", 2, 2, connect, true, LAZY},
    {"&&", 2, 2, connect, false, LAZY},
    {"!", 1, 1, negate, 0, 0},
    {"BOUND", 1, 1, bound, 0, LAZY},
    {"IF", 3, 3, choose, 0, LAZY},
    {"COALESCE", 0, ANY_COUNT, coalesce, 0, LAZY},
    {"IN", 1, ANY_COUNT, is_in, 0, LAZY},
    {"=", 2, 2, equality, true, 0},
    {"!=", 2, 2, equality, false, 0},
    {"<", 2, 2, ordering, LESS, 0},
    {"<=", 2, 2, ordering, LESS | EQUAL, 0},
    {">", 2, 2, ordering, GREATER, 0},
    {">=", 2, 2, ordering, GREATER | EQUAL, 0},
    {"sameTerm", 2, 2, same_term, 0, 0},
    {0},
};
