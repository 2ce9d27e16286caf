// Deciding which of a node's queries run, and which of them share an engine.
#include "node/queries/task.h"

#include "node/node.h"
#include "node/queries/runner.h"

static bool same_references(const References *a, const References *b) {
  for (size_t i = 0; a->len == b->len && i < a->len; i++)
    if (!str_eq(a->items[i].iri, b->items[i].iri)) return false;
  return a->len == b->len;
}

static bool is_sociable(const Task *task) {
  bool sociable = !task->alone && !task->is_split && !task->violation.code &&
                  !task->query->uses_service && !query_has_memories(task->query);
  VEC_EACH(spec, &task->query->windows) sociable = sociable && window_is_timed(spec);
  // A shared engine starts by replaying, which the size cap may have made impossible.
  for (size_t i = 0; i < task->inputs.len; i++)
    sociable = sociable && task->progress.checkpoint.replay_from[i] >=
                               task->inputs.items[i]->log->durable.first;
  return sociable;
}

static bool can_share(const Task *a, const Task *b) {
  const Progress *x = &a->progress;
  const Progress *y = &b->progress;
  return x->checkpoint.time == y->checkpoint.time && x->checkpoint.stamp == y->checkpoint.stamp &&
         x->epoch == y->epoch &&
         str_eq(str_of(a->output->settings.owner), str_of(b->output->settings.owner)) &&
         a->query->ontology_hash == b->query->ontology_hash && a->inputs.len == b->inputs.len &&
         !memcmp(a->inputs.items, b->inputs.items, a->inputs.len * sizeof(Stream *)) &&
         query_has_same_windows(a->query, b->query) && !a->query->graph_names.len &&
         !b->query->graph_names.len && same_references(&a->query->from, &b->query->from) &&
         same_references(&a->query->from_named, &b->query->from_named) && is_sociable(a) &&
         is_sociable(b);
}

// Gives each set of tasks that can share an engine one runner. Unless `regroups`, those that are
// running are left be.
static void schedule(Node *node, bool regroups) {
  Tasks waiting = {0};
  for (size_t i = 0; i < node->streams.len; i++) { // making one ready may add hidden streams
    Task *task = node->streams.items[i]->task;
    if (task && (task->runner ? regroups : task_make_ready(task))) vec_push(&waiting, task);
  }
  while (waiting.len) {
    Tasks group = {0};
    size_t kept = 0;
    bool settled = true;
    VEC_EACH(task, &waiting) {
      const Task *first = group.len ? group.items[0] : *task;
      bool together = first->runner && first->runner == (*task)->runner;
      bool joins = first == *task || together || can_share(first, *task);
      if (joins)
        vec_push(&group, *task);
      else
        waiting.items[kept++] = *task;
      settled = settled && (together || !joins);
    }
    waiting.len = kept;
    if (!settled) runner_start(&group);
    vec_free(&group);
  }
  vec_free(&waiting);
}

void tasks_schedule(Node *node) { schedule(node, false); }

// A stream that has never had an element must not hold back a join with a live one.
static void wake(Stream *stream, Time time, Instant now) {
  const LogState *head = &stream->log->head;
  if (head->mark.live_since != TIME_MAX || head->next || stream->is_led) return;
  if (stream->task)
    VEC_EACH(input, &stream->task->inputs) wake(*input, time, now);
  else if (stream->keeper.mark.live_since == TIME_MAX)
    timekeeper_wake(&stream->keeper, time, now);
}

void tasks_tick(Node *node, Instant now, bool whole_second) {
  VEC(int64_t) epochs = {0};

  VEC_EACH(stream, &node->streams) {
    Task *task = (*stream)->task;
    if (!task) continue;
    VEC_EACH(input, &task->inputs) {
      Watermark mark = (*input)->log->head.mark;
      if (mark.live_since != TIME_MAX)
        VEC_EACH(other, &task->inputs) wake(*other, mark.time, now);
    }
    if (task->runner && task->violation.code && now.steady > task->whole_until) {
      task->violation = (Error){0};
      runner_retire(task->runner);
    }
    if (task->runner) runner_kick(task->runner);
    const char *stored = (*stream)->log->durable.progress;
    if (!whole_second || !graphs_have_old(&node->graphs)) continue;
    if (stored) vec_push(&epochs, progress_read(stored).epoch);
    if (task->has_progress) vec_push(&epochs, task->progress.epoch);
    if (task->runner) vec_push(&epochs, runner_epoch(task->runner));
  }
  if (whole_second) graphs_prune(&node->graphs, epochs.items, epochs.len);
  vec_free(&epochs);
  schedule(node, whole_second);
}
