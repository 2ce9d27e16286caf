// What the writers of results share.
#pragma once

#include "syntax/results.h"

// One report as it is being written.
typedef struct {
  Buf *out;
  const Solutions *solutions;
  bool first;
  Drain drain;
} Report;

static inline TermId cell(const Solutions *solutions, size_t row, size_t column) {
  return solutions->cells[row * solutions->width + column];
}

// To be called before each row. It also starts to fetch the terms of one that is soon to come.
static inline void begin_row(const Report *report, size_t row) {
  enum { ROWS_BEFORE_USE = 8 };
  const Solutions *solutions = report->solutions;
  if (UNLIKELY(report->out->len > 256 * KIB) && report->drain.take)
    report->drain.take(report->drain.self);
  for (size_t i = 0; row + ROWS_BEFORE_USE < solutions->count && i < solutions->width; i++)
    dictionary_prefetch_whole(solutions->dictionary, cell(solutions, row + ROWS_BEFORE_USE, i));
}

void write_separated(const Report *report, bool tabs);
void write_table(const Report *report);
