// Messages for the operator, on standard error.
#pragma once

#include "base/common.h"

// A server's lines start with the time; a command's start with its name.
void log_use_timestamps(void);
PRINTF(1, 2) void log_line(const char *format, ...);
