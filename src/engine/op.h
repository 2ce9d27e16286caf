// Operators. In each step an operator reads its inputs' `out` and fills its own. They know columns,
// not variables, so that equal parts of different queries can be one operator.
#pragma once

#include "engine/bag.h"
#include "engine/formula.h"

// What an operator's output means.
typedef enum {
  FLOW_CONSTANT, // everything, in a step that loads the static graphs, and otherwise nothing
  FLOW_CHANGES,  // what entered and left since the last step
  FLOW_WHOLE,    // everything, in every step and in order; readers forget the step before
} Flow;

typedef struct Op Op;

// Only `name` is required. The hooks cover state other than the tables given to op_own.
typedef struct {
  const char *name;
  void (*step)(Op *op, Evaluator *ev);
  // Drops what came from one input, which is about to give everything anew.
  void (*forget)(Op *op, size_t input, bool reloading);
  void (*mark)(const Op *op, Dictionary *dictionary);
  void (*release)(Op *op);
  // Gives everything that its changes add up to, for one that holds that anyway.
  void (*list)(const Op *op, Rows *out);
  // Is told, before its first step, that only `list` will be used, and only to be printed.
  void (*skip_changes)(Op *op);
} OpClass;

typedef struct {
  Table *table;
  size_t input;   // the one that fills it, or NO_INPUT if the class clears it
  bool has_terms; // in its keys
} OwnedTable;

#define NO_INPUT SIZE_MAX

struct Op {
  const OpClass *class;
  Flow flow;
  VEC(Op *) inputs;
  VEC(Op *) followers; // needed whenever it is, though nothing may read them
  bool in_loop;        // it depends on a feedback, so its fixpoint steps it
  Rows out;
  VEC(OwnedTable) tables;
  uint64_t signature; // equal for operators that compute the same
  Str label;          // for people
  size_t number;      // 1 + its place in the plan, or 0 if no query needs it
};

// What constructors allocate from. Operators hold nothing else until their first step.
typedef struct {
  Arena *arena;
  Meter *meter;
} Workshop;

typedef VEC(uint32_t) Columns;

// `size` is that of the struct which starts with the Op.
void *op_new(const Workshop *shop, const OpClass *class, size_t size, size_t width);
// Also makes the operator's flow that of its liveliest input.
void op_connect(const Workshop *shop, Op *op, Op *input);
// Adds what distinguishes this operator to its signature.
void op_sign(Op *op, uint64_t value);
void op_sign_columns(Op *op, const Columns *columns);
void op_own(const Workshop *shop, Op *op, Table *table, size_t input);
void op_own_bag(const Workshop *shop, Op *op, Bag *bag, size_t input);

static inline const Rows *op_input(const Op *op, size_t input) {
  return &op->inputs.items[input]->out;
}

void op_run(Op *op, Evaluator *ev, bool reloading);
void op_mark(const Op *op, Dictionary *dictionary);
void op_release(Op *op);

// False, with the meter stopped, if it overflows.
bool weight_multiply(Meter *meter, Weight a, Weight b, Weight *product);
