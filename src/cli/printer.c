#include "cli/printer.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/service.h"

bool printer_start(Printer *printer, const Run *run, Time begin, bool holds, Error *err) {
  const Query *query = run->query;
  uint32_t recorded = 0;
  VEC_EACH(supply, &run->supplies) recorded |= (uint32_t)!supply->is_remote << supply->number;
  *printer = (Printer){
      run,
      engine_new(&query, 1,
                 &(EngineOptions){{(size_t)run->memory_limit},
                                  .service = service_over_http(),
                                  .now = clock_wall(),
                                  .recorded_inputs = recorded,
                                  .every_point = run->atoms},
                 err),
      {query, run->format, &printer->output.text, query->output.ptr ? query->output : query->base},
      {.holds = holds}};
  if (!printer->engine) return false;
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
  const Run *run = printer->run;
  for (;;) {
    StepResult result = engine_step(printer->engine, err);
    if (result != STEP_REPORTED) return result == STEP_WAITING;
    const Solutions *solutions = engine_solutions(printer->engine, 0);
    if (run->atoms)
      atoms_write(&printer->output.text, run->query, solutions, run->atoms);
    else if (!report_write(&printer->writer, solutions, err))
      return false;
    if (!output_flush(&printer->output, err)) return false;
  }
}

bool printer_finish(Printer *printer, Error *err) {
  engine_finish(printer->engine);
  bool ok = printer_print_all(printer, err) && output_release(&printer->output, err);
  int64_t invalid = engine_invalid_geometries(printer->engine);
  if (invalid)
    log_line("values that are not valid geometries, and so gave expression errors: %" PRId64,
             invalid);
  return ok;
}

void printer_free(Printer *printer) {
  output_discard(&printer->output);
  report_writer_free(&printer->writer);
  engine_free(printer->engine);
}
