// Times and durations are microseconds; times count from the Unix epoch.
#pragma once

#include "base/common.h"

typedef int64_t Time;

#define MILLISECOND ((Time)1000)
#define SECOND (1000 * MILLISECOND)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

// Before and after every real time, with room to add any accepted duration.
#define TIME_MIN (INT64_MIN / 2)
#define TIME_MAX (INT64_MAX / 2)

Time clock_wall(void);
// Never jumps, and stands still while the machine sleeps.
Time clock_steady(void);
