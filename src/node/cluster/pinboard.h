// Remembers which partition each pinned term is in, for as long as a window may hold it.
#pragma once

#include "node/cluster/frames.h"

// All zeros is an empty one. It takes 20 to 64 bytes a term.
typedef struct {
  struct Sighted *entries;
  size_t count, size;
  Time origin;
} Pinboard;

// False, with its hash, for a term that another partition has at the same time. What left the
// windows before `passed` may be forgotten.
MUST_USE bool pinboard_add(Pinboard *board, const Pins *pins, size_t part, Time passed,
                           uint64_t *hash);
size_t pinboard_memory(const Pinboard *board);
void pinboard_free(Pinboard *board);
