// JSONPath (RFC 9535): names, indexes, wildcards, descendants, and filters that compare. A step
// into a string that holds JSON, as a CSV cell may, goes on into that.
#pragma once

#include "syntax/json.h"

typedef enum { STEP_NAME, STEP_INDEX, STEP_ALL, STEP_FILTER } PathStepKind;

typedef struct {
  PathStepKind kind;
  bool descends;
  Str name;
  int64_t index;
  const struct PathTest *test;
  Str spelling;
} PathStep;

typedef VEC(PathStep) JsonPath;
typedef VEC(const Json *) JsonNodes;

// The leading "$." may be left out.
MUST_USE bool jsonpath_parse(Str text, JsonPath *path, Arena *arena, Error *err);
// Appends what the steps from `first` on select. The list and any parsed cell live in the arena.
// Each node that it has to consider is charged to `allowance`, and it stops once that is negative.
void jsonpath_select(const JsonPath *path, size_t first, const Json *root, JsonNodes *out,
                     Arena *arena, int64_t *allowance);
// The node itself, unless it is a string that holds an object or an array.
const Json *jsonpath_open(const Json *json, Arena *arena);
