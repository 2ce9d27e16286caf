#include "cli/printer.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/queries/service.h"

// In cells: what is worth waking a helper for, and how far printing may fall behind.
#define LEAST_BACKLOG 2000
#define MOST_BACKLOG 32000

static bool print(void *self, const Solutions *solutions, Error *err) {
  Printer *printer = self;
  const Run *run = printer->run;
  if (run->atoms)
    atoms_write(&printer->output.text, run->query, solutions, run->atoms);
  else if (!report_write(&printer->writer, solutions, err))
    return false;
  return output_flush(&printer->output, err);
}

static ChoreResult print_handed(void *self, UNUSED size_t worker) {
  Printer *printer = self;
  if (!printer->handed || printer->is_printing) return CHORE_IDLE;
  printer->is_printing = true;
  crew_unlock(printer->crew);
  bool ok = backlog_use(printer->handed, print, printer, &printer->failure);
  crew_lock(printer->crew);
  printer->failed = !ok;
  printer->is_printing = false;
  printer->handed = NULL;
  return CHORE_DONE;
}

// Hands the backlog over if the last has been printed, waiting for that only if it `must`. Says
// whether nothing is left to print.
static bool hand_over(Printer *printer, bool must) {
  crew_lock(printer->crew);
  while (must && printer->handed) crew_help(printer->crew, print_handed, printer);
  printer->has_stopped = printer->failed;
  if (!printer->handed && !printer->failed && backlog_size(printer->filling)) {
    printer->handed = printer->filling;
    printer->filling = &printer->backlogs[printer->filling == printer->backlogs];
    crew_wake(printer->crew);
  }
  bool is_done = !printer->handed;
  crew_unlock(printer->crew);
  return is_done;
}

static bool has_caught_up(void *self, bool must) {
  return hand_over(self, must) || (must && hand_over(self, true));
}

bool printer_catch_up(Printer *printer, Error *err) {
  if (printer->crew) has_caught_up(printer, true);
  if (printer->has_stopped) *err = printer->failure;
  return !printer->has_stopped;
}

bool printer_start(Printer *printer, const Run *run, Time begin, bool holds, Crew *crew,
                   Error *err) {
  if (crew && crew_size(crew) == 1) crew = NULL;
  const Query *query = run->query;
  uint32_t recorded = 0;
  VEC_EACH(supply, &run->supplies) recorded |= (uint32_t)!supply->is_remote << supply->number;
  *printer = (Printer){run,
                       engine_new(&query, 1,
                                  &(EngineOptions){{(size_t)run->memory_limit},
                                                   .service = service_over_http(),
                                                   .now = clock_wall(),
                                                   .recorded_inputs = recorded,
                                                   .every_point = run->atoms,
                                                   .has_caught_up = crew ? has_caught_up : NULL,
                                                   .self = printer},
                                  err),
                       {query,
                        run->format,
                        &printer->output.text,
                        query->output.ptr ? query->output : query->base,
                        {output_drain, &printer->output}},
                       {.holds = holds},
                       crew,
                       .filling = printer->backlogs};
  if (!printer->engine) return false;
  if (crew) crew_assign(crew, print_handed, printer);
  Dataset dataset = {0};
  VEC_EACH(entry, &run->dataset)
    dataset_add(&dataset, entry->graph, entry->name, entry->in_default);
  Checkpoint start = checkpoint_starting_at(begin);
  if (begin > TIME_MIN)
    engine_resume(printer->engine, &start, &dataset);
  else
    engine_set_dataset(printer->engine, &dataset);
  return true;
}

bool printer_print_all(Printer *printer, Error *err) {
  while (!printer->has_stopped) {
    StepResult result = engine_step(printer->engine, err);
    if (result != STEP_REPORTED) return result == STEP_WAITING;
    if (!printer->crew) {
      if (!print(printer, engine_solutions(printer->engine, 0), err)) return false;
      continue;
    }
    engine_delay(printer->engine, printer->filling);
    size_t size = backlog_size(printer->filling);
    if (size >= LEAST_BACKLOG) hand_over(printer, size >= MOST_BACKLOG);
  }
  return printer_catch_up(printer, err);
}

bool printer_finish(Printer *printer, Error *err) {
  engine_finish(printer->engine);
  bool ok = printer_print_all(printer, err) && printer_catch_up(printer, err) &&
            output_release(&printer->output, err);
  int64_t invalid = engine_invalid_geometries(printer->engine);
  if (invalid)
    log_line("values that are not valid geometries, and so gave expression errors: %" PRId64,
             invalid);
  return ok;
}

void printer_free(Printer *printer) {
  output_discard(&printer->output);
  report_writer_free(&printer->writer);
  for (size_t i = 0; i < COUNT_OF(printer->backlogs); i++) backlog_free(&printer->backlogs[i]);
  engine_free(printer->engine);
}
