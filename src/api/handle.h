// What is behind a WespQuery.
#pragma once

#include "api/wesp.h"
#include "engine/engine.h"
#include "engine/report.h"
#include "rdf/repeats.h"
#include "syntax/reader.h"

#include <locale.h>

typedef struct {
  Reader *reader;
  Repeats repeats;
  int64_t position;
  Time mark;
} FedStream;

typedef struct {
  Str iri; // empty for the one without a name
  Graph *graph;
} LoadedGraph;

struct WespQuery {
  Arena arena;
  Query *query;
  Engine *engine;
  Strs warnings;

  FedStream *streams; // numbered as the query's
  VEC(LoadedGraph) graphs;
  Elements elements;
  Time lateness;
  bool graphs_changed, finished;

  const Solutions *report; // or NULL
  Arena report_arena;
  ReportWriter writer; // of no format for a rule program's lines of atoms
  Buf text;
  bool has_text;
};

// Every call that reads or writes numbers runs between these two, since the host's locale may spell
// them with a comma. The second returns `ok`, and hands over the error if that is false.
locale_t api_enter(void);
bool api_leave(locale_t host, bool ok, const Error *err, WespError *out);

// Gives the engine the static graphs, if they have changed.
MUST_USE bool api_commit_graphs(WespQuery *handle, Error *err);
void api_drop_report(WespQuery *handle);
