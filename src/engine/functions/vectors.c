// Vectors, written as numbers between commas or spaces, perhaps in brackets.

#include <math.h>

#include "engine/formula.h"
#include "rdf/vocab.h"

#define SEPARATORS "[], \t\r\n"

// False at the end, and NaN for what is no number.
static bool next_number(Str *rest, double *number) {
  while (rest->len && is_one_of(rest->ptr[0], SEPARATORS)) *rest = str_from(*rest, 1);
  Str text = {rest->ptr, 0};
  while (text.len < rest->len && !is_one_of(text.ptr[text.len], SEPARATORS)) text.len++;
  *rest = str_from(*rest, text.len);
  if (!double_parse(text, number)) *number = NAN;
  return text.len > 0;
}

static Value cosine_similarity(Evaluator *ev, const Call *call) {
  Str a = term_of_value(ev, &call->args[0]).text;
  Str b = term_of_value(ev, &call->args[1]).text;
  double product = 0;
  double squares[2] = {0};
  for (double x, y; next_number(&a, &x) + next_number(&b, &y);) {
    product += x * y;
    squares[0] += x * x;
    squares[1] += y * y;
  }
  double cosine = product / sqrt(squares[0] * squares[1]);
  return isfinite(cosine) ? value_double(cosine) : VALUE_NONE;
}

const Function vector_functions[] = {{NODE "cosineSimilarity", 2, 2, cosine_similarity, 0, 0}, {0}};
