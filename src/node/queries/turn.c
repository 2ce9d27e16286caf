#include "node/queries/turn.h"

#include "engine/report.h"

// A turn on the pool ends after this long or this much output, so that results flow steadily.
#define TURN_LENGTH (20 * MILLISECOND)
#define TURN_OUTPUT (8 * MIB)

bool turn_has_input(const Runner *runner) {
  return runner->merge ? !merge_is_empty(runner->merge)
                       : !feed_is_empty(&runner->feeds.items[engine_wanted_input(runner->engine)]);
}

static bool give_input(Runner *runner) {
  size_t input = engine_wanted_input(runner->engine);
  if (runner->merge) merge_give(runner->merge, runner->engine);
  return runner->merge ||
         feed_give(&runner->feeds.items[input], runner->engine, input, true, &runner->error);
}

static bool write_report(Runner *runner, size_t index, size_t *bytes) {
  Member *member = &runner->members.items[index];
  Elements *report = &runner->report;
  elements_clear(report);
  report_to_elements(member->query, engine_solutions(runner->engine, index), str_of(member->url),
                     report);
  VEC_EACH(element, &report->list) {
    element->name = element_mint(str_of(member->url), member->next++, &report->arena);
    Batch *batch = batches_open(&member->batches, 0);
    size_t before = batch->text.len;
    runner->writer.out = &batch->text;
    if (!writer_add_element(&runner->writer, element, &runner->error)) return false;
    vec_push(&batch->stamps, (Stamp){element->time, 0});
    *bytes += batch->text.len - before;
  }
  return true;
}

static bool give_forecasts(Runner *runner) {
  for (size_t i = 0; i < runner->feeds.len; i++)
    for (Feed *feed = &runner->feeds.items[i];
         !engine_awaits(runner->engine, i) && !feed_is_empty(feed);)
      if (!feed_give(feed, runner->engine, i, false, &runner->error)) return false;
  return true;
}

static void make_reports(Runner *runner) {
  Time started = runner->watchdog.started = clock_steady();
  runner->reported = false;
  runner->unfinished = true;
  runner->failed = !give_forecasts(runner);
  if (runner->lacks_forecasts) return;
  for (size_t bytes = 0;
       !runner->failed && runner->watchdog.started - started < TURN_LENGTH && bytes < TURN_OUTPUT;
       runner->watchdog.started = clock_steady()) {
    StepResult result = engine_step(runner->engine, &runner->error);
    runner->failed = result == STEP_FAILED;
    runner->reported |= result == STEP_REPORTED;
    for (size_t i = 0; result == STEP_REPORTED && !runner->failed && i < runner->members.len; i++)
      runner->failed = runner->half_written = !write_report(runner, i, &bytes);
    if (result != STEP_WAITING) {
      if (!runner->failed)
        runner->progress = (Progress){*engine_checkpoint(runner->engine), runner->epoch};
      continue;
    }
    runner->unfinished = turn_has_input(runner);
    if (!runner->unfinished) return;
    runner->failed = !give_input(runner);
  }
}

void turn_take(uv_work_t *work) {
  Runner *runner = work->data;
  make_reports(runner);
  if (!query_has_memories(runner->members.items[0].query)) return;
  // An engine that failed no longer has the memories that would go with this turn's reports.
  runner->half_written |= runner->failed;
  if (!runner->reported || runner->failed) return;
  free(runner->memories);
  runner->memories = engine_save_memories(runner->engine);
}
