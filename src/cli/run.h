#pragma once
// Runs a query over its supplies until they end, printing its reports.

#include "cli/printer.h"

MUST_USE bool run_query(Run *run, Error *err);
