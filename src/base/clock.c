#include "base/clock.h"

#include <time.h>

static Time read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

Time clock_wall(void) { return read_clock(CLOCK_REALTIME); }
Time clock_steady(void) { return read_clock(CLOCK_MONOTONIC); }
