#include "node/cluster/team.h"

#include "engine/supplier.h"
#include "node/cluster/share.h"
#include "node/queries/feed.h"
#include "rdf/time.h"

#define MAX_QUEUED (4 * MIB)
#define ASK_AGAIN (500 * MILLISECOND)

static void send_request(const Team *team, const Hand *hand, int64_t offset) {
  Buf message = cluster_message(team->cluster, MESSAGE_ASK);
  pack_int(&message, hand->job);
  pack_int(&message, offset);
  pack_int(&message, !hand->is_held_back);
  Job job = team->job;
  job.part = hand - team->hands.items;
  if (!offset) job_write(&message, &job);
  cluster_send(team->cluster, hand->worker, &message);
}

// A partition that is far ahead of the slowest waits for it.
static void ask(const Team *team, Hand *hand) {
  hand->is_held_back = hand->queued > MAX_QUEUED;
  hand->asked = clock_steady();
  send_request(team, hand, hand->offset);
}

void arrival_free(Arrival *arrival) {
  buf_free(&arrival->bytes);
  free(arrival);
}

static void dismiss(const Team *team, Hand *hand) {
  if (hand->worker) send_request(team, hand, JOB_ENDED);
  VEC_EACH(arrival, &hand->queue) arrival_free(*arrival);
  vec_free(&hand->queue);
  buf_free(&hand->unread);
}

static void engage(Team *team, Hand *hand, int64_t worker) {
  dismiss(team, hand);
  *hand = (Hand){worker, ++team->cluster->jobs,
                 .latest = {.mark = WATERMARK_START, .reads_statics = true}};
  memcpy(hand->latest.next, team->job.from.replay_from, sizeof hand->latest.next);
  ask(team, hand);
}

static void deal(Team *team, bool is_anew) {
  int64_t workers[MAX_PARTITIONS];
  roster_deal(team->cluster->roster, str_of(stream_name(team->task->output)), team->hands.len,
              workers);
  for (size_t i = 0; i < team->hands.len; i++)
    if (is_anew || team->hands.items[i].worker != workers[i])
      engage(team, &team->hands.items[i], workers[i]);
}

// A job makes the checkpoint's own report again, since the merge needs it to resume.
void team_note(Team *team, const Checkpoint *checkpoint) {
  team->job.from = *checkpoint;
  team->job.from.time -= checkpoint->stamp > TIME_MIN;
}

void team_start(Team *team, const Checkpoint *checkpoint, int64_t epoch) {
  const Task *task = team->task;
  team->job = (Job){arena_str(&team->arena, str_of(task->output->log->incarnation)),
                    task->output->registered, .parts = task->inputs.items[0]->settings.partitions,
                    epoch, .inputs = task->inputs.len};
  for (size_t i = 0; i < task->inputs.len; i++)
    team->job.keys[i] =
        arena_str(&team->arena, str_of(task->inputs.items[i]->settings.partition_by));
  team_note(team, checkpoint);
  team->passed = team->suspect_until = TIME_MIN;
  for (int64_t i = 0; i < team->job.parts; i++) arena_push(&team->arena, &team->hands, (Hand){0});
  list_add(&team->cluster->teams, &team->link);
  team_restart(team);
}

void team_restart(Team *team) {
  pinboard_free(&team->board);
  deal(team, true);
}

void team_close(Team *team) {
  list_remove(&team->link);
  VEC_EACH(hand, &team->hands) dismiss(team, hand);
  team->hands.len = 0;
  pinboard_free(&team->board);
  arena_free(&team->arena);
}

Arrival *team_take(Team *team, size_t part) {
  Hand *hand = &team->hands.items[part];
  Arrival *arrival = hand->queue.items[0];
  vec_remove(&hand->queue, 0, 1);
  hand->queued -= arrival->bytes.len + sizeof *arrival;
  if (hand->is_held_back && hand->queued < MAX_QUEUED / 2) ask(team, hand);
  return arrival;
}

// Only its hash has come, so the term is looked for in the log.
static void blame(Team *team, const Pins *pins, uint64_t hash) {
  const Stream *input = team->task->inputs.items[pins->input];
  Feed feed = {0};
  Error err;
  Batch *batch = log_read(input->log, pins->position, &err);
  const Element *elements = batch ? feed_parse(&feed, batch, &err) : NULL;
  Terms terms = {0};
  for (size_t i = 0; elements && i < batch->stamps.len; i++)
    split_find_pinned(team->split, &elements[i], &terms);
  Str text = STR("a term");
  VEC_EACH(term, &terms)
    if (pin_hash(*term, team->job.salt) == hash) text = (*term)->text;
  error_set(&team->failure, ERROR_NONCONFORMING,
            "'%.*s' stands under two keys of '%s' within one window, at about %s, so for now the "
            "query runs whole on one worker",
            STR_SHORT(text), stream_name(input), timestamp_text(pins->from).text);
  vec_free(&terms);
  feed_free(&feed);
  batch_release(batch);
}

// Two terms may have one hash, but not again with another salt.
static bool check_pins(Team *team, size_t part, const Pins *pins) {
  uint64_t hash = 0;
  if (pinboard_add(&team->board, pins, part, team->passed, &hash)) return true;
  if (team->passed < team->suspect_until) {
    blame(team, pins, hash);
    return false;
  }
  team->suspect_until = pins->until;
  team->job.salt = !team->job.salt;
  team_restart(team);
  return false;
}

static void queue_step(Team *team, Hand *hand, Unpacker *in) {
  Arrival *arrival = NEW(Arrival);
  arrival->part = (size_t)(hand - team->hands.items);
  hand->latest = arrival->step = step_read(in, team->job.inputs);
  buf_add(&arrival->bytes, arrival->step.rows);
  arrival->step.rows = buf_str(&arrival->bytes);
  hand->latest.rows = STR_NONE;
  if (arrival->step.time < team->passed) arrival->step.rows = STR_NONE;
  hand->queued += arrival->bytes.len + sizeof *arrival;
  vec_push(&hand->queue, arrival);
}

// False if the job has ended.
static bool read_frames(Team *team, Hand *hand) {
  Str rest = buf_str(&hand->unread);
  for (Unpacker in = {rest}; !team->failure.code; rest = in.rest) {
    Unpacker frame = {unpack_str(&in)};
    if (in.failed) break;
    int64_t kind = unpack_within(&frame, FRAME_PINS, FRAME_FAILURE);
    if (kind == FRAME_STEP) queue_step(team, hand, &frame);
    if (kind == FRAME_FAILURE) team->failure = failure_read(&frame);
    if (kind == FRAME_PINS) {
      Pins pins = pins_read(&frame, team->job.inputs);
      if (!frame.failed && !check_pins(team, (size_t)(hand - team->hands.items), &pins))
        return false;
    }
    if (frame.failed) error_set(&team->failure, ERROR_SYSTEM, GARBLED);
  }
  buf_drop(&hand->unread, hand->unread.len - rest.len);
  return !team->failure.code;
}

static void take_output(Team *team, Hand *hand, Unpacker *in) {
  int64_t run = unpack_int(in);
  int64_t offset = unpack_int(in);
  if (offset == JOB_ENDED || (hand->offset && run != hand->run)) {
    engage(team, hand, hand->worker);
    return;
  }
  if (offset != hand->offset || team->failure.code) return;
  hand->run = run;
  hand->offset += (int64_t)in->rest.len;
  buf_add(&hand->unread, in->rest);
  if (read_frames(team, hand)) ask(team, hand);
  team->wake(team->self);
}

void teams_take(Cluster *cluster, Unpacker *in) {
  int64_t job = unpack_int(in);
  LIST_EACH(link, &cluster->teams) {
    Team *team = CONTAINER_OF(link, Team, link);
    VEC_EACH(hand, &team->hands) {
      if (hand->job != job) continue;
      take_output(team, hand, in);
      return;
    }
  }
}

void teams_tick(Cluster *cluster) {
  LIST_EACH(link, &cluster->teams) {
    Team *team = CONTAINER_OF(link, Team, link);
    deal(team, false);
    VEC_EACH(hand, &team->hands)
      if (clock_steady() - hand->asked > ASK_AGAIN) ask(team, hand);
  }
}
