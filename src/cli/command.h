// What the commands share: their options, and how they end.
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "syntax/format.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_OPTIONS = 2 };

typedef VEC(const char *) Arguments;

// Every option keeps all its values, in order; a flag's value is "".
typedef enum {
  OPTION_BASE,
  OPTION_CONTEXT,
  OPTION_COUNT,
  OPTION_CREATE,
  OPTION_DATA,
  OPTION_DATA_DIR,
  OPTION_DATE_ORDER,
  OPTION_DECIMAL_MARK,
  OPTION_ENCODING,
  OPTION_EVERY,
  OPTION_EXPAND_CONTEXT,
  OPTION_FOLLOW,
  OPTION_FORMAT,
  OPTION_FROM,
  OPTION_GRAPH,
  OPTION_LINEAGE,
  OPTION_LISTEN,
  OPTION_LOG,
  OPTION_LOOP,
  OPTION_MAPPING,
  OPTION_MEMORY,
  OPTION_OF,
  OPTION_ONTOLOGY,
  OPTION_PERIOD,
  OPTION_SEED,
  OPTION_SHAPES,
  OPTION_SOURCES,
  OPTION_SPEED,
  OPTION_STREAM,
  OPTION_SUGGEST,
  OPTION_TIMESTAMP,
  OPTION_TIMEZONE,
  OPTION_TOKEN,
  OPTION_UNIT,
  OPTION_UNTIL,
  OPTION_VIA,
  OPTION_KINDS,
} OptionKind;

typedef struct {
  OptionKind kind;
  const char *help; // NULL ends a list
} OptionUse;

typedef struct Invocation Invocation;

typedef struct {
  const char *name, *operands, *summary, *description;
  size_t least, most; // operands
  OptionUse options[20];
  int (*run)(const Invocation *call);
} Command;

struct Invocation {
  const Command *command;
  Arguments operands;
  Arguments values[OPTION_KINDS];
};

extern const Command serve_command, check_command, demo_command, pub_command, sub_command,
    query_command, explain_command, rules_command, simulate_command, convert_command, map_command,
    validate_command;

// Reads the arguments after the command's name, and runs it or prints its help. Returns the exit
// status.
int command_run(const Command *command, int argc, char **argv);

// The option's value, or NULL.
static inline const char *call_option(const Invocation *call, OptionKind kind) {
  return call->values[kind].len ? vec_last(&call->values[kind]) : NULL;
}
#define TOKEN_OPTION                                                                               \
  { OPTION_TOKEN, "authenticate with this (default: $WESP_TOKEN)" }

// NULL if there is none.
const char *call_token(const Invocation *call);

static inline const char *call_operand(const Invocation *call, size_t index, const char *usual) {
  return index < call->operands.len ? call->operands.items[index] : usual;
}

// Reads --format into `format`, which is left as it is without one. `allowed` lists names between
// spaces.
MUST_USE bool call_format(const Invocation *call, const char *allowed, Format *format, Error *err);
#define RDF_FORMATS "jsonld trig nquads turtle ntriples"

// These print the error and return the exit status.
int exit_bad_options(const Invocation *call, const Error *err);
int exit_bad_input(const Error *err);
