// How a command reads the files that its user names: their base IRIs, and remote JSON-LD contexts.
#pragma once

#include "cli/command.h"
#include "node/intake/contexts.h"
#include "node/sources/input.h"
#include "query/query.h"
#include "reason/rules.h"
#include "syntax/assemble.h"
#include "syntax/parser.h"

#define CONTEXT_HELP                                                                               \
  "read a remote JSON-LD context from a file; a URL that ends in / maps to a folder"

#define BASE_HELP "resolve relative IRIs against this, not the file's own URL"
#define ONTOLOGY_HELP "answer under the RDFS or OWL ontology in this file"
#define MAPPING_HELP "the input is CSV or JSON, which this RML mapping lifts"
#define CONVENTION_OPTIONS                                                                         \
  {OPTION_TIMEZONE, "the zone of times that name none (default: UTC)"},                            \
      {OPTION_DATE_ORDER, "for a mapping: whether 03/04/2026 has the day or the month first"},     \
      {OPTION_DECIMAL_MARK, "for a mapping: whether 1,234 has a decimal comma"}, {                 \
    OPTION_ENCODING, "for a mapping: the input's encoding (default: UTF-8)"                        \
  }

typedef struct {
  Config config; // holds the --context mappings, and an arena for the command
  ContextCache contexts;
  const char *base;
  TimeRules time_rules;
  Conventions conventions;
} Files;

// Takes --base, --context, --timestamp and the conventions. `files` must stay where it is.
void files_init(Files *files, const Invocation *call);
void files_free(Files *files);

// Splits the value of an IRI=FILE option, and returns the file.
const char *files_split_pair(const char *pair, Str *iri);
ParserOptions files_parser_options(Files *files, const char *path);

// NULL on failure. A query whose file is named as a rule program's is read as one.
MUST_USE Query *files_load_query(Files *files, const char *path, Error *err);
MUST_USE Query *files_load_program(Files *files, const char *path, RulesOptions options,
                                   Error *err);
MUST_USE Graph *files_load_graph(Files *files, const char *path, Error *err);
MUST_USE Mapping *files_load_mapping(const Files *files, const char *path, Error *err);
// `mapping` is a path, or NULL.
MUST_USE bool files_open_input(Files *files, Input *input, const char *path, const char *mapping,
                               Error *err);
// Takes --ontology, and then prints the query's warnings.
MUST_USE bool files_apply_ontologies(Files *files, const Invocation *call, Query *query,
                                     Error *err);
