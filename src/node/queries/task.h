// A registered query: the origin of one stream. Its windows are never stored. What is stored, with
// its output, is a checkpoint, from which replaying its inputs gives the state back.
#pragma once

#include "node/access/caller.h"
#include "node/queries/progress.h"
#include "node/stream.h"
#include "query/partition.h"

struct Task {
  Stream *output;
  Query *query; // NULL if it could not be started
  VEC(Stream *) inputs;
  bool has_progress;
  Progress progress; // as last appended
  struct Runner *runner;
  bool alone;    // it may not share an engine
  bool stopped;  // for good, by `error`
  Time retry_at; // by the steady clock, after an error that may pass
  Error error;

  bool is_split;   // among the partitions of its inputs
  Error violation; // of its partitioned plan by the data, for which it runs whole
  Time whole_until, whole_for;
};

// Whether someone may read all that a query does.
MUST_USE bool query_is_allowed(const Caller *caller, const Query *query, Error *err);

void task_start(Stream *output);
void task_free(Task *task);

// A paused query keeps its place. Restarting also gives a stopped one another try.
MUST_USE bool task_set_paused(Task *task, bool paused, Error *err);
// Finds its inputs and its progress. True if a runner can be started for it now.
bool task_make_ready(Task *task);

// schedule.c
// Starts the tasks that are ready to run.
void tasks_schedule(Node *node);
// Also wakes silent inputs and, once a second, lets tasks that stand at the same close share an
// engine.
void tasks_tick(Node *node, Instant now, bool whole_second);

// What a rule program remembered at its last report, or NULL.
const char *task_memories(const Task *task);
// Appends output, if any, and commits the progress and the memories, if any, with it.
void task_advance(Task *task, const Progress *progress, const char *memories, Batches *batches,
                  Watermark mark);
// Stops the task, or for an ERROR_SYSTEM has it try again later.
void task_fail(Task *task, const Error *err);

// How it is to run on a cluster. `query` is its own or a copy.
Split task_split(const Task *task, const Query *query, Arena *arena);
// Has it run whole for a while: twice as long each time.
void task_run_whole(Task *task, const Error *violation);

// The first position of an input that retention by age must keep.
int64_t task_needs_from(const Task *task, const Stream *input);
bool task_would_miss(const Task *task, const Stream *input, Time time, Time watermark);
// "running", "paused", "waiting" or "stopped"; for the last two, `reason` gets why.
const char *task_status(const Task *task, Error *reason);

// How far back the windows on one of a query's inputs reach.
Fill fill_for(const Query *query, size_t input, Time moment);
