// Arithmetic, rounding and XPath's math: functions.
#include "engine/formula.h"

#include "base/random.h"
#include "rdf/vocab.h"

#include <math.h>

static double real_arithmetic(int operation, double a, double b) {
  switch (operation) {
  case '+': return a + b;
  case '-': return a - b;
  case '*': return a * b;
  default: return a / b;
  }
}

static bool exact_arithmetic(int operation, const Value *a, const Value *b, Int128 *result) {
  switch (operation) {
  case '+': return !__builtin_add_overflow(a->integer, b->integer, result);
  case '-': return !__builtin_sub_overflow(a->integer, b->integer, result);
  case '*':
    return a->type == VALUE_INTEGER ? !__builtin_mul_overflow(a->integer, b->integer, result)
                                    : decimal_multiply(a->decimal, b->decimal, result);
  default: return decimal_divide(a->integer, b->integer, result); // the scale of both cancels
  }
}

Value number_arithmetic(int operation, const Value *a, const Value *b) {
  ValueType type = MAX(a->type, b->type);
  Value result = {.type = type == VALUE_INTEGER && operation == '/' ? VALUE_DECIMAL : type};
  // A decimal is scaled by an integer without making that a decimal first.
  if (a->type == VALUE_DECIMAL && b->type == VALUE_INTEGER && operation == '/')
    return b->integer ? value_decimal(a->decimal / b->integer) : VALUE_NONE;
  if (type == VALUE_DECIMAL && a->type != b->type && operation == '*')
    return __builtin_mul_overflow(a->integer, b->integer, &result.integer) ? VALUE_NONE : result;
  Value x = value_promote(a, type);
  Value y = value_promote(b, type);
  if (type >= VALUE_FLOAT)
    return (type == VALUE_FLOAT ? value_float
                                : value_double)(real_arithmetic(operation, x.real, y.real));
  const Int128 least = (Int128)((Uint128)1 << 127); // has no negation, so it counts as overflow
  return x.type && y.type && exact_arithmetic(operation, &x, &y, &result.integer) &&
                 result.integer != least
             ? result
             : VALUE_NONE;
}

static Value arithmetic(UNUSED Evaluator *ev, const Call *call) {
  const Value *args = call->args;
  return (value_is_number(&args[0]) && value_is_number(&args[1])
              ? number_arithmetic
              : time_arithmetic)(call->variant, &args[0], &args[1]);
}

enum { SAME, NEGATE, ABSOLUTE, FLOOR, CEILING, ROUND };

static double adjust_real(int how, double x) {
  switch (how) {
  case NEGATE: return -x;
  case ABSOLUTE: return fabs(x);
  case FLOOR: return floor(x);
  case CEILING: return ceil(x);
  case ROUND: return copysign(x - floor(x) >= 0.5 ? ceil(x) : floor(x), x);
  default: return x;
  }
}

static Value adjust(UNUSED Evaluator *ev, const Call *call) {
  Value x = call->args[0];
  int how = call->variant;
  x.id = 0;
  if (value_is_duration(&x) && how == NEGATE)
    x.duration = (Duration){-x.duration.months, -x.duration.micros};
  else if (!value_is_number(&x))
    return VALUE_NONE;
  else if (x.type >= VALUE_FLOAT)
    x.real = adjust_real(how, x.real);
  else if (how == NEGATE || (how == ABSOLUTE && x.integer < 0))
    x.integer = -x.integer;
  if (x.type != VALUE_DECIMAL || how < FLOOR) return x;
  Decimal fraction = (x.decimal % DECIMAL_ONE + DECIMAL_ONE) % DECIMAL_ONE;
  bool up = how == CEILING ? fraction > 0 : how == ROUND && fraction >= DECIMAL_ONE / 2;
  return __builtin_add_overflow(x.decimal, (up ? DECIMAL_ONE : 0) - fraction, &x.decimal)
             ? VALUE_NONE
             : x;
}

static Value random_number(Evaluator *ev, UNUSED const Call *call) {
  return value_double(random_fraction(&ev->random));
}
static Value pi(UNUSED Evaluator *ev, UNUSED const Call *call) { return value_double(M_PI); }

enum { SQRT, EXP, EXP10, LOG, LOG10, SIN, COS, TAN, ASIN, ACOS, ATAN, POW, ATAN2 };

static Value math(UNUSED Evaluator *ev, const Call *call) {
  static double (*const unary[])(double) = {sqrt, exp, exp10, log,  log10, sin,
                                            cos,  tan, asin,  acos, atan};
  const Value *last = &call->args[call->count - 1];
  if (!value_is_number(&call->args[0]) || !value_is_number(last)) return VALUE_NONE;
  double x = value_to_double(&call->args[0]);
  if (call->variant < POW) return value_double(unary[call->variant](x));
  return value_double((call->variant == POW ? pow : atan2)(x, value_to_double(last)));
}

const Function number_functions[] = {
    {"+", 2, 2, arithmetic, '+', 0},
    {"-", 2, 2, arithmetic, '-', 0},
    {"*", 2, 2, arithmetic, '*', 0},
    {"/", 2, 2, arithmetic, '/', 0},
    {"unary+", 1, 1, adjust, SAME, 0},
    {"unary-", 1, 1, adjust, NEGATE, 0},
    {"ABS", 1, 1, adjust, ABSOLUTE, 0},
    {"FLOOR", 1, 1, adjust, FLOOR, 0},
    {"CEIL", 1, 1, adjust, CEILING, 0},
    {"ROUND", 1, 1, adjust, ROUND, 0},
    {"RAND", 0, 0, random_number, 0, VOLATILE},
    {MATH "pi", 0, 0, pi, 0, 0},
    {MATH "sqrt", 1, 1, math, SQRT, 0},
    {MATH "exp", 1, 1, math, EXP, 0},
    {MATH "exp10", 1, 1, math, EXP10, 0},
    {MATH "log", 1, 1, math, LOG, 0},
    {MATH "log10", 1, 1, math, LOG10, 0},
    {MATH "sin", 1, 1, math, SIN, 0},
    {MATH "cos", 1, 1, math, COS, 0},
    {MATH "tan", 1, 1, math, TAN, 0},
    {MATH "asin", 1, 1, math, ASIN, 0},
    {MATH "acos", 1, 1, math, ACOS, 0},
    {MATH "atan", 1, 1, math, ATAN, 0},
    {MATH "pow", 2, 2, math, POW, 0},
    {MATH "atan2", 2, 2, math, ATAN2, 0},
    {0},
};
