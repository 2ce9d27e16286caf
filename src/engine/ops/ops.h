// The operators' constructors. They borrow their arguments, which live in the workshop's arena.
#pragma once

#include "engine/op.h"
#include "engine/service.h"
#include "query/query.h"

// mapping.c: operators without state.

// `cells` are pinned terms, row after row.
Op *op_values(const Workshop *shop, size_t width, const TermId *cells, size_t count);
Op *op_filter(const Workshop *shop, Op *input, const Formula *condition);
// Adds a column.
Op *op_extend(const Workshop *shop, Op *input, const Formula *formula);
#define UNBOUND_COLUMN UINT32_MAX
Op *op_project(const Workshop *shop, Op *input, Columns columns);
Op *op_union(const Workshop *shop, Op *left, Op *right);

// sets.c

Op *op_distinct(const Workshop *shop, Op *input);
// Turns changes into the whole.
Op *op_snapshot(const Workshop *shop, Op *input);
// Turns any flow into net changes. If `lasting`, they stay relative to the step before even when
// the static graphs are loaded anew.
Op *op_difference(const Workshop *shop, Op *input, bool lasting);
bool op_difference_is_empty(const Op *difference);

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

typedef struct {
  JoinKind kind;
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
  Columns columns;         // of COUNT(DISTINCT *); for FIRST and LAST, the one that orders rows
  Str separator;
} AggregateSpec;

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
