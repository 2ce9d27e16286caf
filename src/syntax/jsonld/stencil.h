// One shape: a sample document, and what the general processor made of each of its scalars. It
// learns which bytes of the sample ever differ, so that the rest are compared in a few long runs.
#pragma once

#include "syntax/json.h"
#include "syntax/jsonld/recipe.h"
#include "syntax/piece.h"

// A scalar that has no say in the shape. `raw` and `text` are as in Json.
typedef struct {
  Str raw, text;
} SlotScalar;

typedef struct Stencil Stencil;

// Learns from a document that became these quads. `scalars` are in order, and each has a `use`.
Stencil *stencil_new(Arena *arena, const Json *root, const Json *const *scalars,
                     size_t scalar_count, const Quad *quads, size_t quad_count);

// Each adds the quads of a document of this shape, or gives up and adds none.

// From its scalars, however they differ from the sample's.
MUST_USE bool stencil_fill(Stencil *stencil, const SlotScalar *scalars, Arena *arena, Quads *quads);
// From the start of the piece's text, if that differs only where others have. It may skim instead.
// Returns its end, or NULL.
const char *stencil_match(Stencil *stencil, Piece *piece);

// The line ends in each such document.
size_t stencil_lines(const Stencil *stencil);
