#include "node/mirror.h"

#include "base/log.h"
#include "node/consumer.h"
#include "node/node.h"
#include "node/task.h"

#include <inttypes.h>

#define MAX_UNWRITTEN (16 * MIB)

// A delivery, kept while those before it wait for a JSON-LD context.
typedef struct {
  Buf text;
  Format format;
  bool has_envelope;
  Envelope envelope;
  char *incarnation;
  int64_t next;
} Held;

struct Mirror {
  Stream *stream;
  LogWatcher watcher;
  Consumer *consumer;
  Fill fill;
  bool fills, connected, has_begun;
  Time begin;
  size_t failures; // of the log, when the consumer started
  VEC(Held) held;
  bool waiting;
  ErrorText trouble;
};

static bool is_backed_up(const Mirror *mirror) {
  return mirror->waiting || mirror->stream->log->unwritten > MAX_UNWRITTEN;
}

bool mirror_is_current(const Mirror *mirror) {
  return mirror && mirror->connected && !is_backed_up(mirror);
}
const char *mirror_trouble(const Mirror *mirror) {
  return mirror->connected ? NULL : mirror->trouble.text;
}

bool mirror_begin(const Mirror *mirror, Time *begin) {
  *begin = mirror->begin;
  return mirror->has_begun;
}

static void release_held(Mirror *mirror, size_t count) {
  for (size_t i = 0; i < count; i++) {
    buf_free(&mirror->held.items[i].text);
    free(mirror->held.items[i].incarnation);
  }
  vec_remove(&mirror->held, 0, count);
}

static bool take(Mirror *mirror, Held *held, Parsed *parsed, Error *err) {
  Stream *stream = mirror->stream;
  json_t *json =
      json_pack("{ss* sI sI sb}", "incarnation", held->incarnation, "next", (json_int_t)held->next,
                "begin", (json_int_t)mirror->begin, "led", stream->is_led);
  char *progress = json_dumps(json, JSON_COMPACT);
  Buf receipt = {0};
  bool ok = stream_take(stream,
                        &(Intake){parsed, TIME_MIN,
                                  held->has_envelope && stream->is_led ? &held->envelope : NULL,
                                  .progress = progress},
                        &receipt, err);
  buf_free(&receipt);
  free(progress);
  json_decref(json);
  return ok;
}

static void drain(void *self) {
  Mirror *mirror = self;
  Stream *stream = mirror->stream;
  size_t done = 0;
  mirror->waiting = false;
  for (; done < mirror->held.len && mirror->failures == stream->log->failures; done++) {
    Held *held = &mirror->held.items[done];
    // A source that has never had an element has no watermark, and may be woken here in its place.
    stream->is_led |=
        held->has_envelope && (held->envelope.count || held->envelope.after.time > TIME_MIN);
    Error err;
    Parsed *parsed = stream_parse(stream, held->format, &held->text, &err);
    mirror->waiting = !parsed && contexts_retry(&stream->node->contexts, drain, mirror);
    if (mirror->waiting) break;
    if (parsed && take(mirror, held, parsed, &err)) continue;
    stream->rejected++;
    log_line("%s: a message from %s was refused: %s", stream_name(stream), stream->settings.from,
             error_text(&err).text);
  }
  release_held(mirror, done);
  consumer_set_reading(mirror->consumer, !is_backed_up(mirror));
}

static void begin_at(Mirror *mirror, Time begin) {
  if (mirror->has_begun) return;
  mirror->has_begun = true;
  mirror->begin = begin;
}

static void on_delivery(void *self, const Delivery *delivery) {
  Mirror *mirror = self;
  if (!delivery->text.len && !delivery->envelope) return;
  bool first = !mirror->has_begun;
  begin_at(mirror, delivery->envelope ? delivery->envelope->begin : TIME_MIN);
  Held held = {.format = delivery->format,
               .has_envelope = delivery->envelope,
               .incarnation = mem_strdup(delivery->incarnation),
               .next = delivery->next};
  if (delivery->envelope) held.envelope = *delivery->envelope;
  buf_add(&held.text, delivery->text);
  vec_push(&mirror->held, held);
  if (!mirror->waiting) drain(mirror);
  if (first) tasks_schedule(mirror->stream->node);
}

static void on_state(void *self, const Error *trouble) {
  Mirror *mirror = self;
  const Stream *stream = mirror->stream;
  mirror->connected = !trouble;
  ErrorText text = trouble ? error_text(trouble) : (ErrorText){""};
  if (!trouble)
    log_line("%s: connected to %s", stream_name(stream), stream->settings.from);
  else if (strncmp(text.text, mirror->trouble.text, 20) != 0)
    log_line("%s: waiting for %s: %s", stream_name(stream), stream->settings.from, text.text);
  mirror->trouble = text;
}

// Starts from the place that was last appended.
static void connect_consumer(Mirror *mirror) {
  static const ConsumerEvents events = {on_delivery, on_state};
  Stream *stream = mirror->stream;
  json_t *progress =
      stream->log->head.progress ? json_loads(stream->log->head.progress, 0, NULL) : NULL;
  ConsumerOptions options = {stream->settings.from, .needs_watermarks = true, .fill = mirror->fill,
                             .incarnation =
                                 json_string_value(json_object_get(progress, "incarnation"))};
  char *position = mem_printf("%lld", json_integer_value(json_object_get(progress, "next")));
  if (options.incarnation)
    options.from = position;
  else if (!mirror->fills)
    options.from = stream->settings.start ? stream->settings.start : "start";
  if (progress || !mirror->fills)
    begin_at(mirror, progress ? json_integer_value(json_object_get(progress, "begin")) : TIME_MIN);
  stream->is_led = json_is_true(json_object_get(progress, "led"));
  mirror->failures = stream->log->failures;
  mirror->consumer =
      consumer_new(stream->node->loop, stream->node->fetcher, &options, &events, mirror);
  mirror->trouble = (ErrorText){"not connected yet"};
  free(position);
  json_decref(progress);
}

static void disconnect(Mirror *mirror) {
  consumer_free(mirror->consumer);
  contexts_cancel(&mirror->stream->node->contexts, mirror);
  release_held(mirror, mirror->held.len);
  mirror->connected = mirror->waiting = false;
}

void mirror_tick(Mirror *mirror) {
  if (mirror->failures == mirror->stream->log->failures) return;
  disconnect(mirror);
  connect_consumer(mirror);
}

static void on_committed(LogWatcher *watcher) {
  Mirror *mirror = CONTAINER_OF(watcher, Mirror, watcher);
  consumer_set_reading(mirror->consumer, !is_backed_up(mirror));
}

void mirror_start(Stream *stream, const Fill *fill) {
  Mirror *mirror = stream->mirror = NEW(Mirror);
  *mirror = (Mirror){stream, .watcher.changed = on_committed, .fill = fill ? *fill : (Fill){0},
                     .fills = fill};
  list_add(&stream->log->watchers, &mirror->watcher.link);
  connect_consumer(mirror);
}

void mirror_free(Mirror *mirror) {
  if (!mirror) return;
  disconnect(mirror);
  list_remove(&mirror->watcher.link);
  vec_free(&mirror->held);
  mirror->stream->mirror = NULL;
  free(mirror);
}
