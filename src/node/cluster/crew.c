#include "node/cluster/crew.h"

#include "node/cluster/share.h"
#include "node/feed.h"
#include "rdf/time.h"

#define MAX_QUEUED (4 * MIB)
#define ASK_AGAIN (500 * MILLISECOND)

static void send_request(const Crew *crew, const Hand *hand, int64_t offset) {
  Buf message = cluster_message(crew->cluster, MESSAGE_ASK);
  pack_int(&message, hand->job);
  pack_int(&message, offset);
  pack_int(&message, !hand->is_held_back);
  Job job = crew->job;
  job.part = hand - crew->hands.items;
  if (!offset) job_write(&message, &job);
  cluster_send(crew->cluster, hand->worker, &message);
}

// A partition that is far ahead of the slowest waits for it.
static void ask(const Crew *crew, Hand *hand) {
  hand->is_held_back = hand->queued > MAX_QUEUED;
  hand->asked = clock_steady();
  send_request(crew, hand, hand->offset);
}

void arrival_free(Arrival *arrival) {
  buf_free(&arrival->bytes);
  free(arrival);
}

static void dismiss(const Crew *crew, Hand *hand) {
  if (hand->worker) send_request(crew, hand, JOB_ENDED);
  VEC_EACH(arrival, &hand->queue) arrival_free(*arrival);
  vec_free(&hand->queue);
  buf_free(&hand->unread);
}

static void engage(Crew *crew, Hand *hand, int64_t worker) {
  dismiss(crew, hand);
  *hand = (Hand){worker, ++crew->cluster->jobs,
                 .latest = {.mark = WATERMARK_START, .reads_statics = true}};
  memcpy(hand->latest.next, crew->job.from.replay_from, sizeof hand->latest.next);
  ask(crew, hand);
}

static void deal(Crew *crew, bool is_anew) {
  int64_t workers[MAX_PARTITIONS];
  roster_deal(crew->cluster->roster, str_of(stream_name(crew->task->output)), crew->hands.len,
              workers);
  for (size_t i = 0; i < crew->hands.len; i++)
    if (is_anew || crew->hands.items[i].worker != workers[i])
      engage(crew, &crew->hands.items[i], workers[i]);
}

// A job makes the checkpoint's own report again, since the merge needs it to resume.
void crew_note(Crew *crew, const Checkpoint *checkpoint) {
  crew->job.from = *checkpoint;
  crew->job.from.time -= checkpoint->stamp > TIME_MIN;
}

void crew_start(Crew *crew, const Checkpoint *checkpoint, int64_t epoch) {
  const Task *task = crew->task;
  crew->job = (Job){arena_str(&crew->arena, str_of(task->output->log->incarnation)),
                    task->output->registered, .parts = task->inputs.items[0]->settings.partitions,
                    epoch, .inputs = task->inputs.len};
  for (size_t i = 0; i < task->inputs.len; i++)
    crew->job.keys[i] =
        arena_str(&crew->arena, str_of(task->inputs.items[i]->settings.partition_by));
  crew_note(crew, checkpoint);
  crew->passed = crew->suspect_until = TIME_MIN;
  for (int64_t i = 0; i < crew->job.parts; i++) arena_push(&crew->arena, &crew->hands, (Hand){0});
  list_add(&crew->cluster->crews, &crew->link);
  crew_restart(crew);
}

void crew_restart(Crew *crew) {
  pinboard_free(&crew->board);
  deal(crew, true);
}

void crew_close(Crew *crew) {
  list_remove(&crew->link);
  VEC_EACH(hand, &crew->hands) dismiss(crew, hand);
  crew->hands.len = 0;
  pinboard_free(&crew->board);
  arena_free(&crew->arena);
}

Arrival *crew_take(Crew *crew, size_t part) {
  Hand *hand = &crew->hands.items[part];
  Arrival *arrival = hand->queue.items[0];
  vec_remove(&hand->queue, 0, 1);
  hand->queued -= arrival->bytes.len + sizeof *arrival;
  if (hand->is_held_back && hand->queued < MAX_QUEUED / 2) ask(crew, hand);
  return arrival;
}

// Only its hash has come, so the term is looked for in the log.
static void blame(Crew *crew, const Pins *pins, uint64_t hash) {
  const Stream *input = crew->task->inputs.items[pins->input];
  Feed feed = {0};
  Error err;
  Batch *batch = log_read(input->log, pins->position, &err);
  const Element *elements = batch ? feed_parse(&feed, batch, &err) : NULL;
  Terms terms = {0};
  for (size_t i = 0; elements && i < batch->stamps.len; i++)
    split_find_pinned(crew->split, &elements[i], &terms);
  Str text = STR("a term");
  VEC_EACH(term, &terms)
    if (pin_hash(*term, crew->job.salt) == hash) text = (*term)->text;
  error_set(&crew->failure, ERROR_NONCONFORMING,
            "'%.*s' stands under two keys of '%s' within one window, at about %s, so for now the "
            "query runs whole on one worker",
            STR_SHORT(text), stream_name(input), timestamp_text(pins->from).text);
  vec_free(&terms);
  feed_free(&feed);
  batch_release(batch);
}

// Two terms may have one hash, but not again with another salt.
static bool check_pins(Crew *crew, size_t part, const Pins *pins) {
  uint64_t hash = 0;
  if (pinboard_add(&crew->board, pins, part, crew->passed, &hash)) return true;
  if (crew->passed < crew->suspect_until) {
    blame(crew, pins, hash);
    return false;
  }
  crew->suspect_until = pins->until;
  crew->job.salt = !crew->job.salt;
  crew_restart(crew);
  return false;
}

static void queue_step(Crew *crew, Hand *hand, Str bytes) {
  Arrival *arrival = NEW(Arrival);
  buf_add(&arrival->bytes, bytes);
  arrival->part = (size_t)(hand - crew->hands.items);
  hand->latest = arrival->step = step_read(&(Unpacker){buf_str(&arrival->bytes)}, crew->job.inputs);
  hand->latest.rows = STR_NONE;
  if (arrival->step.time < crew->passed) arrival->step.rows = STR_NONE;
  hand->queued += arrival->bytes.len + sizeof *arrival;
  vec_push(&hand->queue, arrival);
}

// False if the job has ended.
static bool read_frames(Crew *crew, Hand *hand) {
  Str rest = buf_str(&hand->unread);
  for (Unpacker in = {rest};; rest = in.rest) {
    Unpacker frame = {unpack_str(&in)};
    if (in.failed) break;
    int64_t kind = unpack_int(&frame);
    if (kind == FRAME_STEP) queue_step(crew, hand, frame.rest);
    if (kind == FRAME_FAILURE) crew->failure = failure_read(&frame);
    if (kind != FRAME_PINS) continue;
    Pins pins = pins_read(&frame);
    if (!check_pins(crew, (size_t)(hand - crew->hands.items), &pins)) return false;
  }
  buf_drop(&hand->unread, hand->unread.len - rest.len);
  return !crew->failure.code;
}

static void take_output(Crew *crew, Hand *hand, Unpacker *in) {
  int64_t run = unpack_int(in);
  int64_t offset = unpack_int(in);
  if (offset == JOB_ENDED || (hand->offset && run != hand->run)) {
    engage(crew, hand, hand->worker);
    return;
  }
  if (offset != hand->offset || crew->failure.code) return;
  hand->run = run;
  hand->offset += (int64_t)in->rest.len;
  buf_add(&hand->unread, in->rest);
  if (read_frames(crew, hand)) ask(crew, hand);
  crew->wake(crew->self);
}

void crews_take(Cluster *cluster, Unpacker *in) {
  int64_t job = unpack_int(in);
  LIST_EACH(link, &cluster->crews) {
    Crew *crew = CONTAINER_OF(link, Crew, link);
    VEC_EACH(hand, &crew->hands) {
      if (hand->job != job) continue;
      take_output(crew, hand, in);
      return;
    }
  }
}

void crews_tick(Cluster *cluster) {
  LIST_EACH(link, &cluster->crews) {
    Crew *crew = CONTAINER_OF(link, Crew, link);
    deal(crew, false);
    VEC_EACH(hand, &crew->hands)
      if (clock_steady() - hand->asked > ASK_AGAIN) ask(crew, hand);
  }
}
