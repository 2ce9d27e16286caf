#pragma once
// A query's engine on the command line, and the printing of its reports.

#include "cli/output.h"
#include "cli/supply.h"
#include "engine/report.h"
#include "reason/atoms.h"

typedef struct {
  const Query *query;
  Format format;
  int64_t memory_limit;
  const LogClock *atoms; // if a rule program's atoms are printed as such; or NULL
  Dataset dataset;
  VEC(Supply) supplies; // one for each of the query's streams, open; they do not move
} Run;

typedef struct {
  const Run *run;
  Engine *engine;
  ReportWriter writer;
  Output output;
} Printer;

// Reports start at `begin`. If it `holds`, nothing shows until it has finished. It must not move.
MUST_USE bool printer_start(Printer *printer, const Run *run, Time begin, bool holds, Error *err);
// Prints the reports that the engine can make.
MUST_USE bool printer_print_all(Printer *printer, Error *err);
// The same, once the input has ended.
MUST_USE bool printer_finish(Printer *printer, Error *err);
void printer_free(Printer *printer);
