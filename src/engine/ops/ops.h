// The operators' constructors. They borrow their arguments, which live in the workshop's arena.
#pragma once

#include "engine/op.h"
#include "engine/service.h"
#include "engine/supplier.h"
#include "query/query.h"

// mapping.c: operators without state.

// `cells` are pinned terms, row after row.
Op *op_values(const Workshop *shop, size_t width, const TermId *cells, size_t count);
Op *op_filter(const Workshop *shop, Op *input, const Formula *condition);
// Adds a column.
Op *op_extend(const Workshop *shop, Op *input, const Formula *formula);
#define UNBOUND_COLUMN UINT32_MAX
Op *op_project(const Workshop *shop, Op *input, Columns columns);
bool op_is_projection(const Op *op);
Op *op_union(const Workshop *shop, Op *left, Op *right);

// sets.c

Op *op_distinct(const Workshop *shop, Op *input);
// Turns changes into the whole.
Op *op_snapshot(const Workshop *shop, Op *input);
// Whether it is a snapshot that has its input list itself, and reads none of its changes.
bool op_lists_input(const Op *op);
// Turns any flow into net changes. If `lasting`, they stay relative to the step before even when
// the static graphs are loaded anew.
Op *op_difference(const Workshop *shop, Op *input, bool lasting);
bool op_difference_is_empty(const Op *difference);
// The rows and weights that its next changes are relative to; NULL for any other operator.
Table *op_difference_rows(Op *op);

// star.c: joins patterns that share a subject in one look-up, each triple counting once. Every
// arm has the same key columns, and perhaps one more; the output has the key and each of those.
Op *op_star(const Workshop *shop, Op *const *arms, size_t count, size_t key_width);

// join.c

typedef enum { JOIN_INNER, JOIN_OPTIONAL, JOIN_MINUS, JOIN_EXISTS } JoinKind;

// A variable that both sides have.
typedef struct {
  uint32_t left, right;
  bool certain; // both sides always bind it, or "unbound" is to match only itself
  bool carried; // not the pattern's own, so MINUS does not count it as shared
} SharedColumn;

// That only rows whose geometries lie within some metres of each other need be paired.
typedef struct {
  bool applies;
  uint32_t columns[2]; // on the left and on the right
  double metres;
} Proximity;

typedef struct {
  JoinKind kind;
  Proximity proximity; // only without shared columns
  VEC(SharedColumn) shared;
  Columns added;            // the right's columns that follow the left's in a pair
  const Formula *condition; // on a pair, or NULL
  TermId truths[2];         // for JOIN_EXISTS, which adds one of them to each left row
} JoinSpec;

// Unless the right is constant, neither or both inputs must flow whole.
Op *op_join(const Workshop *shop, Op *left, Op *right, const JoinSpec *spec);

// group.c

typedef struct {
  AggregateKind kind;
  bool distinct;
  const Formula *argument; // NULL for COUNT(*)
  Columns columns; // of COUNT(DISTINCT *); for those in time order, the one that orders rows
  Str separator;
  Time ahead;
  AggregateStage stage;
} AggregateSpec;

// An element's place in time is its timestamp, shifted by this many bits, plus its position.
#define ARRIVAL_POSITION_BITS 62

// The output has the keys, then the aggregates.
Op *op_group(const Workshop *shop, Op *input, Columns keys, const AggregateSpec *aggregates,
             size_t count);

// order.c

typedef struct {
  int64_t offset, limit; // the limit is -1 if there is none
  bool partitioned;      // counted anew for each value of the first column
} Slice;

typedef struct {
  uint32_t column;
  bool descending;
} SortKey;

Op *op_order(const Workshop *shop, Op *input, const SortKey *keys, size_t count, Slice slice);
// Of an input that is in order already.
Op *op_slice(const Workshop *shop, Op *input, Slice slice);

// closure.c: the pairs that one or more edges connect. Edges are distinct rows that end with a tail
// and a head, and connect only if they agree in the column before, if any. With a `start`, only
// the pairs that begin there.
Op *op_closure(const Workshop *shop, Op *edges, TermId start);

// service.c: asks each endpoint in the one-column input, and gives it with the answer's rows.
Op *op_service(const Workshop *shop, Op *endpoints, const Service *service, Str query,
               const Str *variables, size_t count, bool silent);

// given.c
// `is_state` is borrowed, and says which columns hold the states of aggregates.
Op *op_given(const Workshop *shop, const Supplier *supplier, size_t width, const bool *is_state);

// fixpoint.c
// Like op_distinct, but a row that leaves and comes back within a step is no change.
Op *op_set(const Workshop *shop, Op *input);
// Stands for a set in the operators that derive it.
Op *op_feedback(const Workshop *shop, size_t width);
// The least sets that hold what is `derived` from them. `sets` has their feedbacks, and gets the
// operators that give their changes.
Op *op_fixpoint(const Workshop *shop, Op **sets, Op *const *derived, size_t count);

// history.c. Unless it is idle, it must step at every multiple of `unit`.
// `unit_row` is any constant.
Op *op_history(const Workshop *shop, Op *unit_row, size_t width, const Recall *recall, Time unit);
// Tells a history what holds now, after it has spoken of the past.
Op *op_recorder(const Workshop *shop, Op *input, Op *history);
bool op_is_history(const Op *op);
// Whether, after the step at `time`, the passing of time alone will never change its rows.
bool op_history_is_idle(const Op *op, Time time);
// Lists, oldest first, the changes from which the step at `time` can be made again.
typedef void HistorySink(void *self, int64_t point, bool holds, const TermId *row, size_t width);
void op_history_list(const Op *op, Time time, int64_t *first, HistorySink *sink, void *self);
// Give a new history such a list. The first returns the width of its rows.
size_t op_history_start(Op *op, int64_t first);
void op_history_add(Op *op, int64_t point, bool holds, const TermId *row);
