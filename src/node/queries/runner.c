#include "node/queries/runner.h"

#include "node/node.h"
#include "node/queries/service.h"
#include "node/queries/turn.h"

#define MAX_UNWRITTEN (16 * MIB)
// Queries that share an engine wait for each other, so one that is this slow is sent off alone.
#define SHARED_TIMEOUT (2 * SECOND)

static void runner_free(Runner *runner) {
  free(runner->memories);
  engine_free(runner->engine);
  merge_free(runner->merge);
  VEC_EACH(member, &runner->members) {
    query_free(member->query);
    free(member->url);
    batches_free(&member->batches);
  }
  VEC_EACH(feed, &runner->feeds) feed_free(feed);
  vec_free(&runner->members);
  vec_free(&runner->feeds);
  free(runner->watches);
  elements_free(&runner->report);
  writer_free(&runner->writer);
  free(runner);
}

void runner_retire(Runner *runner) {
  if (!runner) return;
  VEC_EACH(member, &runner->members) member->task->runner = NULL;
  for (size_t i = 0; i < runner->watch_count; i++) list_remove(&runner->watches[i].watcher.link);
  if (runner->merge) merge_close(runner->merge);
  runner->watchdog.is_cancelled = true;
  if (!runner->busy) runner_free(runner);
}

// Which of several queries passed a limit is found out by running each alone.
static void give_up(Runner *runner, const Error *err) {
  VEC_EACH(member, &runner->members) {
    if (runner->merge && err->code == ERROR_NONCONFORMING)
      task_run_whole(member->task, err);
    else if (runner->members.len > 1 && err->code == ERROR_LIMIT)
      member->task->alone = true;
    else
      task_fail(member->task, err);
  }
  runner_retire(runner);
}

static bool lost_output(const Runner *runner) {
  VEC_EACH(member, &runner->members)
    if (member->failures != member->task->output->log->failures) return true;
  return false;
}

static void publish(Runner *runner) {
  Watermark mark = engine_watermark(runner->engine);
  if (!runner->failed) runner->progress.checkpoint = *engine_checkpoint(runner->engine);
  runner->memory = engine_memory(runner->engine);
  if (runner->merge) {
    merge_settle(runner->merge, &runner->progress.checkpoint, !runner->unfinished);
    runner->memory += merge_memory(runner->merge);
  }
  runner->invalid_geometries = engine_invalid_geometries(runner->engine);
  VEC_EACH(member, &runner->members) {
    Watermark known = member->task->output->log->head.mark;
    if (runner->failed) mark = known;
    bool moved =
        mark.time > known.time || (mark.time == known.time && mark.live_since != known.live_since);
    if (runner->reported || moved)
      task_advance(member->task, &runner->progress, runner->memories, &member->batches, mark);
    if (runner->reported && !runner->failed) member->task->error = (Error){0};
  }
}

static void end_turn(uv_work_t *work, UNUSED int status) {
  Runner *runner = work->data;
  runner->busy = false;
  if (runner->watchdog.is_cancelled) {
    runner_free(runner);
    return;
  }
  if (!lost_output(runner) && !runner->half_written) publish(runner);
  Error err = runner->error;
  if (runner->failed)
    give_up(runner, &err);
  else
    runner_kick(runner);
}

static bool load(Runner *runner, Error *err) {
  const Task *first = runner->members.items[0].task;
  Graphs *graphs = &first->output->node->graphs;
  Caller caller = caller_behind(first->output);
  if (runner->epoch != graphs->epoch &&
      (!runner->merge ||
       (!runner->unfinished && merge_change_epoch(runner->merge, graphs->epoch)))) {
    Dataset dataset = {0};
    if (!graphs_dataset(graphs, &caller, first->query, graphs->epoch, &dataset, err)) return false;
    engine_set_dataset(runner->engine, &dataset);
    runner->epoch = graphs->epoch;
  }
  if (runner->merge) return merge_load(runner->merge, runner->epoch != graphs->epoch, err);
  runner->lacks_forecasts = false;
  for (size_t i = 0; i < runner->feeds.len; i++) {
    Log *log = first->inputs.items[i]->log;
    if (!feed_load(&runner->feeds.items[i], &caller, first->inputs.items[i], log->durable.next,
                   err))
      return false;
    runner->lacks_forecasts |=
        !engine_awaits(runner->engine, i) && runner->feeds.items[i].cursor < log->durable.next;
  }
  return true;
}

void runner_kick(Runner *runner) {
  if (runner->busy) return;
  VEC_EACH(member, &runner->members)
    if (member->task->output->log->unwritten > MAX_UNWRITTEN) return;
  Error err;
  if (lost_output(runner)) error_set(&err, ERROR_SYSTEM, "its output could not be stored");
  if (lost_output(runner) || !load(runner, &err)) {
    give_up(runner, &err);
    return;
  }
  runner->busy = runner->unfinished || runner->lacks_forecasts || turn_has_input(runner);
  if (runner->busy)
    uv_queue_work(runner->members.items[0].task->output->node->loop, &runner->work, turn_take,
                  end_turn);
}

static void on_committed(LogWatcher *watcher) {
  runner_kick(CONTAINER_OF(watcher, Watch, watcher)->runner);
}

static void on_partitions(void *self) { runner_kick(self); }

// A log has one watch at most, since a watcher may remove only itself from its list.
static void watch(Runner *runner, Log *log) {
  for (size_t i = 0; i < runner->watch_count; i++)
    if (runner->watches[i].log == log) return;

  Watch *added = &runner->watches[runner->watch_count++];
  *added = (Watch){{.changed = on_committed}, runner, log};
  list_add(&log->watchers, &added->watcher.link);
}

// The runner has its own copy of each query, since a task can be deleted during a turn.
static bool build_engine(Runner *runner, Error *err) {
  Task *first = runner->members.items[0].task;
  Node *node = first->output->node;
  VEC(const Query *) queries = {0};
  VEC_EACH(member, &runner->members) {
    member->query = references_parse(node->config, node->base, member->task->query->text,
                                     &member->task->output->settings, err);
    if (member->query) vec_push(&queries, member->query);
  }
  EngineOptions options = {watchdog_start(&runner->watchdog, node->config, "a report"),
                           .service = service_over_http()};
  Time *timeout = &runner->watchdog.timeout;
  if (queries.len > 1 && (!*timeout || *timeout > SHARED_TIMEOUT)) *timeout = SHARED_TIMEOUT;
  if (queries.len && first->is_split) {
    runner->merge = merge_new(first, runner->members.items[0].query, on_partitions, runner);
    queries.items[0] = merge_query(runner->merge);
    options.supplier = merge_supplier(runner->merge);
  }
  if (queries.len == runner->members.len)
    runner->engine = engine_new(queries.items, queries.len, &options, err);
  vec_free(&queries);
  Dataset dataset = {0};
  Caller caller = caller_behind(first->output);
  if (!runner->engine ||
      !graphs_dataset(&node->graphs, &caller, first->query, runner->epoch, &dataset, err))
    return false;
  engine_resume(runner->engine, &runner->progress.checkpoint, &dataset);
  runner->memories = mem_strdup(task_memories(first));
  return !runner->memories || engine_restore_memories(runner->engine, runner->memories, err);
}

void runner_start(const Tasks *tasks) {
  const Task *first = tasks->items[0];
  Runner *runner = NEW(Runner);
  runner->work.data = runner;
  runner->writer.format = FORMAT_JSONLD;
  runner->progress = first->progress;
  runner->epoch = first->progress.epoch;
  runner->watches = mem_zeroed(tasks->len + first->inputs.len, sizeof(Watch));
  VEC_EACH(task, tasks) runner_retire((*task)->runner);
  int64_t *replay_from = runner->progress.checkpoint.replay_from;
  VEC_EACH(entry, tasks) {
    Task *task = *entry;
    Log *log = task->output->log;
    task->runner = runner;
    vec_push(&runner->members, (Member){task, log->failures, .url = mem_strdup(task->output->url),
                                        .next = log->head.next});
    for (size_t i = 0; i < task->inputs.len; i++)
      replay_from[i] = MIN(replay_from[i], task->progress.checkpoint.replay_from[i]);
    watch(runner, log);
  }
  for (size_t i = 0; i < first->inputs.len; i++) {
    if (!first->is_split) vec_push(&runner->feeds, (Feed){replay_from[i], .mark = WATERMARK_START});
    watch(runner, first->inputs.items[i]->log);
  }
  Error err;
  if (build_engine(runner, &err))
    runner_kick(runner);
  else
    give_up(runner, &err);
}

int64_t runner_epoch(const Runner *runner) { return runner->epoch; }
size_t runner_memory(const Runner *runner) { return runner->memory; }
int64_t runner_invalid_geometries(const Runner *runner) { return runner->invalid_geometries; }
size_t runner_task_count(const Runner *runner) { return runner->members.len; }

int64_t runner_position(const Runner *runner, size_t input) {
  return runner->merge ? merge_position(runner->merge, input) : runner->feeds.items[input].cursor;
}

bool runner_is_busy(const Runner *runner) { return runner->busy; }
