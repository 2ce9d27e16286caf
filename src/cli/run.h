// Runs a query over its supplies until they end, printing its reports.
#pragma once

#include "cli/supply.h"

typedef struct {
  const Query *query;
  Format format;
  Dataset dataset;
  VEC(Supply) supplies; // one for each of the query's streams, open; they do not move
} Run;

MUST_USE bool run_query(Run *run, Error *err);
