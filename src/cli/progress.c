#include "cli/progress.h"

#include <stdio.h>
#include <unistd.h>

void progress_show(ProgressLine *line, const char *job, double fraction) {
  Time now = clock_steady();
  if (!line->due) line->due = now + SECOND / 2;
  if (now < line->due || fraction < 0) return;
  line->due = now + SECOND / 5;
  line->is_shown = isatty(STDERR_FILENO);
  if (line->is_shown) fprintf(stderr, "\r\033[K%s: %.0f%%", job, 100 * fraction);
}

void progress_end(ProgressLine *line) {
  if (line->is_shown) fputs("\r\033[K", stderr);
  line->is_shown = false;
}
