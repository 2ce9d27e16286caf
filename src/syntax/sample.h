// For parsers that learn from a sample, and then read its like by comparing bytes.
#pragma once

#include "base/bytes.h"
#include "rdf/iri.h"
#include "rdf/term.h"

// One token of a sample, and how others in its place have differed from it.
typedef struct {
  Str raw;
  bool varies;
  size_t shared; // plain bytes, from any opening quote on, that all have started with
} Variation;

// Takes note of another. True if that is news.
static inline bool variation_widen(Variation *seen, Str raw) {
  if (seen->varies ? raw.len >= seen->shared && bytes_equal(raw.ptr, seen->raw.ptr, seen->shared)
                   : text_equal(raw, seen->raw))
    return false;
  size_t same = 0;
  while (same < MIN(seen->shared, raw.len) && raw.ptr[same] == seen->raw.ptr[same]) same++;
  seen->shared = same;
  seen->varies = true;
  return true;
}

// The sample's bytes from `done` to where this token starts to vary. Moves `done` past the token.
static inline Str variation_lead(const Variation *seen, const char **done) {
  Str fixed = str_between(*done, seen->raw.ptr + seen->shared);
  *done = str_end(seen->raw);
  return fixed;
}

static inline Bytes16 ends_plain_iri(Bytes16 c) { return iri_forbids(c) | (c < 0); }

// Where the latest term for a part of the sample is kept.
typedef const Term *const *Place;
typedef Place QuadPlaces[4];

static inline void quads_add_from(Quads *quads, QuadPlaces *places, size_t count) {
  if (!count) return;
  vec_reserve(quads, count);

  Quad *out = quads->items + quads->len;
  quads->len += count;
  for (size_t i = 0; i < count; i++)
    out[i] = (Quad){{*places[i][0], *places[i][1], *places[i][2]}, *places[i][3]};
}
