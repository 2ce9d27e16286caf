// One form of statement: a sample, and what the grammar made of it. Another that differs only in
// the tokens of its subjects, objects and graph needs only those read. The form learns which bytes
// ever differ, so that the rest are compared in a few long runs.
#pragma once

#include "syntax/turtle/grammar.h"

// A statement that the grammar has just read.
typedef struct {
  Str text;
  Dialect dialect; // before it
  const Trace *trace;
  const Quads *quads;
  size_t first_quad;
  size_t spent;
} Example;

typedef struct Form Form;

// IRIs that were lately made in the piece's arena, and that the next statements may repeat.
typedef struct {
  const Term *terms[32];
} RecentIris;

// Appends bytes that are equal for examples of one form. False if this one should have none.
MUST_USE bool form_outline(const Example *example, Buf *out);
Form *form_new(Arena *arena, const Example *example);
// From now on, matches what differs from the sample where this example of the form does.
void form_widen(Form *form, const Example *example);

// Does what grammar_read would, and the quads borrow from the form. Or it gives up, and `parting`
// stands for where and how the text first differs.
MUST_USE bool form_match(Form *form, Scope *scope, RecentIris *recent, Piece *piece, size_t *spent,
                         size_t *parting);
