// serd 0.30 cannot stop between statements, overflows its stack on deep nesting, stops silently at
// a NUL, drops the datatype of "1.", and can merge _:b1 with _:B1. So a light lexical pass finds
// the end of each statement and hands serd a copy in which none of that can happen.
#pragma once

#include "base/buf.h"
#include "syntax/piece.h"

// The copy of a blank node's label starts with this, and no label that serd invents does.
#define GUARD_LABEL_MARK 'u'

// Appends to `copy` the first statement of the piece, and returns its end, or NULL with an error.
// The copy has the same lines. `is_quad` says whether it is four bare terms, as only N-Quads has.
const char *turtle_guard(Piece *piece, Buf *copy, bool *is_quad);
