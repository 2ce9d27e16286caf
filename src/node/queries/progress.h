// Where a query has got to, as it is stored with its output.
#pragma once

#include "engine/timeline.h"

typedef struct {
  Checkpoint checkpoint;
  int64_t epoch; // of the static graphs behind its last report
} Progress;

// One line of JSON, for the caller to free.
MUST_USE char *progress_write(const Progress *progress, const Query *query);
// What follows the JSON is passed over.
Progress progress_read(const char *text);
