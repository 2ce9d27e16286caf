// The general parser of the Turtle family, which reads one statement at a time.
#pragma once

#include "base/buf.h"
#include "base/map.h"
#include "syntax/lexer.h"
#include "syntax/piece.h"

typedef enum {
  DIALECT_LINES, // N-Triples or N-Quads
  DIALECT_OPEN,  // standard input has no name to tell N-Quads from TriG, so either may be there
  DIALECT_TRIG,  // a prefix has been declared
} Dialect;

// What a document's earlier statements mean for the next.
typedef struct {
  Dialect dialect;
  Buf base;
  Arena arena;
  Map prefixes; // of Buf, which is empty if this document has not declared it
  size_t blanks;
  size_t reserve; // what is left of it, for statements that expand to more than they may
} Scope;

// A subject, object or graph, and the token that gave its text.
typedef struct {
  TokenKind kind; // TOKEN_END for a blank node without a label
  Str raw;        // a number's includes its sign
  const Term *term;
  const Buf *binding; // the namespace or base that went into it, or NULL
} Mention;

// How a statement came to mean what it does. That of a longer one than this is not whole.
#define LONGEST_TRACED (256 * KIB)

typedef struct {
  VEC(Mention) mentions;     // in the order of the text
  VEC(const Buf *) bindings; // each namespace or base that was used
  Buf *declared;             // by a directive
} Trace;

// Reads the statement or graph at the start of the piece, and says what it `spent` of the memory
// that text may expand to. `trace` is filled unless it is NULL.
MUST_USE bool grammar_read(Scope *scope, Piece *piece, Trace *trace, size_t *spent);

// Gives a namespace or the base its value.
void scope_declare(Scope *scope, Buf *binding, Str iri);
// The blank node with this number among those without a label.
Term unlabelled_blank(size_t number, Arena *arena);
// The first byte that no Turtle may have, or NULL.
const char *find_bad_byte(Str text);
