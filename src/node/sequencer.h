// Reads a log in time order, holding each element until the watermark has passed it. An element so
// late that a later one has been given is left out. The order depends on the log alone.
#pragma once

#include "engine/turns.h"
#include "node/access/caller.h"
#include "store/store.h"

typedef struct {
  int64_t position; // the next to load
  Turn last;        // that was given
  Time mark;
  TurnQueue held;
  size_t bytes;
  struct HeldLine *given;
  int64_t left_out;
} Sequencer;

Sequencer sequencer_at(int64_t position, Time since);
// Goes on as the one did that last gave the element at `position`.
MUST_USE bool sequencer_after(Sequencer *sequencer, const Caller *caller, const Stream *stream,
                              int64_t position, Error *err);
void sequencer_free(Sequencer *sequencer);

// Gives the next element, whose stamp and position become `last`, or an absent line if there is
// none yet. The line lasts until the next call.
MUST_USE bool sequencer_next(Sequencer *sequencer, const Caller *caller, const Stream *stream,
                             Str *line, Error *err);
