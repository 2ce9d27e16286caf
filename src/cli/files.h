// How a command reads the files that its user names: their base IRIs, and remote JSON-LD contexts.
#pragma once

#include "cli/command.h"
#include "node/contexts.h"
#include "query/query.h"
#include "syntax/assemble.h"
#include "syntax/parser.h"

#define CONTEXT_HELP                                                                               \
  "read a remote JSON-LD context from a file; a URL that ends in / maps to a folder"

typedef struct {
  Config config; // holds the --context mappings, and an arena for the command
  ContextCache contexts;
  const char *base;
  TimeRules time_rules;
} Files;

// Takes --base, --context, --timestamp and --timezone. `files` must stay where it is.
void files_init(Files *files, const Invocation *call);
void files_free(Files *files);

// Splits the value of an IRI=FILE option, and returns the file.
const char *files_split_pair(const char *pair, Str *iri);
ParserOptions files_parser_options(Files *files, const char *path);

// NULL on failure.
MUST_USE Query *files_load_query(Files *files, const char *path, Error *err);
MUST_USE Graph *files_load_graph(Files *files, const char *path, Error *err);
