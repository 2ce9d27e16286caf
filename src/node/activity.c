#include "node/activity.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/queries/runner.h"

double activity_rate(const Stream *stream) {
  const Activity *activity = &stream->activity;
  size_t size = COUNT_OF(activity->positions);
  int64_t oldest =
      activity->positions[activity->seconds < size ? 0 : (activity->seconds + 1) % size];
  return (double)(stream->log->durable.next - oldest) / (double)MIN(activity->seconds + 1, size);
}

int64_t activity_lag(const Stream *stream) {
  const Task *task = stream->task;
  int64_t lag = 0;
  for (size_t i = 0; task && i < task->inputs.len; i++)
    lag += task->inputs.items[i]->log->durable.next -
           (task->runner ? runner_position(task->runner, i)
                         : task->progress.checkpoint.replay_from[i]);
  return lag;
}

static void log_lateness(Stream *stream) {
  const Receipt *totals = &stream->totals;
  Receipt *logged = &stream->activity.logged;
  if (totals->late == logged->late) return;
  log_line("%s: %" PRId64 " elements were late, and %" PRId64
           " of them missed a window; 'lateness' sets how long to wait",
           stream_name(stream), totals->late - logged->late, totals->missed - logged->missed);
  logged->late = totals->late;
  logged->missed = totals->missed;
}

static void log_minute(Stream *stream, Instant now) {
  const Receipt *totals = &stream->totals;
  Receipt *logged = &stream->activity.logged;
  if (activity_rate(stream) == 0 && totals->duplicates == logged->duplicates) return;
  Time mark = stream->log->durable.mark.time;
  log_line("%s: %.4g elements/s and %" PRId64
           " repeats in the last minute; watermark %.1f s behind the clock; lag %" PRId64,
           stream_name(stream), activity_rate(stream), totals->duplicates - logged->duplicates,
           (double)(now.wall - mark) / SECOND, activity_lag(stream));
  *logged = *totals;
}

void activity_note(Stream *stream, Instant now) {
  Activity *activity = &stream->activity;
  size_t place = ++activity->seconds % COUNT_OF(activity->positions);
  log_lateness(stream);
  if (!place && !stream_is_hidden(stream)) log_minute(stream, now);
  activity->positions[place] = stream->log->durable.next;
}
