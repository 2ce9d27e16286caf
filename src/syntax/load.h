// Plain RDF, as opposed to a stream: a whole text to quads, or to a static graph.
#pragma once

#include "rdf/graph.h"
#include "syntax/parser.h"

// Takes the quads of one document or statement, which last only for the call. Blank nodes of
// different JSON-LD documents have different scopes.
typedef bool QuadSink(void *self, const Quads *quads, Error *err);

MUST_USE bool load_quads(const ParserOptions *options, Str text, QuadSink *sink, void *self, Error *err);

// A graph of every triple in the text, whichever graph it is in there. NULL on failure.
MUST_USE Graph *load_graph(const ParserOptions *options, Str text, Error *err);
