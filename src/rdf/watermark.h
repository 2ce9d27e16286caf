// A stream's sense of time. No element stamped before its watermark is still expected: one that
// comes all the same is late.
#pragma once

#include "base/clock.h"

typedef struct {
  Time time;       // TIME_MIN until the first element
  Time live_since; // from when the stream has followed the wall clock; TIME_MAX if it does not
} Watermark;

#define WATERMARK_START ((Watermark){TIME_MIN, TIME_MAX})

static inline bool watermark_eq(Watermark a, Watermark b) {
  return a.time == b.time && a.live_since == b.live_since;
}

#define LATENESS_AUTO ((Time)-1)
#define DEFAULT_MAX_SKEW (5 * MINUTE)

// The largest value seen lately.
typedef struct {
  Time values[13];
  int64_t period; // of the newest value
} RecentMax;

// A reading of both clocks. The rules below never read one themselves.
typedef struct {
  Time wall, steady;
} Instant;

static inline Instant instant_now(void) { return (Instant){clock_wall(), clock_steady()}; }

// The most that a stream's elements have lately been out of order, and behind the clock.
typedef struct {
  Time disorder, delay;
} Habits;

// Decides the watermark of a stream from the timestamps that arrive.
typedef struct {
  Time lateness; // or LATENESS_AUTO
  Time max_skew;
  Watermark mark;
  Time latest;             // timestamp
  Time idle_mark, idle_at; // where silence had brought the watermark, and when by the steady clock
  Time trail;              // the delay by which it follows the clock
  Time behind;             // how long it has been silent, connected and further back than that
  RecentMax disorder, delay;
  Habits habits; // as of the last request
} Timekeeper;

// `mark` and `latest` are where the stream had got to, or WATERMARK_START and TIME_MIN.
Timekeeper timekeeper_start(Time lateness, Time max_skew, Watermark mark, Time latest, Instant now);
// Has a new one go on from what an earlier one had learnt.
void timekeeper_inherit(Timekeeper *keeper, Habits habits, Instant now);
// Takes note of one request, whose timestamps run from `earliest` to `latest`.
void timekeeper_take(Timekeeper *keeper, Time earliest, Time latest, Instant now);
// Lets a live stream's watermark follow the clock. Time spent disconnected does not count.
void timekeeper_tick(Timekeeper *keeper, bool connected, Instant now);
// Makes a stream that has had no element live from `time` on.
void timekeeper_wake(Timekeeper *keeper, Time time, Instant now);
