#pragma once
// What `wesp query` and `wesp rules` share: matching the options with what a query names.

#include "cli/files.h"
#include "cli/run.h"

#define QUERY_INPUT_OPTIONS                                                                        \
  {OPTION_STREAM, "read the stream with this IRI from a file"},                                    \
      {OPTION_DATA, "add a file to the static data"},                                              \
      {OPTION_GRAPH, "give a named graph, for GRAPH, FROM and FROM NAMED"},                        \
      {OPTION_ONTOLOGY, ONTOLOGY_HELP}, TOKEN_OPTION, {OPTION_BASE, BASE_HELP},                    \
      {OPTION_FROM, "where live streams begin: start, now, a position or a time"},                 \
      {OPTION_MEMORY, "stop if it needs more than this (default: what the machine has)"},          \
      {OPTION_TIMESTAMP, "the predicate of timestamps (default: prov:generatedAtTime)"},           \
      {OPTION_MAPPING, "lift the streams' CSV or JSON files with this; IRI=FILE for one of them"}, \
      CONVENTION_OPTIONS, {                                                                        \
    OPTION_CONTEXT, CONTEXT_HELP                                                                   \
  }

// Gives the run its query, under any ontologies, and its dataset, which the caller frees.
MUST_USE bool query_load_statics(const Invocation *call, Files *files, Query *query, Run *run,
                                 Error *err);
// Does that, opens the streams and runs it. Returns the exit status.
int query_run(const Invocation *call, Files *files, Query *query, Run *run);
