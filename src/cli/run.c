#include "cli/run.h"

#include "cli/progress.h"

#define PATIENCE (100 * MILLISECOND)

// One attempt. Files are taken to be in order until they prove not to be.
typedef struct {
  Run *run;
  bool holds;
  Printer printer;
  ProgressLine progress;
} Pass;

// Keeps the other inputs moving while the one that is wanted is silent.
static bool tend_others(Pass *pass, const Supply *wanted, Error *err) {
  VEC_EACH(supply, &pass->run->supplies) {
    Watermark mark = supply->keeper.mark;
    bool untouched =
        !wanted->position && !wanted->is_led && wanted->keeper.mark.live_since == TIME_MAX;
    if (untouched && mark.live_since != TIME_MAX)
      timekeeper_wake((Timekeeper *)&wanted->keeper, mark.time, instant_now());
    if (supply != wanted && !supply_is_file(supply) && !supply->ended &&
        !supply_give(supply, pass->printer.engine, 0, err))
      return false;
  }
  return true;
}

// Stops early, without an error, at a file that is unsound.
static bool feed(Pass *pass, Error *err) {
  while (pass->run->supplies.len) {
    Supply *supply = &pass->run->supplies.items[engine_wanted_input(pass->printer.engine)];
    if (supply->ended) break;
    int64_t before = supply->position;
    if (!supply_give(supply, pass->printer.engine, PATIENCE, err)) return false;
    if (supply->is_unsound) return true;
    if (pass->holds) progress_show(&pass->progress, "querying", supply->fraction);
    bool has_forecasts = false;
    VEC_EACH(other, &pass->run->supplies)
      has_forecasts |= !engine_awaits(pass->printer.engine, other->number);
    if ((has_forecasts || (!supply_is_file(supply) && supply->position == before)) &&
        !tend_others(pass, supply, err))
      return false;
    bool all_ended = pass->run->supplies.items[engine_wanted_input(pass->printer.engine)].ended;
    if (!all_ended && !printer_print_all(&pass->printer, err)) return false;
  }
  progress_end(&pass->progress);
  return printer_finish(&pass->printer, err);
}

// A wesp node's first message says which closes are past, so that no half-filled window is
// reported.
static bool await_remotes(Run *run, Time *begin, Error *err) {
  VEC_EACH(supply, &run->supplies) {
    const Remote *remote = &supply->remote;
    while (supply->is_remote && !remote->queue.len &&
           !(remote->connected && !consumer_has_positions(remote->consumer))) {
      if (!remote_check(remote, err)) return false;
      uv_run(uv_default_loop(), UV_RUN_ONCE);
    }
    if (remote->queue.len && remote->queue.items[0].has_envelope)
      *begin = MAX(*begin, remote->queue.items[0].envelope.begin);
  }
  return true;
}

static bool run_pass(Run *run, Time begin, bool holds, Error *err) {
  Pass pass = {run, holds};
  // Only a run that holds its output has nothing but files, and so no latency to mind.
  Crew *crew = crew_new(holds && run->supplies.len);
  bool ok = printer_start(&pass.printer, run, begin, holds, crew, err);
  if (ok) {
    VEC_EACH(supply, &run->supplies) supply_start(supply, pass.printer.engine, crew);
    ok = feed(&pass, err);
    ok = printer_catch_up(&pass.printer, err) && ok;
  }
  crew_dismiss(crew);
  VEC_EACH(supply, &run->supplies) supply_stop(supply);
  progress_end(&pass.progress);
  printer_free(&pass.printer);
  crew_free(crew);
  return ok;
}

static bool mend_files(Run *run, Error *err) {
  VEC_EACH(supply, &run->supplies)
    if (supply_is_file(supply) && !supply_mend(supply, err)) return false;
  return true;
}

static bool has_unsound(const Run *run) {
  VEC_EACH(supply, &run->supplies)
    if (supply->is_unsound) return true;
  return false;
}

bool run_query(Run *run, Error *err) {
  bool only_files = true;
  VEC_EACH(supply, &run->supplies) only_files = only_files && supply_is_file(supply);
  // Beside a pipe or a live stream there is no starting again, so files are checked beforehand.
  VEC_EACH(supply, &run->supplies)
    if (!only_files && supply_is_file(supply) &&
        !(input_survey(&supply->input, supply_check_timed, NULL, err) &&
          input_mend(&supply->input, err)))
      return false;
  Time begin = TIME_MIN;
  if (!await_remotes(run, &begin, err)) return false;
  while (run_pass(run, begin, only_files, err)) {
    if (!has_unsound(run)) return true;
    if (!mend_files(run, err)) return false;
  }
  return false;
}
