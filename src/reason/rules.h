#pragma once
// Rule programs in I-DLV-sr's language, compiled to the algebra of queries. See docs/rules.md.

#include "query/query.h"

#define RULES_MAX_SIZE (16 * MIB)

typedef struct {
  Str base;
  Time unit;     // between time points; 0 leaves it to the program
  bool from_log; // its one stream is a log of atoms, in place of those that it names
} RulesOptions;

// Copies the text. NULL on failure.
MUST_USE Query *rules_parse(Str text, const RulesOptions *options, Error *err);
// A duration, or a bare unit such as "min".
MUST_USE bool rules_read_unit(Str text, Time *unit, Error *err);
