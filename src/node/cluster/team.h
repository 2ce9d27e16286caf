// The jobs that one merge has out: one for each partition, with whichever worker it is dealt to.
// What they report is checked as it comes, and queued.
#pragma once

#include "node/cluster/cluster.h"
#include "node/cluster/pinboard.h"
#include "node/queries/task.h"

typedef struct {
  Step step;
  size_t part;
  Buf bytes; // that the step borrows from
} Arrival;

typedef VEC(Arrival *) Arrivals;

typedef struct {
  int64_t worker, job, run;
  int64_t offset; // of the next byte of its output
  Buf unread;     // the start of a frame
  Arrivals queue;
  size_t queued; // bytes
  Step latest;   // without its rows
  Time asked;
  bool is_held_back;
} Hand;

typedef struct {
  Link link;
  Cluster *cluster;
  Task *task;
  const Split *split;
  Arena arena;
  Job job;     // as it is given out from now on
  Time passed; // the merge has had every report before this
  VEC(Hand) hands;
  Pinboard board;
  Time suspect_until; // a clash of hashes is being looked into
  Error failure;
  void (*wake)(void *self);
  void *self;
} Team;

// Takes its fields up to `split`, and `wake` and `self`, as they are set.
void team_start(Team *team, const Checkpoint *checkpoint, int64_t epoch);
// Makes a checkpoint the one that jobs start from.
void team_note(Team *team, const Checkpoint *checkpoint);
void team_restart(Team *team);
// The oldest in a partition's queue, for the caller to free.
Arrival *team_take(Team *team, size_t part);
void arrival_free(Arrival *arrival);
void team_close(Team *team);

void teams_take(Cluster *cluster, Unpacker *in);
// Moves jobs to the workers that they are now dealt to, and asks after all of them.
void teams_tick(Cluster *cluster);
