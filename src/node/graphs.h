// A node's static graphs. Old versions are kept while a query's last report rests on them.
#pragma once

#include "node/access/caller.h"
#include "node/config/config.h"
#include "node/queries/references.h"
#include "store/store.h"

typedef struct {
  GraphVersion version;
  Graph *graph;  // NULL until it is wanted
  Time restated; // the timestamp of the newest element that was seen to leave it as it is
} StaticGraph;

typedef struct {
  Store *store;
  const Config *config;
  const char *base;
  VEC(StaticGraph) entries;
  int64_t epoch;
  Time pruned;     // last, by the steady clock
  int64_t settled; // the epoch then
} Graphs;

static inline bool graph_is_current(const StaticGraph *entry) {
  return entry->version.until == INT64_MAX;
}

// Loads the list, and brings it in line with the configuration.
MUST_USE bool graphs_open(Graphs *graphs, Store *store, const Config *config, const char *base,
                          Error *err);
// Does the second part again, after the configuration has changed.
MUST_USE bool graphs_configure(Graphs *graphs, Error *err);
// Learns of the versions that have been stored since.
MUST_USE bool graphs_refresh(Graphs *graphs, Error *err);
void graphs_free(Graphs *graphs);

// The current version, or NULL.
StaticGraph *graphs_find(const Graphs *graphs, Str name);
KnownGraph graphs_known(const Graphs *graphs, const StaticGraph *entry);
// Borrowed; NULL on failure.
MUST_USE Graph *graphs_load(Graphs *graphs, StaticGraph *entry, Error *err);
// Replaces a graph, or deletes it if `graph` is NULL.
MUST_USE bool graphs_put(Graphs *graphs, const char *name, Graph *graph, Error *err);

// Makes each element a graph, named after the stream and the end of the element's IRI.
MUST_USE bool graphs_take(Graphs *graphs, const char *stream, const Elements *elements, Error *err);

// The dataset that a query's FROM clauses name, as it stood in an epoch. Without any, every graph
// is both in the default graph and a named one.
MUST_USE bool graphs_dataset(Graphs *graphs, const Caller *caller, const Query *query,
                             int64_t epoch, Dataset *dataset, Error *err);
bool graphs_have_old(const Graphs *graphs);
// Drops the old versions that none of these epochs had.
void graphs_prune(Graphs *graphs, const int64_t *epochs, size_t count);
