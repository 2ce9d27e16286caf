// A runner's state, which the loop's thread and the pool take turns to work on.
#pragma once

#include "node/cluster/merge.h"
#include "node/queries/feed.h"
#include "node/queries/runner.h"
#include "node/queries/watchdog.h"
#include "syntax/writer.h"

typedef struct {
  LogWatcher watcher;
  Runner *runner;
  const Log *log;
} Watch;

typedef struct {
  Task *task;      // for the loop's thread only, and gone once the runner is retired
  size_t failures; // of its log, when the runner started
  Query *query;
  char *url;
  int64_t next;
  Batches batches;
} Member;

struct Runner {
  uv_work_t work;
  VEC(Member) members;
  VEC(Feed) feeds;
  Merge *merge; // in place of the feeds, for a query that is split among partitions
  Watch *watches;
  size_t watch_count;
  Engine *engine;
  Watchdog watchdog; // cancelled once the runner is retired
  int64_t epoch;     // of the static graphs that the engine was last given
  Progress progress; // up to the last report that was written whole
  char *memories;    // of a rule program at that report, or NULL
  size_t memory;
  bool busy;
  bool lacks_forecasts; // that the log already has, so it must not report yet
  int64_t invalid_geometries;

  // The outcome of a turn.
  bool unfinished, reported, failed, half_written;
  Error error;
  Elements report;
  Writer writer;
};

bool turn_has_input(const Runner *runner);
// On the pool: gives the engine what has been loaded, and writes its reports into batches.
void turn_take(uv_work_t *work);
