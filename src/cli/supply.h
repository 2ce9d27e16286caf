// One input of a query that runs on the command line: a file, a pipe or a live stream. It drops
// repeats and works out the watermarks, as a node's stream would.
#pragma once

#include "cli/ahead.h"
#include "cli/remote.h"
#include "cli/reorder.h"
#include "engine/engine.h"
#include "node/sources/input.h"
#include "rdf/repeats.h"

typedef struct {
  size_t number; // among the query's streams
  bool is_remote;
  Input input;
  Remote remote;

  Ahead *ahead;      // of a file, during a pass; its input and repeats are then the crew's
  Reorder reorder;   // of a file that tolerates disorder
  Interest interest; // in a file's elements,
  bool skims;        // unless all of them is
  bool ended;

  bool is_unsound;  // a file that must be mended, with the run starting again
  bool is_shuffled; // beyond what `reorder` can put right
  double fraction;  // of a file that has been given
  int64_t position;
  Repeats repeats;
  Time group_time; // of a file: the one timestamp that `repeats` is about
  Timekeeper keeper;
  bool is_led; // by another node's watermarks
  int64_t late;
} Supply;

// Begins a pass, from before its first element.
void supply_start(Supply *supply, const Engine *engine, Crew *crew);
// Ends it, once the crew is dismissed.
void supply_stop(Supply *supply);
// Between passes: has a file read in a way that suits what the last showed of it.
MUST_USE bool supply_mend(Supply *supply, Error *err);
void supply_free(Supply *supply);

static inline bool supply_is_file(const Supply *supply) {
  return !supply->is_remote && supply->input.is_file;
}

// Gives the engine what comes next, waiting for that no longer than about `patience`.
MUST_USE bool supply_give(Supply *supply, Engine *engine, Time patience, Error *err);
// Refuses an element without a timestamp. It suits input_survey.
MUST_USE bool supply_check_timed(void *unused, const Element *element, Error *err);
