// Elements and plain RDF to bytes.
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "rdf/element.h"
#include "rdf/graph.h"
#include "syntax/format.h"

// Start from {.format = F, .out = &buffer}. Blank nodes get new labels: b0, b1 and so on.
typedef struct {
  Format format;
  Buf *out;

  TermSet blanks;
  Arena blank_copies;
  size_t labels_before; // used by earlier elements
  VEC(struct Placed) order;
} Writer;

void writer_free(Writer *writer);

// Writes an element and ends the line; in JSON-LD it is one line. Formats without graphs get only
// its graph's triples. Fails, having written nothing, if its JSON-LD passes ELEMENT_MAX_SIZE.
MUST_USE bool writer_add_element(Writer *writer, const Element *element, Error *err);

// Writes quads, whose blank nodes keep their labels from call to call. JSON-LD gets one document a
// call. Fails on a named graph that the format cannot hold.
MUST_USE bool writer_add_quads(Writer *writer, const Quad *quads, size_t count, Error *err);

// Writes triples as a whole document.
void write_triples(Buf *out, Format format, const Triple *triples, size_t count);
static inline void write_graph(Buf *out, Format format, const Graph *graph) {
  write_triples(out, format, graph->triples.items, graph->triples.len);
}
// A term as N-Triples spells it, for a blank node with the label that it has.
void write_term(Buf *out, const Term *term);

// Shared by the files that implement this header.

// A triple, and where it goes among those that are written together.
typedef struct Placed {
  uint64_t subject_rank, predicate_rank;
  const Triple *triple;
} Placed;

// Fills `order` with the triples, grouped by subject and then predicate.
void writer_group(Writer *writer, const Triple *triples, size_t count);
void writer_put_blank(Writer *writer, const Term *blank);
bool writer_put_jsonld_element(Writer *writer, const Element *element);
void writer_put_jsonld_graph(Writer *writer, const Term *name, const Triple *triples, size_t count);
