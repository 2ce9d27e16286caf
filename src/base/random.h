#pragma once

#include "base/common.h"

// Unpredictable bytes from the kernel.
void random_bytes(void *out, size_t size);

typedef struct {
  char text[37];
} Uuid;

// A version 4 UUID from the given bits, or from the kernel's.
Uuid uuid_from(uint64_t high, uint64_t low);
Uuid uuid_random(void);

// A repeatable sequence from any seed, for RAND() and simulations; not for secrets.
uint64_t random_next(uint64_t *state);
// In [0, 1).
double random_fraction(uint64_t *state);
