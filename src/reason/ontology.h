#pragma once
// Answers under RDFS and OWL 2 QL, with transitive properties. See docs/ontologies.md.

#include "query/query.h"
#include "syntax/format.h"

// Makes a query or a rule program match what the ontology in these graphs entails. The entailed
// hierarchies join its static data; the graphs' own triples do not. Each axiom that is left out
// becomes one of its warnings.
MUST_USE bool ontology_apply(Query *query, const Dataset *graphs, Error *err);
// The same for these graphs, if any, and the one in `text`, if that is present. Here their own
// triples join the static data too.
MUST_USE bool ontology_adopt(Query *query, const Dataset *graphs, Format format, Str text,
                             Error *err);
