// What the parsers of the several syntaxes have in common.
#pragma once

#include "base/error.h"
#include "rdf/interest.h"

// What is of interest in a document that is one element, if none of that is a blank node.
typedef struct {
  Str time;         // as it is written; absent if there is no such document
  const Term *name; // or NULL
  Triple *triples;
  uint32_t count;
} Skimmed;

// One call of a parser, which reads one JSON-LD document or a run of Turtle statements.
typedef struct {
  Str text;  // the input, from which the parser removes what it has read
  bool last; // whether `text` runs to the end of the input
  Arena *arena;
  Quads *quads; // added to; their terms live in `arena` or borrow from `text`

  size_t lines;      // the line ends in what was read
  const char *fault; // where in `text` an error lies; ERROR_TRUNCATED asks for more input
  Error *err;

  const Interest *interest; // with one, a document may fill `skimmed` in place of adding quads
  Skimmed skimmed;

  size_t ceiling; // on the memory of the arena, the quads and the parser together; 0 for none
} Piece;

#define ANY_ROOM (SIZE_MAX / 4) // where there is no ceiling
#define PARSED_QUAD_COST 96     // with what it takes to make it part of an element
#define PAST_CEILING                                                                               \
  "once parsed, the message is larger than the limit of 1 GiB, or 48 times its size; "             \
  "send it in smaller parts"

static inline size_t room_under(size_t ceiling, size_t used) {
  return ceiling ? ceiling - MIN(used, ceiling) : ANY_ROOM;
}

// How much more memory may be taken.
static inline size_t piece_room(const Piece *piece) {
  return room_under(piece->ceiling, piece->arena->size + piece->quads->len * PARSED_QUAD_COST);
}

// The memory that text may come to once it is parsed. A long prefix can multiply it many times
// over.
static inline size_t expansion_allowed(size_t size) { return MIN(256 * size, GIB + 32 * size); }
#define EXPANSION_RESERVE (64 * MIB) // on top of that
