#include "node/cluster/forward.h"

#include "node/node.h"

#define RESEND (1 * SECOND)
#define DEADLINE (20 * SECOND)

typedef struct Offer {
  struct Offer *next;
  Forwarder *forwarder; // NULL once it is abandoned
  int64_t number;
  Time deadline;   // for a request; what an inlet gives waits for as long as it takes
  Batches batches; // until they are stored
  bool is_staged, was_sent;
  Buf packed;
  Buf *reply;
  void (*done)(void *self, const Error *failure);
  void *self;
} Offer;

struct Forwarder {
  LogWatcher watcher;
  Stream *stream;
  uv_check_t turn_end; // offers that were stored together are sent together then
  Offer *first, *last;
  Offer *unsent;
  int64_t numbers;
  int64_t term; // of the holder that has been sent to
  Time waiting_since;
  size_t failures; // of the log, when the first offer was made
};

static void offer_free(Offer *offer) {
  batches_free(&offer->batches);
  buf_free(&offer->packed);
  free(offer);
}

static void finish(Offer *offer, const Error *failure) {
  offer->forwarder = NULL;
  if (offer->done) offer->done(offer->self, failure);
  if (offer->is_staged) offer_free(offer);
}

// Those behind it must not get ahead of it. The holder has taken none of them.
static void fail_from(Forwarder *forwarder, Offer *offer, const Error *failure) {
  if (!offer) return;
  Offer **place = &forwarder->first;
  for (; *place != offer; place = &(*place)->next) forwarder->last = *place;
  *place = NULL;
  if (forwarder->unsent && forwarder->unsent->number >= offer->number) forwarder->unsent = NULL;
  if (forwarder->first) forwarder->numbers = offer->number - 1;
  forwarder->failures = ++forwarder->stream->log->failures;
  for (Offer *next = NULL; offer; offer = next) {
    next = offer->next;
    finish(offer, failure);
  }
}

static void take_receipt(Forwarder *forwarder, Unpacker *in) {
  Offer *offer = forwarder->first;
  if (!offer || unpack_int(in) != offer->number) return;
  Error refusal;
  ErrorCode code = (ErrorCode)unpack_int(in);
  error_set(&refusal, code == ERROR_CONFLICT ? code : ERROR_SYSTEM, "%.*s", STR_ARG(in->rest));
  if (!code && offer->reply) buf_add(offer->reply, in->rest);
  if (code && code != ERROR_CONFLICT) {
    fail_from(forwarder, offer, &refusal);
    return;
  }
  forwarder->first = offer->next;
  if (forwarder->unsent == offer) forwarder->unsent = offer->next;
  forwarder->waiting_since = clock_steady();
  finish(offer, code ? &refusal : NULL);
}

// They followed an append of this worker's own, which has failed.
static void fail_unsent(Forwarder *forwarder) {
  Offer *offer = forwarder->first;
  while (offer && offer->was_sent) offer = offer->next;
  Error err;
  error_set(&err, ERROR_SYSTEM, "the stream has just moved to another worker");
  forwarder->failures = forwarder->stream->log->failures;
  fail_from(forwarder, offer, &err);
}

static void send_offers(Forwarder *forwarder) {
  const Log *log = forwarder->stream->log;
  const Cluster *cluster = forwarder->stream->node->cluster;
  if (!log->held && !log_is_settled(log)) return;
  while (log->holder && forwarder->unsent && forwarder->unsent->is_staged) {
    Buf message = cluster_message(cluster, MESSAGE_OFFERS);
    pack_str(&message, str_of(log->incarnation));
    pack_int(&message, log->term);
    pack_int(&message, forwarder->first->number);
    pack_int(&message, forwarder->unsent->number);
    if (forwarder->unsent == forwarder->first) forwarder->waiting_since = clock_steady();
    do {
      pack_str(&message, buf_str(&forwarder->unsent->packed));
      forwarder->unsent->was_sent = true;
      forwarder->unsent = forwarder->unsent->next;
    } while (forwarder->unsent && forwarder->unsent->is_staged &&
             message.len + forwarder->unsent->packed.len < bus_capacity(cluster->bus));
    cluster_send(cluster, log->holder, &message);
  }
}

// The receipts come first: one who has seen a new holder's claim has seen all that the old one
// took.
static void pump(Forwarder *forwarder) {
  Log *log = forwarder->stream->log;
  Buf notes = log->notes;
  log->notes = (Buf){0};
  for (Unpacker in = {buf_str(&notes)}; unpack_has_more(&in);)
    take_receipt(forwarder, &(Unpacker){unpack_str(&in)});
  buf_free(&notes);
  if (forwarder->failures != log->failures) fail_unsent(forwarder);
  if (forwarder->term != log->term) forwarder->unsent = forwarder->first;
  forwarder->term = log->term;
  send_offers(forwarder);
  log->awaits_notes = forwarder->first;
}

static void on_changed(LogWatcher *watcher) { pump((Forwarder *)watcher); }

static void on_turn_end(uv_check_t *handle) {
  uv_check_stop(handle);
  pump(handle->data);
}

// The stamps go along where there is room, which spares the holder from fetching them.
static void on_staged(void *self, const Error *failure) {
  Offer *offer = self;
  Forwarder *forwarder = offer->forwarder;
  offer->is_staged = true;
  if (!forwarder) {
    offer_free(offer);
    return;
  }
  if (failure) {
    fail_from(forwarder, offer, failure);
    return;
  }
  size_t room = bus_capacity(forwarder->stream->node->cluster->bus) / 2;
  VEC_EACH(batch, &offer->batches) {
    Str stamps = batch_stamp_bytes(*batch);
    pack_str(&offer->packed, buf_str(&(*batch)->cargo));
    pack_str(&offer->packed, offer->packed.len + stamps.len < room ? stamps : STR_NONE);
  }
  batches_free(&offer->batches);
  uv_check_start(&forwarder->turn_end, on_turn_end);
}

void forwarder_add(Stream *stream, const Intake *intake, Batches *batches, Buf *reply) {
  Log *log = stream->log;
  if (!stream->forwarder) {
    stream->forwarder = NEW(Forwarder);
    *stream->forwarder = (Forwarder){{.changed = on_changed}, stream};
    uv_check_init(stream->node->loop, &stream->forwarder->turn_end);
    stream->forwarder->turn_end.data = stream->forwarder;
    list_add(&log->watchers, &stream->forwarder->watcher.link);
  }
  Forwarder *forwarder = stream->forwarder;
  Offer *offer = NEW(Offer);
  *offer = (Offer){NULL,
                   forwarder,
                   ++forwarder->numbers,
                   intake->source ? TIME_MAX : clock_steady() + DEADLINE,
                   .reply = intake->done ? reply : NULL,
                   intake->done,
                   intake->self};
  pack_int(&offer->packed, intake->until);
  pack_str(&offer->packed, str_of(intake->key));
  pack_int(&offer->packed, (int64_t)intake->digest);
  VEC_EACH(batch, batches) vec_push(&offer->batches, batch_retain(*batch));
  if (!forwarder->first) forwarder->failures = log->failures;
  *(forwarder->first ? &forwarder->last->next : &forwarder->first) = offer;
  forwarder->last = offer;
  if (!forwarder->unsent) forwarder->unsent = offer;
  log_stage(log, &(Append){*batches, .done = on_staged, .self = offer});
  *batches = (Batches){0};
}

bool forwarder_is_busy(const Forwarder *forwarder) { return forwarder && forwarder->first; }

void forwarder_tick(Forwarder *forwarder) {
  if (!forwarder_is_busy(forwarder)) return;
  if (clock_steady() - forwarder->waiting_since > RESEND) forwarder->unsent = forwarder->first;
  pump(forwarder);
  // Its fate is not known, so the offer stands though its client is answered.
  Error err;
  error_set(&err, ERROR_SYSTEM, "no worker has taken the request in 20 s");
  for (Offer *offer = forwarder->first; offer; offer = offer->next) {
    if (!offer->done || clock_steady() < offer->deadline) continue;
    offer->done(offer->self, &err);
    offer->done = NULL;
    offer->reply = NULL;
  }
}

static void on_closed(uv_handle_t *handle) { free(handle->data); }

void forwarder_free(Forwarder *forwarder, const char *reason) {
  if (!forwarder) return;
  Error err;
  error_set(&err, ERROR_SYSTEM, "%s", reason);
  fail_from(forwarder, forwarder->first, &err);
  list_remove(&forwarder->watcher.link);
  uv_close((uv_handle_t *)&forwarder->turn_end, on_closed);
}
