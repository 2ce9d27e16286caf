// A batch of weighted changes: rows that enter (+) or leave (-) a relation.
#pragma once

#include "engine/meter.h"

typedef int64_t Weight;

#define ROWS_TOGETHER 64 // for a loop that takes them in blocks

// Start from {.width = N, .meter = M}.
typedef struct {
  size_t width, count, cap;
  TermId *cells;
  Weight *weights;
  Meter *meter;
} Rows;

void rows_grow(Rows *rows);
void rows_free(Rows *rows);

static inline const TermId *rows_at(const Rows *rows, size_t index) {
  return rows->cells + index * rows->width;
}

// Rows are a few words, which are copied faster than memcpy is called.
static inline void row_copy(TermId *to, const TermId *from, size_t width) {
  if (width == 1) {
    *to = *from;
  } else if (width - 2 <= 2) {
    memcpy(to, from, 2 * sizeof *to);
    memcpy(to + width - 2, from + width - 2, 2 * sizeof *to);
  } else if (width) {
    memcpy(to, from, width * sizeof *to);
  }
}

static inline void row_pick(TermId *to, const TermId *from, const uint32_t *columns, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = from[columns[i]];
}

// Adds a row for the caller to fill.
static inline TermId *rows_add(Rows *rows, Weight weight) {
  if (UNLIKELY(rows->count == rows->cap)) rows_grow(rows);
  size_t index = rows->count++;
  TermId *row = rows->cells + index * rows->width;
  rows->weights[index] = weight;
  return row;
}

static inline void rows_put(Rows *rows, const TermId *row, Weight weight) {
  size_t width = rows->width;
  row_copy(rows_add(rows, weight), row, width);
}
