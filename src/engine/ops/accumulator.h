// The running state of one aggregate in one group. Every value that is added can be taken out
// again, exactly. All zeros is the state of no values.
#pragma once

#include "engine/ops/extremes.h"
#include "engine/ops/ops.h"
#include "engine/tree.h"

// What all the groups of one operator share.
typedef struct {
  Forest terms;    // of TermId
  Forest arrivals; // of slots in `pairs`
  Table pairs;     // an element's place in time and a value, for FIRST and LAST
  VEC(Slot) unused;
  ExtremesShop extremes;
} Accumulators;

void accumulators_init(Accumulators *shared, const AggregateSpec *specs, size_t count,
                       Meter *meter);
// To be called at the end of each step.
void accumulators_settle(Accumulators *shared);
void accumulators_clear(Accumulators *shared);
void accumulators_free(Accumulators *shared);

// Whether one state, fed the same values, serves both kinds.
bool accumulators_are_alike(AggregateKind a, AggregateKind b);
size_t accumulator_size(AggregateKind kind);
void accumulator_add(Accumulators *shared, const AggregateSpec *spec, void *state, Evaluator *ev,
                     const TermId *row, const Value *value, Weight weight);
// The same for each of some rows, where the argument is a column. Their states are at `offset` in
// `groups`.
void accumulator_add_column(Accumulators *shared, const AggregateSpec *spec, char *const *groups,
                            size_t offset, Evaluator *ev, const Rows *rows);
void accumulator_result(Accumulators *shared, const AggregateSpec *spec, void *state, Evaluator *ev,
                        Value *result);
void accumulator_mark(const Accumulators *shared, AggregateKind kind, const void *state,
                      Dictionary *dictionary);
// Frees what the state itself holds. Its trees are empty by then, or go with their forest.
void accumulator_release(AggregateKind kind, void *state, Meter *meter);
