// Reports that are put by, for another thread to print while their engine goes on. See
// EngineOptions. All zeros is empty.
#pragma once

#include "syntax/results.h"

typedef struct {
  Solutions solutions;
  size_t revisions; // that it needs, after those of the reports before
} Delayed;

typedef struct {
  VEC(Delayed) reports;
  VEC(TermId) cells;
  Revisions revisions;
  Dictionary view; // of the engine's: only enough to look terms up
} Backlog;

// Takes the dictionary's revisions too.
void backlog_add(Backlog *backlog, const Solutions *solutions, Dictionary *dictionary);
static inline size_t backlog_size(const Backlog *backlog) {
  return backlog->reports.len + backlog->cells.len;
}

// Gives each report in turn to `use`, until that fails, and is then empty. One engine's backlogs
// must be used one at a time, in order.
MUST_USE bool backlog_use(Backlog *backlog, bool (*use)(void *self, const Solutions *, Error *),
                          void *self, Error *err);
void backlog_free(Backlog *backlog);
