// One input of a query that runs on the command line: a file, a pipe or a live stream. It drops
// repeats and works out the watermarks, as a node's stream would.
#pragma once

#include "cli/remote.h"
#include "engine/engine.h"
#include "node/input.h"
#include "rdf/repeats.h"

typedef struct {
  size_t number; // among the query's streams
  bool is_remote;
  Input input;
  Remote remote;

  int64_t position;
  Repeats repeats;
  Time group_time; // of a file: the one timestamp that `repeats` is about
  Timekeeper keeper;
  bool is_led; // by another node's watermarks
  int64_t late;
} Supply;

// Puts it back to before its first element.
void supply_reset(Supply *supply);
void supply_free(Supply *supply);

static inline bool supply_is_file(const Supply *supply) {
  return !supply->is_remote && supply->input.is_file;
}
// A file that must be mended, with the run starting again.
static inline bool supply_is_unsound(const Supply *supply) {
  return supply->input.disordered || supply->input.scattered;
}

// Gives the engine what comes next, waiting for that no longer than about `patience`.
MUST_USE bool supply_give(Supply *supply, Engine *engine, Time patience, Error *err);
// Refuses an element without a timestamp. It suits input_survey.
MUST_USE bool supply_check_timed(void *unused, const Element *element, Error *err);
