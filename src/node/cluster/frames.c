#include "node/cluster/frames.h"

#include "store/shared.h"

static void pack_all(Buf *out, const int64_t *values, size_t count) {
  for (size_t i = 0; i < count; i++) pack_int(out, values[i]);
}

#define PACK(out, ...) pack_all(out, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__})))

void job_write(Buf *out, const Job *job) {
  pack_str(out, job->incarnation);
  PACK(out, job->registered, job->part, job->parts, job->epoch, job->salt, job->from.time);
  for (size_t i = 0; i < job->inputs; i++) {
    pack_str(out, job->keys[i]);
    pack_int(out, job->from.replay_from[i]);
  }
}

Job job_read(Unpacker *in) {
  Job job = {unpack_str(in)};
  job.registered = unpack_time(in);
  job.part = unpack_count(in);
  job.parts = unpack_within(in, MIN(job.part + 1, MAX_PARTITIONS + 1), MAX_PARTITIONS);
  job.epoch = unpack_count(in);
  job.salt = unpack_within(in, 0, 1);
  Time time = unpack_time(in);
  job.from = checkpoint_starting_at(time > TIME_MIN ? time + 1 : time);
  for (; unpack_has_more(in) && job.inputs < QUERY_MAX_WINDOWS; job.inputs++) {
    job.keys[job.inputs] = unpack_str(in);
    job.from.replay_from[job.inputs] = unpack_count(in);
  }
  return job;
}

// Frees `head`.
static void write_frame(Buf *out, Buf *head, Str body) {
  pack_int(out, (int64_t)(head->len + body.len));
  buf_add(out, buf_str(head));
  buf_add(out, body);
  buf_free(head);
}

void pins_write(Buf *out, const Pins *pins) {
  Buf head = {0};
  PACK(&head, FRAME_PINS, pins->input, pins->position, pins->from, MIN(pins->until, TIME_MAX));
  write_frame(out, &head, pins->hashes);
}

Pins pins_read(Unpacker *in, size_t inputs) {
  Pins pins = {unpack_within(in, 0, (int64_t)inputs - 1)};
  pins.position = unpack_count(in);
  pins.from = unpack_time(in);
  pins.until = unpack_time(in);
  pins.hashes = in->rest;
  return pins;
}

void step_write(Buf *out, const Step *step, size_t inputs) {
  Buf head = {0};
  PACK(&head, FRAME_STEP, step->time, step->mark.time, step->mark.live_since, step->memory,
       step->is_holding, step->reads_statics);
  for (size_t i = 0; i < inputs; i++) PACK(&head, step->replay_from[i], step->next[i]);
  write_frame(out, &head, step->rows);
}

Step step_read(Unpacker *in, size_t inputs) {
  Step step = {unpack_time(in)};
  step.mark.time = unpack_time(in);
  step.mark.live_since = unpack_time(in);
  step.memory = unpack_count(in);
  step.is_holding = unpack_int(in);
  step.reads_statics = unpack_int(in);
  for (size_t i = 0; i < inputs; i++) {
    step.replay_from[i] = unpack_count(in);
    step.next[i] = unpack_count(in);
  }
  step.rows = in->rest;
  return step;
}

void failure_write(Buf *out, const Error *err) {
  Buf head = {0};
  PACK(&head, FRAME_FAILURE, err->code);
  write_frame(out, &head, str_of(err->message));
}

Error failure_read(Unpacker *in) {
  Error err;
  ErrorCode code = (ErrorCode)unpack_within(in, ERROR_INVALID, ERROR_SYSTEM);

  error_set(&err, code, "%.*s", STR_ARG(in->rest));
  if (!*err.message) unpack_give_up(in);
  return err;
}
