#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

static bool timestamps;

void log_use_timestamps(void) { timestamps = true; }

void log_line(const char *format, ...) {
  char message[2048];
  va_list args;
  va_start(args, format);
  vsnprintf(message, sizeof message, format, args);
  va_end(args);

  char prefix[32] = "wesp:";
  time_t now = time(NULL);
  struct tm utc;
  if (timestamps) strftime(prefix, sizeof prefix, "%FT%TZ", gmtime_r(&now, &utc));
  fprintf(stderr, "%s %s\n", prefix, message);
}
