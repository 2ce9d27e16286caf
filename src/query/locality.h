// Works out whether each solution of a pattern rests on the triples of a single partition. It does
// if its window patterns are joined through terms that are pinned: found in one partition only.
#pragma once

#include "query/partition.h"

typedef struct {
  const Query *query;
  const Str *keys;
  Arena *arena;
  Split *split;    // gets the pins, and on failure why
  bool has_groups; // what was found local includes a GROUP BY
} Survey;

// Starts the pins afresh. False also for a pattern that reads no window.
MUST_USE bool pattern_is_local(Survey *survey, const Pattern *pattern, Source source);
bool pattern_reads_window(const Pattern *pattern, Source source);
// The same for its own expressions alone.
bool expressions_read_window(const Pattern *pattern, Source source);
