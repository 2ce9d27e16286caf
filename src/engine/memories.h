#pragma once
// What replaying the input cannot give back, as text: what a rule program remembers of earlier time
// points, and the last result of a query that emits changes and depends on SERVICE or chance.

#include "engine/plan/plan.h"

// All that is needed to make the report at `time` again. The caller frees it.
MUST_USE char *memories_save(const Plan *plan, Time time);
// Into a plan of the same program that has not run yet.
MUST_USE bool memories_restore(Plan *plan, const char *text, Error *err);
