// Turtle, TriG, N-Triples and N-Quads to quads.
#pragma once

#include "syntax/format.h"
#include "syntax/piece.h"

typedef struct Turtle Turtle;

// Holds the prefixes and base of one document. Copies `base`.
MUST_USE Turtle *turtle_new(Format format, Str base);
void turtle_free(Turtle *turtle);

// Reads the statement or graph at the start of the piece. Its terms borrow nothing.
MUST_USE bool turtle_read(Turtle *turtle, Piece *piece);
