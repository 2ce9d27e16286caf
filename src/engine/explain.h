// A query's windows, plan and lineage, for people and for programs. The plan is of that query
// alone.
#pragma once

#include <jansson.h>

#include "engine/engine.h"
#include "query/lineage.h"

void explain_as_text(Buf *out, const Query *query, const Plan *plan);
void explain_as_json(Buf *out, const Query *query, const Plan *plan);
// For Graphviz.
void explain_as_dot(Buf *out, const Query *query, const Plan *plan);

// An object with "lineage" and "filters".
json_t *derivations_json(const Derivations *outputs);
