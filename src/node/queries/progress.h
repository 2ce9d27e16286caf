// Where a query has got to, as it is stored with its output.
#pragma once

#include "engine/timeline.h"

typedef struct {
  Checkpoint checkpoint;
  int64_t epoch; // of the static graphs behind its last report
} Progress;

// One line of JSON, for the caller to free. A violation of the query's partitioned plan, if it has
// a code, is kept with it for as long as the definition has that revision.
MUST_USE char *progress_write(const Progress *progress, const Query *query, const Error *violation,
                              int64_t revision);
// False if there is none.
bool progress_read_violation(const char *text, int64_t revision, Error *violation);
// What follows the JSON is passed over.
Progress progress_read(const char *text);
