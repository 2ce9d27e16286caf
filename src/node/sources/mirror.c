#include "node/sources/mirror.h"

#include "base/log.h"
#include "node/consumer/consumer.h"
#include "node/intake/inlet.h"
#include "node/node.h"
#include "node/queries/runner.h"
#include "node/queries/task.h"
#include "syntax/json.h"

struct Mirror {
  Stream *stream;
  Consumer *consumer;
  Inlet *inlet;
  bool connected, has_begun, paused;
  Time begin;
  ErrorText trouble;
};

bool mirror_is_current(const Mirror *mirror) {
  return mirror && mirror->connected && !inlet_is_backed_up(mirror->inlet);
}

const char *mirror_trouble(const Mirror *mirror) {
  return mirror->connected ? NULL : mirror->trouble.text;
}

bool mirror_begin(const Mirror *mirror, Time *begin) {
  *begin = mirror->begin;
  return mirror->has_begun;
}

static void begin_at(Mirror *mirror, Time begin) {
  if (mirror->has_begun) return;
  mirror->has_begun = true;
  mirror->begin = begin;
}

// A bare topic cannot be read again, so what has come from it is appended whoever holds the stream.
static bool has_place(const Stream *stream) {
  return !str_starts(str_of(stream->settings.from), STR("mqtt"));
}

static void on_delivery(void *self, const Delivery *delivery) {
  Mirror *mirror = self;
  Stream *stream = mirror->stream;
  const Envelope *envelope = delivery->envelope;
  bool first = !mirror->has_begun;
  bool has_news = envelope && (first || !stream->log->head.progress ||
                               !watermark_eq(envelope->after, stream->log->head.mark));
  if (!str_trim(delivery->text).len && !has_news) return;
  begin_at(mirror, envelope ? envelope->begin : TIME_MIN);
  Shacl *template = shacl_retain(delivery->template);
  shacl_release(stream->source_template);
  stream->source_template = template;
  // A source that has never had an element has no watermark, and may be woken here in its place.
  stream->is_led |= envelope && (envelope->count || envelope->after.time > TIME_MIN);

  Buf progress = {0}; // JSON, but written for each message, for which jansson is too slow
  buf_printf(&progress, "{\"next\":%lld,\"begin\":%lld,\"led\":%s", (long long)delivery->next,
             (long long)mirror->begin, stream->is_led ? "true" : "false");
  if (delivery->incarnation) {
    buf_add(&progress, STR(",\"incarnation\":"));
    json_write_string(&progress, str_of(delivery->incarnation));
  }
  buf_add_char(&progress, '}');
  consumer_withhold(mirror->consumer, true);
  inlet_add(mirror->inlet, delivery->text, delivery->format, stream->is_led ? envelope : NULL,
            has_place(stream) ? buf_text(&progress) : NULL);
  buf_free(&progress);
  if (first) tasks_schedule(stream->node);
}

static void on_state(void *self, const Error *trouble) {
  Mirror *mirror = self;
  const Stream *stream = mirror->stream;
  mirror->connected = !trouble;
  ErrorText text = trouble ? error_text(trouble) : (ErrorText){""};
  if (!trouble)
    log_line("%s: connected to %s", stream_name(stream), stream->source);
  else if (strncmp(text.text, mirror->trouble.text, 20) != 0)
    log_line("%s: waiting for %s: %s", stream_name(stream), stream->source, text.text);
  mirror->trouble = text;
  if (!trouble || trouble->code != ERROR_LIMIT || !stream_is_hidden(stream)) return;
  VEC_EACH(task, &stream->readers) {
    task_fail(*task, trouble);
    runner_retire((*task)->runner);
  }
}

static void on_flow(void *self, bool open) {
  const Mirror *mirror = self;
  consumer_set_reading(mirror->consumer, open && !mirror->paused);
}

static void on_emptied(void *self) { consumer_withhold(((Mirror *)self)->consumer, false); }

void mirror_pause(Mirror *mirror) {
  mirror->paused = true;
  on_flow(mirror, false);
}

void mirror_renew(Stream *stream) {
  if (stream->mirror)
    consumer_set_token(stream->mirror->consumer,
                       config_token_for(stream->node->config, str_of(stream->settings.from)));
}

// Starts from the place that was last appended.
void mirror_start(Stream *stream, const Fill *fill) {
  static const ConsumerEvents events = {on_delivery, on_state};
  static const InletEvents inlet_events = {.flow = on_flow, on_emptied};
  const Settings *settings = &stream->settings;
  Mirror *mirror = stream->mirror = NEW(Mirror);
  *mirror = (Mirror){stream, .inlet = inlet_new(stream, stream->source, &inlet_events, mirror),
                     .trouble = {"not connected yet"}};

  json_t *progress =
      stream->log->head.progress ? json_loads(stream->log->head.progress, 0, NULL) : NULL;
  char *position = mem_printf("%lld", json_integer_value(json_object_get(progress, "next")));
  char *session =
      mem_printf("wesp-%s-%llx", stream->log->incarnation, (long long)stream->registered);
  ConsumerOptions options = {settings->from,
                             channel_named(str_of(settings->via)),
                             settings->poll,
                             .needs_watermarks = true,
                             .fill = fill ? *fill : (Fill){0},
                             .incarnation =
                                 json_string_value(json_object_get(progress, "incarnation")),
                             .session = session,
                             .needs_everything = stream_is_hidden(stream)};
  options.token = config_token_for(stream->node->config, str_of(stream->settings.from));
  if (options.incarnation)
    options.from = position;
  else if (!fill)
    options.from = settings->start ? settings->start : "start";
  if (progress || !fill)
    begin_at(mirror, progress ? json_integer_value(json_object_get(progress, "begin")) : TIME_MIN);
  stream->is_led = json_is_true(json_object_get(progress, "led")) && options.via != CHANNEL_SSE;
  mirror->consumer =
      consumer_new(stream->node->loop, stream->node->fetcher, &options, &events, mirror);
  free(position);
  free(session);
  json_decref(progress);
}

void mirror_free(Mirror *mirror) {
  if (!mirror) return;
  consumer_free(mirror->consumer);
  inlet_close(mirror->inlet, has_place(mirror->stream));
  shacl_release(mirror->stream->source_template);
  mirror->stream->source_template = NULL;
  mirror->stream->mirror = NULL;
  free(mirror);
}
