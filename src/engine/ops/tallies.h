// The states of the aggregates that need only a few numbers, however many values they have seen.
// Such states can be written out and added up, with no rounding.
#pragma once

#include "engine/exact_sum.h"
#include "engine/ops/ops.h"

typedef struct {
  Weight count;
  Weight errors; // values that make the result unbound while they are in the group
} Counter;

// An integer sum that may pass through overflow and come back.
typedef struct {
  Int128 total;
  int64_t wraps;
} Whole;

typedef struct {
  Counter counter;
  Weight counts[3]; // of decimals, floats and doubles, which decide the result's type
  ExactSum reals;
  Whole integers, decimals;
} Sum;

typedef struct {
  Counter counter;
  ExactSum values, squares;
} Moments;

static inline bool is_sum(AggregateKind kind) {
  return kind == AGGREGATE_SUM || kind == AGGREGATE_AVG;
}
static inline bool is_moment(AggregateKind kind) { return kind >= AGGREGATE_VAR_SAMP; }

void whole_add(Whole *whole, Int128 value, Weight weight);

// As a literal, which only tally_merge can read.
Value tally_save(AggregateKind kind, const void *state, Evaluator *ev);
void tally_merge(AggregateKind kind, void *state, const Value *saved, Weight weight, Evaluator *ev);
