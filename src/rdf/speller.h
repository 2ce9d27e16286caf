// Gives computed values their canonical terms.
#pragma once

#include "rdf/value.h"

#define SPELLED_TOGETHER 16
#define SPELLING_ROOM 32 // which any double fits

// All zeros is ready for use.
typedef struct {
  Buf text;

  TermMould moulds[VALUE_OTHER + 1]; // each made when first needed
} Speller;

// For up to SPELLED_TOGETHER numbers, times, durations or truths. The terms last until the next
// call. Each one's text may be read as if it were at least SPELLING_ROOM long.
void speller_spell(Speller *speller, const Value *const *values, size_t count, Term *terms);
static inline void speller_free(Speller *speller) { buf_free(&speller->text); }
