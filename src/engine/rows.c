#include "engine/rows.h"

static void resize(Rows *rows, size_t cap) {
  size_t row_size = MAX(rows->width, 1) * sizeof(TermId);
  rows->cells = meter_resize(rows->meter, rows->cells, rows->cap * row_size, cap * row_size);
  rows->weights =
      meter_resize(rows->meter, rows->weights, rows->cap * sizeof(Weight), cap * sizeof(Weight));
  rows->cap = cap;
}

void rows_grow(Rows *rows) { resize(rows, rows->cap * 2 + 8); }

void rows_free(Rows *rows) {
  if (rows->cap) resize(rows, 0);
  rows->count = 0;
}
