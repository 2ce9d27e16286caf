#include "rdf/repeats.h"

#include "base/hash.h"

static uint32_t hash_of(Stamp stamp) {
  return (uint32_t)hash_mix((uint64_t)stamp.time, stamp.fingerprint);
}

static size_t home(const Repeats *repeats, uint64_t hash) {
  return hash & (repeats->index_size - 1);
}

// Where the stamp is indexed, or would be.
static size_t probe(const Repeats *repeats, Stamp stamp) {
  uint32_t hash = hash_of(stamp);
  size_t at = home(repeats, hash);
  for (uint64_t entry; (entry = repeats->index[at]); at = home(repeats, at + 1)) {
    if (entry >> 32 != hash) continue;
    const Stamp *known = &repeats->ring.items[(uint32_t)entry - 1];
    if (known->time == stamp.time && known->fingerprint == stamp.fingerprint) break;
  }
  return at;
}

static void index_place(Repeats *repeats, size_t place) {
  Stamp stamp = repeats->ring.items[place];
  if (stamp.fingerprint)
    repeats->index[probe(repeats, stamp)] = (uint64_t)hash_of(stamp) << 32 | (place + 1);
}

static void forget(Repeats *repeats, Stamp stamp) {
  if (!stamp.fingerprint) return;
  size_t hole = probe(repeats, stamp);
  for (size_t at = home(repeats, hole + 1); repeats->index[at]; at = home(repeats, at + 1)) {
    if (home(repeats, at - (repeats->index[at] >> 32)) < home(repeats, at - hole)) continue;
    repeats->index[hole] = repeats->index[at];
    hole = at;
  }
  repeats->index[hole] = 0;
}

void repeats_prefetch(const Repeats *repeats, Stamp stamp) {
  if (repeats->index) PREFETCH(&repeats->index[home(repeats, hash_of(stamp))]);
}

bool repeats_add(Repeats *repeats, Stamp stamp) {
  if (!repeats->horizon) return true;
  if (repeats->ring.len * 2 >= repeats->index_size) {
    repeats->index_size = repeats->index_size ? repeats->index_size * 2 : 16;
    free(repeats->index);
    repeats->index = mem_zeroed(repeats->index_size, sizeof *repeats->index);
    for (size_t i = 0; i < repeats->ring.len; i++) index_place(repeats, i);
  }
  if (stamp.fingerprint && repeats->index[probe(repeats, stamp)]) return false;

  size_t place = repeats->ring.len;
  if (place < repeats->horizon) {
    vec_push(&repeats->ring, stamp);
  } else {
    place = repeats->oldest;
    repeats->oldest = (place + 1) % repeats->horizon;
    repeats_prefetch(repeats, repeats->ring.items[(place + 8) % repeats->horizon]);
    forget(repeats, repeats->ring.items[place]);
    repeats->ring.items[place] = stamp;
  }
  index_place(repeats, place);
  return true;
}

void repeats_clear(Repeats *repeats) {
  if (repeats->index_size > 16 * repeats->ring.len + 16)
    repeats_free(repeats);
  else if (repeats->index)
    memset(repeats->index, 0, repeats->index_size * sizeof *repeats->index);
  repeats->ring.len = repeats->oldest = 0;
}

void repeats_free(Repeats *repeats) {
  vec_free(&repeats->ring);
  free(repeats->index);
  *repeats = (Repeats){.horizon = repeats->horizon};
}
