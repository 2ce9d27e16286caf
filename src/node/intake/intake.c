// Taking elements in: checking, de-duplicating, naming, stamping and serialising them.
#include "node/stream.h"

#include "node/cluster/forward.h"
#include "node/intake/template.h"
#include "node/node.h"
#include "node/queries/task.h"
#include "rdf/time.h"
#include "syntax/writer.h"

#include <inttypes.h>

#define DIGEST_SIZE 16 // hexadecimal digits, which precede the reply that is kept for a key

static bool check_size(const Stream *stream, const Element *element, Error *err) {
  size_t bound = ELEMENT_OVERHEAD + element->name->text.len;
  size_t naming = element->name->kind == TERM_BLANK ? 2 * strlen(stream->url) + 64 : 0;
  for (size_t i = 0; i < element->size; i++)
    bound += triple_size_bound(&element->triples[i]) + naming;
  if (bound <= ELEMENT_MAX_SIZE) return true;

  // Only writing it tells, so write a copy with the longest name that it could get.
  Arena scratch = {0};
  Element trial = *element;
  trial.triples = arena_copy(&scratch, element->triples, element->size * sizeof(Triple));
  if (trial.time == NO_TIME) trial.time = 1;
  if (naming) element_rename(&trial, element_mint(str_of(stream->url), INT64_MAX, &scratch));
  Buf text = {0};
  Writer writer = {FORMAT_JSONLD, .out = &text};
  bool fits = writer_add_element(&writer, &trial, err);
  writer_free(&writer);
  buf_free(&text);
  arena_free(&scratch);
  return fits;
}

static bool check(Stream *stream, const Intake *intake, Time now, Error *err) {
  if (intake->until > now)
    return fail(err, ERROR_INVALID, "'until' is in the future: this node's clock reads %s",
                timestamp_text(now).text);
  if (intake->parsed->is_verbatim) return true;
  // Another node has judged its own elements' times, and refusing one here would lose it.
  VEC_EACH(element, &intake->parsed->elements.list)
    if ((!intake->envelope && !stream->settings.forecast &&
         !element_check_skew(element, now, stream->settings.max_skew, err)) ||
        (!intake->readied && !check_size(stream, element, err)))
      return false;
  return true;
}

static bool recall(Stream *stream, Error *err) {
  if (!stream->remembers) stream->remembers = log_recall(stream->log, &stream->repeats, err);
  if (!stream->remembers) repeats_free(&stream->repeats);
  return stream->remembers;
}

void receipt_judge(Receipt *receipt, const Stream *stream, Time time, Time watermark) {
  if (time >= watermark || stream->settings.forecast) return;
  receipt->late++;
  bool missed = false;
  VEC_EACH(task, &stream->readers)
    missed = missed || task_would_miss(*task, stream, time, watermark);
  receipt->missed += missed;
}

// Keeps the stamps that are new, with their `elements`, and lists the places of the rest in
// `dropped`. Either may be NULL.
static size_t drop_repeats(Stream *stream, Stamp *stamps, size_t count, Element *elements,
                           Buf *dropped) {
  enum { AHEAD = 8 };
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (i + AHEAD < count) repeats_prefetch(&stream->repeats, stamps[i + AHEAD]);
    if (!repeats_add(&stream->repeats, stamps[i])) {
      if (dropped) pack_int(dropped, (int64_t)i);
      continue;
    }
    if (elements) elements[kept] = elements[i];
    stamps[kept++] = stamps[i];
  }
  return kept;
}

static Stamp *stamp(const Stream *stream, const Intake *intake, Time arrival) {
  Batching batching = stream_batching(stream);
  batching.dedups &= !intake->envelope;
  return intake->readied ? intake->readied->stamps
                         : batching_stamp(&batching, &intake->parsed->elements, arrival);
}

static void serialise(const Stream *stream, const Intake *intake, const Stamp *stamps,
                      int64_t placeholder, Batches *batches) {
  Batching batching = stream_batching(stream);
  if (intake->readied && intake->readied->count == intake->parsed->elements.list.len)
    VEC_EACH(batch, &intake->readied->batches) vec_push(batches, batch_retain(*batch));
  else if (!batching_write(&batching, intake->parsed, stamps,
                           placeholder ? placeholder : stream->log->head.next, placeholder,
                           batches))
    abort(); // their sizes have been checked
}

// These two make the batches of an append, and return how many elements were offered.

static size_t batch_parsed(Stream *stream, const Intake *intake, Time arrival, Batches *batches) {
  Elements *elements = &intake->parsed->elements;
  size_t offered = elements->list.len;
  Stamp *stamps = stamp(stream, intake, arrival);
  if (!intake->envelope)
    elements->list.len = drop_repeats(stream, stamps, offered, elements->list.items, NULL);
  serialise(stream, intake, stamps, 0, batches);
  bool is_read = stream->subscribers.first && stream->node->config->has_users;
  VEC_EACH(task, &stream->readers) is_read |= (*task)->output->log->held && !(*task)->is_split;
  if (is_read) batches_share(batches, intake->parsed);
  return offered;
}

static size_t batch_staged(Stream *stream, const Batches *staged, Time arrival, Batches *batches) {
  size_t offered = 0;
  VEC_EACH(entry, staged) {
    Batch *batch = *entry;
    offered += batch->stamps.len;
    batch_fill_times(batch, arrival);
    batch->stamps.len =
        drop_repeats(stream, batch->stamps.items, batch->stamps.len, NULL, &batch->dropped);
    if (batch->stamps.len) vec_push(batches, batch_retain(batch));
  }
  return offered;
}

static Receipt append_new(Stream *stream, const Intake *intake, Instant now, Append *append) {
  Timekeeper *keeper = &stream->keeper;
  append->before = intake->envelope ? intake->envelope->before : keeper->mark;
  Time arrival = MAX(now.wall, append->before.time);
  size_t offered = intake->staged ? batch_staged(stream, intake->staged, arrival, &append->batches)
                                  : batch_parsed(stream, intake, arrival, &append->batches);
  Receipt receipt = {0};
  Time earliest = TIME_MAX;
  Time latest = TIME_MIN;
  VEC_EACH(batch, &append->batches) {
    receipt.accepted += (int64_t)(*batch)->stamps.len;
    VEC_EACH(stamp, &(*batch)->stamps) {
      if (intake->is_run && stamp->time < latest && !stream->settings.forecast) {
        timekeeper_take(keeper, earliest, latest, now);
        earliest = latest = stamp->time;
      }
      earliest = MIN(earliest, stamp->time);
      latest = MAX(latest, stamp->time);
      receipt_judge(&receipt, stream, stamp->time, append->before.time);
    }
  }
  receipt.duplicates = (int64_t)offered - receipt.accepted;
  // A forecast's stream keeps the time at which it is told, and not the time that it is told about.
  if (stream->settings.forecast) earliest = latest = now.wall;
  if (receipt.accepted && !intake->envelope) timekeeper_take(keeper, earliest, latest, now);
  if (intake->until > TIME_MIN) keeper->mark.time = MAX(keeper->mark.time, intake->until + 1);
  append->after = intake->envelope ? intake->envelope->after : keeper->mark;
  append->habits = keeper->habits;
  return receipt;
}

// Even a request that adds nothing is answered after a commit, since what it repeats may not be
// stored yet.
static Append append_of(const Stream *stream, const Intake *intake) {
  Watermark mark = stream->log->head.mark;
  return (Append){.before = mark,
                  .after = mark,
                  .arrival = clock_wall(),
                  .progress = intake->progress,
                  .addressee = intake->sender,
                  .done = intake->done,
                  .self = intake->self};
}

void receipt_write(Buf *out, const Receipt *receipt, int64_t next) {
  static const Str labels[] = {STR_INIT("{\"accepted\":"), STR_INIT(",\"duplicates\":"),
                               STR_INIT(",\"late\":"), STR_INIT(",\"missed\":"),
                               STR_INIT(",\"next\":")};
  const int64_t counts[] = {receipt->accepted, receipt->duplicates, receipt->late, receipt->missed,
                            next};
  for (size_t i = 0; i < COUNT_OF(counts); i++) {
    buf_add(out, labels[i]);
    buf_add_uint(out, (uint64_t)counts[i]);
  }
  buf_add(out, STR("}\n"));
}

// `earlier` is what was remembered for its key, or NULL.
static bool commit(Stream *stream, const Intake *intake, const char *earlier, Buf *reply,
                   Error *err) {
  char digest[DIGEST_SIZE + 1];
  snprintf(digest, sizeof digest, "%016" PRIx64, intake->digest);
  if (earlier && strncmp(earlier, digest, DIGEST_SIZE) != 0)
    return fail(err, ERROR_CONFLICT, "this Idempotency-Key was used for a different request");

  Append append = append_of(stream, intake);
  char *remembered = NULL;
  if (earlier) {
    buf_add_text(reply, earlier + DIGEST_SIZE);
  } else {
    Receipt r = append_new(stream, intake, (Instant){append.arrival, clock_steady()}, &append);
    size_t start = reply->len;
    receipt_write(reply, &r, stream->log->head.next + r.accepted);
    append.key = intake->key;
    append.reply = remembered =
        intake->key ? mem_printf("%s%s", digest, buf_text(reply) + start) : NULL;
    const Receipt *t = &stream->totals;
    stream->totals = (Receipt){
        .duplicates = t->duplicates + r.duplicates, t->late + r.late, t->missed + r.missed};
  }
  append.note = buf_str(reply);
  log_append(stream->log, &append);
  free(remembered);
  return true;
}

// What is committed with a progress is never passed on: the next holder goes on from that itself.
static bool can_forward(const Stream *stream, const Intake *intake) {
  return stream->node->cluster && !intake->progress && !intake->envelope;
}

static bool must_forward(const Stream *stream, const Intake *intake) {
  return can_forward(stream, intake) &&
         (!stream->log->held || forwarder_is_busy(stream->forwarder));
}

static void forward(Stream *stream, const Intake *intake, Buf *reply) {
  int64_t placeholder = placeholder_new();
  Batches batches = {0};
  serialise(stream, intake, stamp(stream, intake, placeholder_time(placeholder)), placeholder,
            &batches);
  forwarder_add(stream, intake, &batches, reply);
}

// Reads what it takes to tell a repeated request, and repeated elements.
static bool look_back(Stream *stream, const Intake *intake, char **earlier, Error *err) {
  stream_recover(stream);
  return (!intake->key || log_find_reply(stream->log, intake->key, earlier, err)) &&
         (*earlier || intake->envelope || recall(stream, err));
}

static bool admit(Stream *stream, const Intake *intake, Buf *reply, Error *err) {
  return check(stream, intake, clock_wall(), err) && template_enforce(stream, intake, reply, err) &&
         (!stream->settings.replaces_graphs ||
          graphs_take(&stream->node->graphs, stream_name(stream), &intake->parsed->elements, err));
}

bool stream_take(Stream *stream, const Intake *intake, Buf *reply, Error *err) {
  char *earlier = NULL;
  // What cannot be looked up while NATS is in trouble waits as an offer, to this very worker.
  bool forwards = must_forward(stream, intake) || !look_back(stream, intake, &earlier, err);
  bool ok =
      (!forwards || can_forward(stream, intake)) && (earlier || admit(stream, intake, reply, err));
  if (ok && forwards) forward(stream, intake, reply);
  ok = ok && (forwards || commit(stream, intake, earlier, reply, err));
  free(earlier);
  parsed_release(intake->parsed);
  return ok;
}

bool stream_take_staged(Stream *stream, const Intake *intake, Buf *note, Error *err) {
  char *earlier = NULL;
  bool ok = look_back(stream, intake, &earlier, err) && commit(stream, intake, earlier, note, err);
  free(earlier);
  return ok;
}

void stream_pass(Stream *stream, const Intake *intake) {
  Append append = append_of(stream, intake);
  if (must_forward(stream, intake))
    forwarder_add(stream, intake, &append.batches, NULL);
  else
    log_append(stream->log, &append);
}
