// Expressions, compiled to read the columns of a row, and the functions that they call.
#pragma once

#include "base/map.h"
#include "engine/meter.h"

// What evaluation needs beside the row.
typedef struct {
  Dictionary *dictionary;
  Meter *meter;
  Time now;
  uint64_t random;
  uint64_t solution; // tells the row from every other, for BNODE
  Buf text;          // scratch
  Arena regex_arena;
  Map regexes;
  struct Geometries *geometries; // NULL until one is used
  int64_t invalid_geometries;
} Evaluator;

void evaluator_free(Evaluator *ev);
// In geometry/geometry.c. The first sweeps the dictionary, and drops what was kept for its terms.
void evaluator_sweep(Evaluator *ev);
void evaluator_free_geometries(Evaluator *ev);

typedef struct Formula Formula;

typedef struct {
  const Formula *formula;
  const Value *args; // none of them an error; not filled for a lazy function
  size_t count;
  int variant;
  const TermId *row;
} Call;

enum {
  ANY_COUNT = 255,
  LAZY = 1,          // evaluates its own arguments
  VOLATILE = 2,      // may answer differently for each report
  USES_BASE = 4,     // takes the query's base IRI after its own arguments
  NEEDS_CONTACT = 8, // false unless its two geometries meet
};

typedef struct {
  const char *name; // as the algebra has it; a table of functions ends with NULL
  uint8_t least, most;
  Value (*run)(Evaluator *ev, const Call *call);
  int variant; // tells apart the functions that share `run`
  unsigned flags;
} Function;

extern const Function logic_functions[], number_functions[], string_functions[], regex_functions[],
    term_functions[], time_functions[], cast_functions[], space_functions[], vector_functions[],
    rule_functions[];

// Keywords match in any case. Otherwise NULL, having offered every name to `nearest`.
const Function *function_named(Str name, Nearest *nearest);

struct Formula {
  const Function *function; // NULL for a column or a constant
  int column;               // -1 for a constant
  Value constant;
  const Formula **args;
  size_t count;
  bool is_volatile;
  uint64_t hash; // equal for formulas that compute the same
};

Value formula_call(const Formula *formula, Evaluator *ev, const TermId *row);

static inline Value formula_value(const Formula *formula, Evaluator *ev, const TermId *row) {
  if (formula->function) return formula_call(formula, ev, row);
  return formula->column < 0 ? formula->constant
                             : *dictionary_value(ev->dictionary, row[formula->column]);
}

// 0 if it is an error.
static inline TermId formula_term(const Formula *formula, Evaluator *ev, const TermId *row) {
  Value value = formula_value(formula, ev, row);
  return dictionary_add_value(ev->dictionary, &value);
}

// The effective boolean value: 1, 0, or -1 for an error.
int truth_of(Evaluator *ev, const Value *value);

static inline bool formula_holds(const Formula *formula, Evaluator *ev, const TermId *row) {
  Value value = formula_value(formula, ev, row);
  return value.type == VALUE_BOOLEAN ? value.boolean : truth_of(ev, &value) > 0;
}

// For functions. A term's text stays valid throughout a report.
Term term_of_value(Evaluator *ev, const Value *value);
Value value_of_term(Evaluator *ev, Term term);
// A string, with a language unless that is empty.
Value value_of_text(Evaluator *ev, Str text, Str language);

// `operation` is one of + - * /.
Value number_arithmetic(int operation, const Value *a, const Value *b);
Value time_arithmetic(int operation, const Value *a, const Value *b);
// The metres in a unit of length, by its IRI; 0 if it is none.
double metres_in(Str unit);
#define NEXT_TO_METRES 1.0
