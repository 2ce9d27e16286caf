// A line on a terminal that says how far a long job has got. All zeros is one not yet shown.
#pragma once

#include "base/clock.h"

typedef struct {
  Time due;
  bool is_shown;
} ProgressLine;

// `fraction` is negative if it is not known, and then nothing is shown.
void progress_show(ProgressLine *line, const char *job, double fraction);
void progress_end(ProgressLine *line);
