// Cuts a file's text into chunks, each ending where a line seems to start a JSON-LD document. A
// plain file is mapped, a few MiB at a time, which saves copying it.
#pragma once

#include "node/sources/input.h"
#include "syntax/cache.h"

typedef struct {
  Input *input;
  size_t size; // of a chunk, at most

  Buf tail;       // that was read after the last cut
  Cache *mapping; // or NULL, if the file is read
  Str mapped;     // from `at` on
  int64_t at;
} Cutter;

// `input` is at its start.
Cutter cutter_start(Input *input);
void cutter_free(Cutter *cutter);

// All zeros is an empty one.
typedef struct {
  Str text;
  Buf room;    // which holds the text,
  Arena lease; // unless this keeps it mapped
  bool is_last;
} Cut;

void cut_free(Cut *cut);

// Replaces the cut with the next.
MUST_USE bool cutter_next(Cutter *cutter, Cut *cut, Error *err);
// As input_fraction.
double cutter_fraction(const Cutter *cutter);
