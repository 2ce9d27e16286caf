// Taking what other workers offer to a stream that this one holds.
#include "engine/supplier.h"
#include "node/cluster/forward.h"

static int64_t *expected_of(Stream *stream, int64_t worker) {
  VEC_EACH(sender, &stream->duty.senders)
    if (sender->worker == worker) return &sender->next;
  vec_push(&stream->duty.senders, (Sender){worker});
  return &vec_last(&stream->duty.senders).next;
}

static void refuse(Stream *stream, int64_t sender, int64_t number, const Error *err) {
  Buf note = {0};
  pack_int(&note, number);
  pack_int(&note, err->code);
  buf_add_text(&note, err->message);
  Watermark mark = stream->log->head.mark;
  log_append(stream->log, &(Append){.before = mark,
                                    .after = mark,
                                    .arrival = clock_wall(),
                                    .addressee = sender,
                                    .note = buf_str(&note)});
  buf_free(&note);
}

// False if those behind it must wait: the sender will offer it again, or has been told to give up.
static bool take(Stream *stream, int64_t sender, int64_t number, Unpacker *in) {
  Batches batches = {0};
  Intake intake = {
      .until = unpack_within(in, TIME_MIN, TIME_MAX - 1), .staged = &batches, .sender = sender};
  Str key = unpack_str(in);
  intake.key = key.len ? str_dup(key) : NULL;
  intake.digest = (uint64_t)unpack_int(in);
  Error err = {0};
  bool ok = true;
  while (ok && unpack_has_more(in)) {
    Str cargo = unpack_str(in);
    Batch *batch = log_unstage(stream->log, cargo, unpack_str(in), &err);
    if ((ok = batch != NULL)) vec_push(&batches, batch);
  }
  if (in->failed) ok = fail(&err, ERROR_INVALID, GARBLED);
  Buf note = {0};
  pack_int(&note, number);
  pack_int(&note, ERROR_NONE);
  ok = ok && stream_take_staged(stream, &intake, &note, &err);
  if (!ok && err.code != ERROR_SYSTEM) refuse(stream, sender, number, &err);
  buf_free(&note);
  batches_free(&batches);
  free((char *)intake.key);
  return ok || err.code == ERROR_CONFLICT;
}

void offers_take(Cluster *cluster, int64_t sender, Unpacker *in) {
  Stream *stream = cluster_find_stream(cluster, unpack_str(in));
  if (!stream || !stream->log->held || unpack_int(in) != stream->log->term) return;
  int64_t *expected = expected_of(stream, sender);
  int64_t oldest = unpack_count(in); // the sender waits for none before it
  *expected = MAX(*expected, oldest);
  for (int64_t number = unpack_count(in); unpack_has_more(in); number++) {
    Unpacker offer = {unpack_str(in)};
    if (!in->failed && number == *expected && take(stream, sender, number, &offer)) ++*expected;
  }
}
