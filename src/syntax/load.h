// Plain RDF, as opposed to a stream: a whole text to quads, or to a static graph.
#pragma once

#include "rdf/graph.h"
#include "syntax/parser.h"

// Takes the quads of one document or statement, which last only for the call. Blank nodes of
// different JSON-LD documents have different scopes.
typedef bool QuadSink(void *self, const Quads *quads, Error *err);

// A graph of every triple in the text, whichever graph it is in there. NULL on failure.
MUST_USE Graph *load_graph(const ParserOptions *options, Str text, Error *err);

// The same from files, which may be gzipped. Errors name the file.
MUST_USE bool load_file(const ParserOptions *options, const char *path, QuadSink *sink, void *self,
                        Error *err);
MUST_USE Graph *load_graph_file(const ParserOptions *options, const char *path, Error *err);
// Adds every triple to the default graph, and each graph that an IRI names under that name too.
MUST_USE bool load_dataset_file(const ParserOptions *options, const char *path, Dataset *dataset,
                                Error *err);
