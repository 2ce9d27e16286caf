#include "rdf/watermark.h"

#define AUTO_LEAST (2 * SECOND)
#define AUTO_MOST (10 * MINUTE)
#define DISORDER_MEMORY HOUR
#define DELAY_MEMORY (10 * MINUTE)

// Adds a value, and returns the largest of the last `memory`.
static Time recent_max(RecentMax *recent, Time memory, Time value, Time now) {
  const int64_t count = COUNT_OF(recent->values);
  int64_t period = now / (memory / (count - 1));
  for (int64_t i = MAX(recent->period + 1, period - count + 1); i <= period; i++)
    recent->values[i % count] = 0;
  recent->period = period;
  recent->values[period % count] = MAX(recent->values[period % count], value);
  for (int64_t i = 0; i < count; i++) value = MAX(value, recent->values[i]);
  return value;
}

static Time lateness_after(Timekeeper *keeper, Time disorder, Instant now) {
  if (keeper->lateness != LATENESS_AUTO) return keeper->lateness;
  Time seen = recent_max(&keeper->disorder, DISORDER_MEMORY, disorder, now.steady);
  return MIN(MAX(seen, AUTO_LEAST), AUTO_MOST);
}

static void raise_to(Timekeeper *keeper, Time time) {
  keeper->mark.time = MAX(keeper->mark.time, time);
}

Timekeeper timekeeper_start(Time lateness, Time max_skew, Watermark mark, Time latest,
                            Instant now) {
  return (Timekeeper){.lateness = lateness,
                      .max_skew = max_skew,
                      .mark = mark,
                      .latest = latest,
                      .idle_mark = mark.time,
                      .idle_at = now.steady};
}

void timekeeper_inherit(Timekeeper *keeper, Habits habits, Instant now) {
  keeper->habits = habits;
  lateness_after(keeper, habits.disorder, now);
  keeper->trail = recent_max(&keeper->delay, DELAY_MEMORY, habits.delay, now.steady);
}

void timekeeper_take(Timekeeper *keeper, Time earliest, Time latest, Instant now) {
  // A fast sensor clock must not make the punctual ones look disordered.
  Time lateness = lateness_after(keeper, MIN(keeper->latest, now.wall) - earliest, now);
  Time delay = recent_max(&keeper->delay, DELAY_MEMORY, MIN(now.wall - earliest, keeper->max_skew),
                          now.steady);
  if (latest >= keeper->latest) {
    keeper->latest = latest;
    bool live = now.wall - latest <= keeper->max_skew;
    keeper->mark.live_since = live ? MIN(keeper->mark.live_since,
                                         MAX(MIN(earliest, now.wall), now.wall - keeper->max_skew))
                                   : TIME_MAX;
  }
  raise_to(keeper, MIN(keeper->latest, now.wall) - lateness);
  keeper->habits = (Habits){keeper->lateness == LATENESS_AUTO ? lateness : 0, delay};
  keeper->trail = delay;
  keeper->behind = 0;
  keeper->idle_mark = now.wall - delay - lateness;
  keeper->idle_at = now.steady;
}

void timekeeper_tick(Timekeeper *keeper, bool connected, Instant now) {
  Time elapsed = now.steady - keeper->idle_at;
  keeper->idle_at = now.steady;
  if (!connected) keeper->behind = 0;
  if (!connected || keeper->mark.live_since == TIME_MAX) return;
  Time ceiling = now.wall - lateness_after(keeper, 0, now);
  Time floor = MIN(keeper->mark.time, ceiling) - keeper->trail; // for a clock that was set back
  keeper->idle_mark = MIN(MAX(keeper->idle_mark + elapsed, floor), ceiling);
  // After an outage or a sleep the backlog comes first. If none does, the gap must not stay for
  // ever.
  keeper->behind =
      keeper->idle_mark < ceiling - keeper->trail - SECOND ? keeper->behind + elapsed : 0;
  if (keeper->behind > keeper->max_skew) keeper->idle_mark = ceiling - keeper->trail;
  raise_to(keeper, keeper->idle_mark);
}

void timekeeper_wake(Timekeeper *keeper, Time time, Instant now) {
  keeper->mark.live_since = keeper->idle_mark = time;
  keeper->idle_at = now.steady;
}
