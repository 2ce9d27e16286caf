#pragma once
// An R-tree on one geometry column of a table. It is built when it is first searched after a
// change.

#include "engine/formula.h"
#include "engine/table.h"

// All zeros has yet to be built.
typedef struct {
  struct GEOSSTRtree_t *tree;
  Evaluator *ev;
  VEC(Slot) found;
} Nearby;

// Fills `found` with the rows that may lie within `metres` of a geometry.
void nearby_search(Nearby *nearby, Evaluator *ev, const Table *rows, uint32_t column,
                   TermId geometry, double metres);
// To be called when the table has changed, and at the end.
void nearby_forget(Nearby *nearby);
