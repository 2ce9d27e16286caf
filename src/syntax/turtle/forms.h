// The statements of a stream repeat their forms, and mostly in the same order. This keeps the forms
// that the grammar has read, which followed which, and which to try where another has failed.
#pragma once

#include "syntax/cache.h"
#include "syntax/turtle/form.h"

// Where a statement parted from a form.
typedef struct {
  struct Entry *entry;
  size_t parting;
} Fork;

// Start from all zeros.
typedef struct {
  Cache *cache;
  Map known;              // of Entry, by outline
  struct Entry *latest;   // the last statement's, or the one that stands for all that have none
  struct Entry *formless; // that one
  Map forks;              // of Entry, by the bytes of a Fork
  Fork dead_end;          // of the last search
  int64_t debt;           // what learning has cost, less what it has saved
  Buf outline;
  const Arena *borrower; // of the cache, most lately
  RecentIris recent;
} Forms;

void forms_free(Forms *forms);

// Does what grammar_read would, if the statement has a form that is likely to come next.
MUST_USE bool forms_match(Forms *forms, Scope *scope, Piece *piece, size_t *spent);

// Whether the next example is worth tracing.
bool forms_would_learn(const Forms *forms);
// Takes note of each statement that was not matched, with a trace or without.
void forms_learn(Forms *forms, const Example *example);
