// Sorts lines by time on disk, for files that are out of order and may not fit in memory.
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "base/error.h"

typedef struct {
  Time time;
  size_t place;
} TimeKey;

typedef VEC(TimeKey) TimeKeys;

// By time, and then by place.
void time_keys_sort(TimeKeys *keys);

typedef struct Sorter Sorter;

MUST_USE Sorter *sorter_new(Error *err);
void sorter_free(Sorter *sorter);

// All lines are added before any is read.
MUST_USE bool sorter_add(Sorter *sorter, Time time, Str line, Error *err);
void sorter_rewind(Sorter *sorter);
// Appends the next lines, about `size` bytes of them, or none at the end. Equal times keep their
// order.
MUST_USE bool sorter_read(Sorter *sorter, size_t size, Buf *out, Error *err);
