#pragma once
// Runs a rule program over a log of atoms. A file may be in any order. A pipe is read as it comes,
// and a line that is late counts at the time point that is open.

#include "cli/run.h"

MUST_USE bool atom_log_run(Run *run, const char *path, LogClock *clock, Error *err);
