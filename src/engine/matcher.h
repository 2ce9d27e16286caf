// Matches triples against taps. The terms of the matches are interned many at a time, so that their
// waits for memory overlap; until matcher_settle, facts are incomplete and borrow those terms.
#pragma once

#include "engine/tap.h"

#define MATCHER_ROOM 96

// Start from {.ev = E}.
typedef struct {
  Evaluator *ev;
  size_t term_count, cell_count;
  const Term *terms[MATCHER_ROOM];
  TermId *cells[MATCHER_ROOM]; // each holds a number among `terms` until it is settled
  struct {
    Term term;
    char label[1 + 2 * 16];
  } blanks[MATCHER_ROOM]; // for those of `terms` that are
} Matcher;

// An element is known by its input and position, which also keep its blank nodes its own.
void matcher_add_element(Matcher *matcher, const TapSet *set, const Element *element, size_t input,
                         int64_t position, Facts *facts);
// This one leaves nothing to settle.
void matcher_add_dataset(Matcher *matcher, const TapSet *set, const Dataset *dataset, Facts *facts);
void matcher_settle(Matcher *matcher);
