// Reads a file's elements ahead of their use, on as many cores as there are. What comes out, errors
// included, does not depend on how many that is.
#pragma once

#include "cli/crew.h"
#include "cli/cutter.h"

typedef struct Ahead Ahead;

// Sees each run of elements in order, on any thread, and may remove some.
typedef bool Sift(void *self, Elements *elements, Error *err);

typedef struct {
  Elements elements;
  bool ended;
  bool is_unsound; // see input_mend; there are then no elements
  double fraction; // of the file that has been read
} Portion;

// `input` is at its start, and is the crew's until that is dismissed. The elements are skimmed
// for `interest`, which is borrowed; see reader_skim.
MUST_USE Ahead *ahead_new(Crew *crew, Input *input, const Interest *interest, Sift *sift,
                          void *self);
// Once the crew is dismissed.
void ahead_free(Ahead *ahead);

// Valid until the next call, of which there is none after one that is ended or unsound, or NULL.
MUST_USE const Portion *ahead_next(Ahead *ahead, Error *err);
// Takes the latest portion's elements and their text for good, in exchange for memory to use again.
void ahead_keep(Ahead *ahead, Elements *elements, Cut *text);
