// Puts right, in memory, a file that is only somewhat out of order. It holds each element back
// until a good deal more of the file has been read.
#pragma once

#include "cli/cutter.h"
#include "rdf/element.h"
#include "store/sorter.h"

// Elements, and the text that they borrow from.
typedef struct {
  Elements elements;
  Cut cut;
  Time earliest; // of the elements
} Lot;

// Start from all zeros.
typedef struct {
  VEC(Lot) lots;   // in the file's order; their lists have what is yet to be released
  VEC(Lot) spare;  // for their memory
  size_t size;     // of the lots
  size_t finished; // how many of the first have nothing left
  bool has_released;
  Time latest;       // that was released
  Elements released; // only its list is used
  VEC(Element) due;
  TimeKeys keys;
} Reorder;

void reorder_free(Reorder *reorder);

// An empty lot, to be filled and then given to reorder_take.
Lot *reorder_open(Reorder *reorder);
// Sets `released` to the elements that come next, with equal times in the file's order. They last
// until reorder_open. False if this lot has one that should have gone before.
MUST_USE bool reorder_take(Reorder *reorder, bool is_last);
