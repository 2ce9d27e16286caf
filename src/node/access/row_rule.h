#pragma once
// A graph pattern that decides which of a stream's elements someone sees. For the loop's thread.

#include "query/query.h"
#include "store/batch.h"

typedef struct RowRule RowRule;

// The text of the query that a pattern stands for. The caller frees it.
MUST_USE char *row_rule_text(const char *pattern);
// Takes over that query, parsed. NULL on failure, also if `query` is NULL.
MUST_USE RowRule *row_rule_new(Query *query, Error *err);
void row_rule_free(RowRule *rule);

// Whether it has yet to be given the static graphs of this epoch.
bool row_rule_lacks(const RowRule *rule, int64_t epoch);
const Query *row_rule_query(const RowRule *rule);
void row_rule_set_dataset(RowRule *rule, Dataset *dataset, int64_t epoch);

// The batch with an empty line for each element that does not match, for the caller to release.
MUST_USE Batch *row_rule_apply(RowRule *rule, Batch *batch, Error *err);
