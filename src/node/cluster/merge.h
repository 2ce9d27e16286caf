// Has the workers run a query's partitions, and feeds their reports to the engine that merges them.
// It stands where a runner otherwise has its feeds.
#pragma once

#include "engine/engine.h"
#include "node/cluster/cluster.h"
#include "node/queries/task.h"

typedef struct Merge Merge;

// `query` is the runner's copy of the task's. `wake` is called when merge_load has news.
MUST_USE Merge *merge_new(Task *task, Query *query, void (*wake)(void *self), void *self);
// Ends its jobs. It can be freed once its engine has done.
void merge_close(Merge *merge);
void merge_free(Merge *merge);

const Query *merge_query(const Merge *merge);
Supplier merge_supplier(Merge *merge);

// These are for the loop's thread, between turns.

// Starts the partitions again, on the static graphs of an epoch, if the engine can change to those
// with its next report. It must have nothing left to report.
bool merge_change_epoch(Merge *merge, int64_t epoch);
// Takes the reports that every partition has got past. With `is_hurried`, no more than it takes to
// be able to change the epoch. ERROR_NONCONFORMING if the data breaks what the plan assumes.
MUST_USE bool merge_load(Merge *merge, bool is_hurried, Error *err);
// Completes the engine's checkpoint with where to replay from.
void merge_settle(Merge *merge, Checkpoint *checkpoint, bool is_waiting);

// These are for the thread that has the engine.
bool merge_is_empty(const Merge *merge);
void merge_give(Merge *merge, Engine *engine);

// Of all the partitions.
size_t merge_memory(const Merge *merge);
int64_t merge_position(const Merge *merge, size_t input);
