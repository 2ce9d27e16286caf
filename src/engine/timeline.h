// Decides when a query reports, and moves its windows there. It reads no clock: all it knows of
// time is in the elements and watermarks that it is given.
#pragma once

#include "engine/window.h"
#include "rdf/watermark.h"

// Where a query has got to. With the input from `replay_from` on, it gives back the same state.
typedef struct {
  Time time;                     // every close up to this is past; TIME_MIN before the first report
  Time stamp;                    // of the last report; TIME_MIN if there has been none
  Turn turns[QUERY_MAX_WINDOWS]; // that last closed each window without a fixed step
  int64_t replay_from[QUERY_MAX_WINDOWS]; // a position in each input
} Checkpoint;

// For a query that reports from `time` on, with what came before filling its windows.
Checkpoint checkpoint_starting_at(Time time);

typedef struct {
  Watermark mark;
  int64_t next;     // the position after the last element given
  Time lead;        // how far its windows reach into the future
  bool is_recorded; // such an input must be read that far ahead, as a file can be
  bool is_aside;    // it holds forecasts, and other inputs tell the time
} TimelineInput;

static inline bool input_is_awaited(const TimelineInput *input) {
  return !input->is_aside || input->is_recorded;
}

typedef struct {
  VEC(Window) windows;
  VEC(TimelineInput) inputs;
  Checkpoint done;
  bool resuming;  // the windows have yet to be brought to `done`
  bool holding;   // a window held an element at the last report
  bool answering; // the last result was not empty; the engine sets it
  bool restless;  // every close is reported, as a rule program needs
  bool finished;
  Time first_due, last_due;
  size_t work; // since replay_from was last worked out
} Timeline;

typedef enum {
  TICK_NONE,     // an input's watermark must move first
  TICK_REPORT,   // the windows stand at the next report, stamped done.stamp
  TICK_RESTORED, // they stand at the report of the checkpoint, which was made before
} Tick;

void timeline_init(Timeline *timeline, const Query *query, uint32_t recorded, Arena *arena,
                   Meter *meter);
void timeline_resume(Timeline *timeline, const Checkpoint *checkpoint);
// Takes note of an element, which the caller gives to the windows.
void timeline_note(Timeline *timeline, size_t input, Time time, int64_t position);
Tick timeline_tick(Timeline *timeline);
// Lets a restless one go from this report to its next element, unless its inputs are live.
void timeline_pass_gap(Timeline *timeline);

// No report stamped before it remains to be made.
Watermark timeline_watermark(const Timeline *timeline);
const Checkpoint *timeline_checkpoint(Timeline *timeline);
