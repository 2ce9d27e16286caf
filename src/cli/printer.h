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

  // With helpers, reports are printed by them, a backlog at a time.
  Crew *crew;
  Backlog backlogs[2];
  Backlog *filling;
  bool has_stopped; // `failed` has been seen
  Backlog *handed;  // or NULL; this and the rest are under the crew's lock
  bool is_printing, failed;
  Error failure;
} Printer;

// Reports start at `begin`. If it `holds`, nothing shows until it has finished. It must not move.
// `crew` may be NULL; it must be dismissed before printer_free, and has helpers only if that holds.
MUST_USE bool printer_start(Printer *printer, const Run *run, Time begin, bool holds, Crew *crew,
                            Error *err);
// Prints the reports that the engine can make.
MUST_USE bool printer_print_all(Printer *printer, Error *err);
// Waits for those that helpers have. Their error is earlier than any other, so it replaces `err`.
MUST_USE bool printer_catch_up(Printer *printer, Error *err);
// The same as both, once the input has ended.
MUST_USE bool printer_finish(Printer *printer, Error *err);
void printer_free(Printer *printer);
