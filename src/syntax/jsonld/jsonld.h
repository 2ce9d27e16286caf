// JSON-LD to quads, with contexts and shapes cached from one document to the next.
#pragma once

#include "syntax/loader.h"
#include "syntax/piece.h"

typedef struct Jsonld Jsonld;

// If `strict`, an invalid IRI or language is an error; otherwise its triple is dropped, as the
// specification says. Copies `base`.
MUST_USE Jsonld *jsonld_new(Str base, Loader loader, bool strict);
void jsonld_free(Jsonld *jsonld);

// Reads the document at the start of the piece. Its quads stay valid after jsonld_free.
MUST_USE bool jsonld_read(Jsonld *jsonld, Piece *piece);

// Turns the shape cache off, so that tests can compare it with the general processor.
void jsonld_disable_shapes(Jsonld *jsonld);
