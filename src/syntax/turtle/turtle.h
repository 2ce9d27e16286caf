// Turtle, TriG, N-Triples and N-Quads to quads.
#pragma once

#include "syntax/format.h"
#include "syntax/piece.h"

typedef struct Turtle Turtle;

MUST_USE Turtle *turtle_new(void);
void turtle_free(Turtle *turtle);
// Starts on a document, keeping what was learnt from others. Copies `base`.
void turtle_start(Turtle *turtle, Format format, Str base);

// Reads the statement or graph at the start of the piece. Its terms last as long as the arena.
MUST_USE bool turtle_read(Turtle *turtle, Piece *piece);
