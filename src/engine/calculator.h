// One SPARQL expression by itself, for mappings and shapes. It knows xsd:, math:, geo: and geof:.
#pragma once

#include "base/error.h"
#include "rdf/term.h"

typedef struct Calculator Calculator;

MUST_USE Calculator *calculator_new(Str expression, Error *err);
void calculator_free(Calculator *calculator);

// Its variables, in the order in which they first appear.
size_t calculator_count(const Calculator *calculator);
Str calculator_variable(const Calculator *calculator, size_t index);

// `values` has a term for each variable, or NULL. The result is NULL for an expression error, and
// lasts until the next call.
const Term *calculator_run(Calculator *calculator, const Term *const *values);
bool calculator_holds(Calculator *calculator, const Term *const *values);
// The steps that the last call took, or SIZE_MAX if it gave up at a limit.
size_t calculator_work(const Calculator *calculator);
