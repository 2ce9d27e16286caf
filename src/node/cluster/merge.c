#include "node/cluster/merge.h"

#include "node/cluster/team.h"
#include "node/node.h"

struct Merge {
  Split split;
  Team team;
  Checkpoint resumed; // that the engine started from
  Time step;
  bool owes_progress;      // the last change of epoch threw reports away
  VEC(Checkpoint) replays; // for each partition; only `replay_from` is used

  // These belong to the engine's thread during a turn.
  Arrivals arrivals; // by time
  size_t given, supplied;
  Watermark mark, given_mark;
  Buf rows;
};

Merge *merge_new(Task *task, Query *query, void (*wake)(void *self), void *self) {
  Merge *merge = NEW(Merge);
  *merge =
      (Merge){task_split(task, query, &query->arena),
              {.cluster = task->output->node->cluster, task, &merge->split, .wake = wake, self},
              task->progress.checkpoint,
              query->windows.items[0].step,
              .mark = WATERMARK_START,
              WATERMARK_START};
  team_start(&merge->team, &merge->resumed, task->progress.epoch);
  for (size_t i = 0; i < merge->team.hands.len; i++) vec_push(&merge->replays, merge->resumed);
  return merge;
}

void merge_close(Merge *merge) { team_close(&merge->team); }

void merge_free(Merge *merge) {
  if (!merge) return;
  VEC_EACH(arrival, &merge->arrivals) arrival_free(*arrival);
  vec_free(&merge->arrivals);
  vec_free(&merge->replays);
  buf_free(&merge->rows);
  free(merge);
}

const Query *merge_query(const Merge *merge) { return merge->split.merge; }

static Str supply(void *self, Time close) {
  Merge *merge = self;
  merge->rows.len = 0;
  for (; merge->supplied < merge->arrivals.len; merge->supplied++) {
    const Step *step = &merge->arrivals.items[merge->supplied]->step;
    if (step->time > close) break;
    if (step->time == close) buf_add(&merge->rows, step->rows);
  }
  return buf_str(&merge->rows);
}

Supplier merge_supplier(Merge *merge) { return (Supplier){supply, merge}; }

static bool is_restored(const Merge *merge) {
  return merge->resumed.stamp == TIME_MIN || merge->given_mark.time > merge->resumed.time;
}

// The close that every partition has reached.
static Watermark frontier_of(const Merge *merge) {
  Watermark frontier = {TIME_MAX, TIME_MAX};
  VEC_EACH(hand, &merge->team.hands)
    if (hand->latest.mark.time < frontier.time) frontier = hand->latest.mark;
  return frontier;
}

bool merge_change_epoch(Merge *merge, int64_t epoch) {
  Team *team = &merge->team;
  if (!is_restored(merge) || merge->owes_progress || !merge_is_empty(merge)) return false;
  team->job.epoch = epoch;
  bool reads_statics = true;
  bool has_reports = false;
  VEC_EACH(hand, &team->hands) {
    reads_statics &= hand->latest.reads_statics;
    VEC_EACH(arrival, &hand->queue) has_reports |= (*arrival)->step.rows.len > 0;
  }
  merge->owes_progress = reads_statics && has_reports;
  if (reads_statics) team_restart(team);
  return true;
}

// Of a query that has yet to report but has a time to begin at; otherwise TIME_MIN.
static Time first_close(const Merge *merge) {
  const Checkpoint *from = &merge->resumed;
  return from->stamp == TIME_MIN && from->time > TIME_MIN
             ? close_at_or_after(from->time + 1, merge->step)
             : TIME_MIN;
}

static int compare_arrivals(const void *a, const void *b) {
  return COMPARE((*(Arrival *const *)a)->step.time, (*(Arrival *const *)b)->step.time);
}

bool merge_load(Merge *merge, bool is_hurried, Error *err) {
  Team *team = &merge->team;
  if (team->failure.code) *err = team->failure;
  if (team->failure.code) return false;
  Watermark frontier = frontier_of(merge);
  // The streams' own watermarks are finer than the closes, and what reads the query may need that.
  VEC_EACH(input, &team->task->inputs)
    frontier.time = MIN(frontier.time, (*input)->log->durable.mark.time);
  if (is_hurried && !is_restored(merge))
    frontier.time = MIN(frontier.time, merge->resumed.time + 1);
  if (frontier.time <= first_close(merge) || frontier.time < merge->mark.time ||
      !merge_is_empty(merge))
    return true;
  merge->mark = frontier;
  team->passed = frontier.time;
  for (size_t i = 0; i < team->hands.len; i++) {
    const Arrivals *queue = &team->hands.items[i].queue;
    while (queue->len && queue->items[0]->step.time < frontier.time) {
      vec_push(&merge->arrivals, team_take(team, i));
      if (vec_last(&merge->arrivals)->step.rows.len) merge->owes_progress = false;
    }
  }
  if (merge->arrivals.len > merge->given)
    qsort(merge->arrivals.items + merge->given, merge->arrivals.len - merge->given,
          sizeof(Arrival *), compare_arrivals);
  return true;
}

bool merge_is_empty(const Merge *merge) {
  return merge->given == merge->arrivals.len && watermark_eq(merge->mark, merge->given_mark);
}

// An element with no triples stands for those of a partition, so that the engine reports and rests
// when one that had them all would. It is in the window only if it is stamped at the close.
void merge_give(Merge *merge, Engine *engine) {
  Term name = term_blank(STR("partition"), STR_NONE);
  for (; merge->given < merge->arrivals.len; merge->given++) {
    const Step *step = &merge->arrivals.items[merge->given]->step;
    if (!step->rows.len) continue;
    // A partition reports at the first close if what came before has only just left its windows.
    if (step->time == first_close(merge))
      engine_push(engine, 0, &(Element){&name, step->time - merge->step}, 0);
    engine_push(engine, 0, &(Element){&name, step->time - !step->is_holding}, 0);
  }
  for (size_t i = 0; i < merge_query(merge)->streams.len; i++)
    engine_advance(engine, i, merge->mark);
  merge->given_mark = merge->mark;
}

void merge_settle(Merge *merge, Checkpoint *checkpoint, bool is_waiting) {
  size_t inputs = merge->team.job.inputs;
  size_t done = 0;
  // An engine that waits with reports left over is resting, and needs nothing that they needed.
  for (; done < merge->given; done++) {
    Arrival *arrival = merge->arrivals.items[done];
    if (!is_waiting && (!is_restored(merge) || arrival->step.time > checkpoint->time)) break;
    int64_t *replay_from = merge->replays.items[arrival->part].replay_from;
    for (size_t i = 0; i < inputs; i++)
      replay_from[i] = MAX(replay_from[i], arrival->step.replay_from[i]);
    arrival_free(arrival);
  }
  vec_remove(&merge->arrivals, 0, done);
  merge->given -= done;
  merge->supplied -= MIN(merge->supplied, done);
  for (size_t i = 0; i < inputs; i++) {
    checkpoint->replay_from[i] = INT64_MAX;
    VEC_EACH(replay, &merge->replays)
      checkpoint->replay_from[i] = MIN(checkpoint->replay_from[i], replay->replay_from[i]);
  }
  team_note(&merge->team, checkpoint);
}

size_t merge_memory(const Merge *merge) {
  size_t memory = pinboard_memory(&merge->team.board);
  VEC_EACH(hand, &merge->team.hands) memory += (size_t)hand->latest.memory;
  return memory;
}

int64_t merge_position(const Merge *merge, size_t input) {
  int64_t position = INT64_MAX;
  VEC_EACH(hand, &merge->team.hands) position = MIN(position, hand->latest.next[input]);
  return position;
}
