// A static graph: filled once, then shared and never changed.
#pragma once

#include "rdf/term.h"

#include <stdatomic.h>

typedef struct Graph {
  atomic_size_t references;
  const struct Graph *sibling; // from the same file and so with the same blank nodes, or NULL
  Arena arena;
  TermSet terms; // equal terms in `triples` are one pointer
  VEC(Triple) triples;
} Graph;

// Starts with one reference.
MUST_USE Graph *graph_new(void);
Graph *graph_retain(Graph *graph);
void graph_release(Graph *graph);

// Copies the terms.
void graph_add(Graph *graph, const Triple *triple);

// The first object of a subject (NULL for any) and a predicate, or NULL. It scans the graph.
const Term *graph_object(const Graph *graph, const Term *subject, Str predicate);

// The graphs that a query's patterns outside windows match.
typedef struct {
  Str name; // absent unless GRAPH reaches it
  bool in_default;
  Graph *graph;
} DatasetGraph;

// Holds a reference to each graph, and a copy of each name. All zeros is empty.
typedef VEC(DatasetGraph) Dataset;

void dataset_add(Dataset *dataset, Graph *graph, Str name, bool in_default);
void dataset_free(Dataset *dataset);
