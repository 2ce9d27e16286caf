// Gives a recording's elements at the pace of their timestamps, once or for ever.
#pragma once

#include "node/sources/input.h"
#include "rdf/watermark.h"

// Start from {.input = I, .speed = S, .loops = L}.
typedef struct {
  Input *input;
  double speed; // 0 for as fast as possible
  bool loops;   // then timestamps are shifted to when each element is due
  bool ended;

  size_t next;     // in the input's elements
  Instant started; // when the first element was given
  Time first, last, lap_start;
  int64_t count; // in this lap
} Replay;

// The next element, or NULL if there is none yet; `wait` then says how long until one is due. It is
// 0 if a pipe has nothing for now. The element lasts until the next call.
MUST_USE bool replay_next(Replay *replay, Element **element, Time *wait, Error *err);
MUST_USE bool replay_read_speed(Str text, double *speed, Error *err);
