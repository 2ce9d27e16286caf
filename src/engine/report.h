// A report as RDF: the constructed graph, or for SELECT a blank node for each row with a property
// <STREAM#variable> for each bound variable.
#pragma once

#include "query/query.h"
#include "rdf/element.h"
#include "syntax/results.h"
#include "syntax/writer.h"

// For a rule program: which of its shown predicates a solution is an atom of.
static inline size_t report_shown_at(const Solutions *solutions, size_t row) {
  TermId place = solutions->cells[row * solutions->width];
  return (size_t)dictionary_value(solutions->dictionary, place)->integer;
}

// Adds the report as unnamed elements: none if it has no triples, and more than one if it might
// pass ELEMENT_MAX_SIZE, which never parts one row's triples. They borrow the solutions' terms.
void report_to_elements(const Query *query, const Solutions *solutions, Str stream, Elements *out);

// Prints reports, as results or as RDF. Start from {query, format, .out = BUFFER}.
typedef struct {
  const Query *query;
  Format format;
  Buf *out;
  Str stream; // names a continuous query's elements, and the properties of SELECT's rows
  Drain drain;
  int64_t count; // of what it has printed
  Writer writer;
  Elements elements;
} ReportWriter;

// A continuous query's report with no rows prints nothing.
MUST_USE bool report_write(ReportWriter *writer, const Solutions *solutions, Error *err);
void report_writer_free(ReportWriter *writer);
