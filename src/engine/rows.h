// A batch of weighted changes: rows that enter (+) or leave (-) a relation.
#pragma once

#include "engine/meter.h"

typedef int64_t Weight;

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

// Rows are a few words, which a loop copies faster than memcpy is called.
static inline void row_copy(TermId *to, const TermId *from, size_t width) {
  for (size_t i = 0; i < width; i++) ((volatile TermId *)to)[i] = from[i];
}

static inline void row_pick(TermId *to, const TermId *from, const uint32_t *columns, size_t count) {
  for (size_t i = 0; i < count; i++) to[i] = from[columns[i]];
}

// Adds a row for the caller to fill.
static inline TermId *rows_add(Rows *rows, Weight weight) {
  if (UNLIKELY(rows->count == rows->cap)) rows_grow(rows);
  rows->weights[rows->count] = weight;
  return rows->cells + rows->count++ * rows->width;
}

static inline void rows_put(Rows *rows, const TermId *row, Weight weight) {
  row_copy(rows_add(rows, weight), row, rows->width);
}
