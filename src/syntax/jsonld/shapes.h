// Stream elements repeat their shape: the same bytes around different scalars. A shape records what
// the general processor made of one document, so that the next like it needs only its scalars
// read. Shapes form a tree of alternating fixed bytes and scalars, so any mix of them is matched in
// one pass over the document. The shape that is likely to come next is tried first.
#pragma once

#include "syntax/jsonld/stencil.h"

// Start from all zeros. What it learns lives in the arena given to shapes_learn.
typedef struct {
  struct Step *first;
  struct Step *latest;     // the end of the last shape that was matched
  unsigned doubt, skipped; // of searching, which is mostly left off while it mostly fails
  unsigned refusals;       // of shapes for which there was no room
  VEC(SlotScalar) scalars; // room for those of the largest shape
} Shapes;

void shapes_free(Shapes *shapes);

// If the piece starts with a document of a known shape, reads that, but leaves it in the text and
// returns its end. Otherwise NULL. The terms refer to the text, the piece's arena and the shape.
const char *shapes_match(Shapes *shapes, Piece *piece);

// Learns from a document that the general processor has just turned into these quads.
void shapes_learn(Shapes *shapes, Arena *arena, Json *root, const Quad *quads, size_t count);
