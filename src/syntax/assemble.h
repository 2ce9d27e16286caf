// Quads to elements: each named graph is one, with what the default graph says about its name.
#pragma once

#include "base/error.h"
#include "rdf/element.h"

// Where a stream's timestamps are.
typedef struct {
  Str predicate;    // absent for prov:generatedAtTime
  const char *zone; // of a timestamp that names none; NULL for UTC
  bool splits;      // plain RDF is not one element, but one for each subject that has a timestamp
} TimeRules;

// Adds the elements that the quads hold, in any order. They borrow the quads' terms.
// `lines` has the line of each quad, or is NULL if all are on `line`.
typedef struct {
  const Quad *quads;
  size_t count;
  const size_t *lines;
  size_t line;
} QuadSpan;

MUST_USE bool assemble_elements(QuadSpan span, const TimeRules *rules, Elements *out, Error *err);

// Nearly every element is one graph with nothing outside it but its prov:generatedAtTime. Finds
// that if one or more quads are so, whatever their subjects and objects may spell; or gives NULL.
const Quad *assemble_usual_stamp(const Quad *quads, size_t count);

// In TriG and N-Quads, one element usually follows another. Returns the number of quads in the
// first, and says whether it is regular: both a graph and its timestamp.
size_t assemble_measure_run(const Quad *quads, size_t count, const TimeRules *rules, bool *regular);
