#pragma once
// Answers under RDFS and OWL 2 QL, with transitive properties. See docs/ontologies.md.

#include "query/query.h"

// Makes a query or a rule program match what the ontology in these graphs entails. The entailed
// hierarchies join its static data; the graphs' own triples do not. Each axiom that is left out
// becomes one of its warnings.
MUST_USE bool ontology_apply(Query *query, const Dataset *graphs, Error *err);
