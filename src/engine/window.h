// One window's content over time. Elements that enter and leave at the same closes share a pane.
#pragma once

#include "engine/tap.h"
#include "engine/turns.h"

// A window without a fixed step takes elements by their Turn. One that is on time is due at its
// timestamp, and a late one just before the watermark that it arrived behind.
typedef struct {
  WindowSpec spec;
  TapSet own_taps;
  Tap *const *taps; // all of the engine's
  Meter *meter;
  bool muted; // changes are not emitted, since window_replay will follow

  TurnQueue pending; // not due yet
  TurnQueue staged;  // taken, but not shown until a later close
  TurnQueue shown;
  struct Pane *open, *spare;
  Time floor;          // what leaves by this time is of no use
  Time newest;         // the latest timestamp taken
  int64_t taken, held; // for a count: since the last close, and in all that is staged or shown
  int64_t sequence;
  Turn closed_by;
  Table forecasts; // the latest pane on each topic
  bool is_revised; // one of `shown` may now leave sooner
} Window;

// The first multiple of `step` at or after `time`.
static inline Time close_at_or_after(Time time, Time step) {
  return -floor_divide(-time, step) * step;
}

// Whether an element arriving behind `watermark` belonged to a close that has passed.
bool window_spec_is_missed(const WindowSpec *spec, Time time, Time watermark);

void window_free(Window *window);

// Where the element's matches go, or NULL if no close will show it.
Facts *window_admit(Window *window, const Element *element, Time watermark, int64_t position);
// When the next element is due, which for a timed window is a close; TIME_MAX if there is none.
Turn window_next_turn(const Window *window);

// For a timed window: shows the content of its latest close at or before `time`.
void window_close(Window *window, Time time);
// For any other: takes the next element, and says whether that closed the window.
bool window_take(Window *window);
// Takes every element up to `turn`, and closes.
void window_take_through(Window *window, Turn turn);

// Emits the whole content.
void window_replay(const Window *window);
void window_mark(const Window *window, Dictionary *dictionary);
// The least position of an element that it holds, or INT64_MAX.
int64_t window_oldest(const Window *window);
static inline size_t window_panes(const Window *window) {
  return window->pending.len + window->staged.len + window->shown.len;
}
