// What a query's IRIs mean on a node, and whether what they name is there.
#pragma once

#include "node/config/config.h"
#include "query/query.h"

typedef struct {
  const char *name;
  const Query *query; // its origin, or NULL
} KnownStream;

typedef struct {
  const char *name, *iri; // the IRI may be NULL
} KnownGraph;

typedef struct {
  const char *base;
  VEC(KnownStream) streams;
  VEC(KnownGraph) graphs;
} Known;

// Parses with the node's /streams/ as the base IRI, and under its ontologies. `settings` may be
// NULL; they say whether it is a rule program, and may add an ontology.
MUST_USE Query *references_parse(const Config *config, const char *base, Str text,
                                 const Settings *settings, Error *err);
MUST_USE RowRule *references_row_rule(const Config *config, const char *base, const char *pattern,
                                      Error *err);

// Makes local the streams that it names under any of these URLs, which spaces separate.
void references_resolve_aliases(Query *query, const char *base, Str aliases);
// The name of the local stream with this IRI; absent if the IRI is another node's.
Str references_stream_name(const char *base, Str iri);
// A graph is known by its URL, by its `iri`, and by its bare name.
bool references_is_graph(const char *base, Str iri, KnownGraph graph);

// Checks that the graphs and local streams exist, and that other streams can be fetched.
MUST_USE bool references_check(const Known *known, const Query *query, Error *err);
// For a query that is to be the origin of a stream: also that it has a window, can be planned, and
// does not read its own output.
MUST_USE bool references_check_standing(const Known *known, const char *name, const Query *query,
                                        Error *err);
