#include "base/random.h"

#include "base/hash.h"

#include <inttypes.h>
#include <stdio.h>

void random_bytes(void *out, size_t size) { arc4random_buf(out, size); }

Uuid uuid_from(uint64_t high, uint64_t low) {
  Uuid uuid;
  snprintf(uuid.text, sizeof uuid.text, "%08x-%04x-4%03x-%04x-%012" PRIx64, (unsigned)(high >> 32),
           (unsigned)(high >> 16) & 0xFFFF, (unsigned)high & 0xFFF, (unsigned)(low >> 50) | 0x8000,
           low & 0xFFFFFFFFFFFF);
  return uuid;
}

Uuid uuid_random(void) {
  uint64_t bits[2];
  random_bytes(bits, sizeof bits);
  return uuid_from(bits[0], bits[1]);
}

uint64_t random_next(uint64_t *state) {
  *state += 0xA0761D6478BD642FU;
  return hash_mix(*state, *state);
}

double random_fraction(uint64_t *state) { return (double)(random_next(state) >> 11) * 0x1p-53; }
