// The answers of SELECT and ASK to bytes.
#pragma once

#include "rdf/dictionary.h"
#include "syntax/format.h"

typedef struct {
  const Dictionary *dictionary;
  const Str *variables;
  size_t width;
  const TermId *cells; // row after row
  size_t count;
  Time time;   // of the report, or NO_TIME for a query that runs once
  bool is_ask; // its one cell is the answer
} Solutions;

// Takes away what a buffer holds, so that a large report is never in memory whole.
typedef struct {
  void (*take)(void *self); // may be NULL
  void *self;
} Drain;

// Appends one report, draining `out` between rows when it has grown. CSV and TSV have a header only
// in the `first`, and a column for the time.
void results_write(Buf *out, Format format, const Solutions *solutions, bool first, Drain drain);
