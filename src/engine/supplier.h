// How an engine that merges partitions gets their rows.
#pragma once

#include "syntax/results.h"

#define GARBLED "what another worker sent is not valid; give them all one version of wesp"

typedef struct {
  // The reports that are stamped `close`, one after another. They last until the next call.
  Str (*rows_at)(void *self, Time close);
  void *self;
} Supplier;

// Appends a report in the form that a supplier gives, with every term as it is.
void solutions_pack(Buf *out, const Solutions *solutions);
