// Remembers a stream's latest elements, to tell repeats from new ones.
#pragma once

#include "base/clock.h"
#include "base/vec.h"

#define DEFAULT_DEDUP 1000000

// What the log keeps about an element beside its text. Two fingerprints are compared only within
// one timestamp, which puts a false match out of reach.
typedef struct {
  Time time;
  uint64_t fingerprint; // 0 for an element that cannot be repeated
} Stamp;

// Start from {.horizon = N}. Memory grows with use, to about 32 bytes an element.
typedef struct {
  size_t horizon;
  VEC(Stamp) ring;
  size_t oldest;
  uint64_t *index; // half of a hash, then 1 + a place in the ring; or 0
  size_t index_size;
} Repeats;

// False if the stamp is among the last `horizon`; otherwise adds it.
bool repeats_add(Repeats *repeats, Stamp stamp);
// Starts to fetch the memory that adding this stamp will need.
void repeats_prefetch(const Repeats *repeats, Stamp stamp);
// Forgets everything. It may be used again.
void repeats_clear(Repeats *repeats);
void repeats_free(Repeats *repeats);
