#include "cli/remote.h"

#include "base/log.h"
#include "node/intake/template.h"

#define MAX_QUEUED (8 * MIB)

static void on_delivery(void *self, const Delivery *delivery) {
  Remote *remote = self;
  if (!delivery->text.len && !delivery->envelope) return;
  Arrival arrival = {.format = delivery->format,
                     .has_envelope = delivery->envelope,
                     .is_canonical = delivery->incarnation && !delivery->template};
  Shacl *template = shacl_retain(delivery->template);
  shacl_release(remote->template);
  remote->template = template;
  if (delivery->envelope) arrival.envelope = *delivery->envelope;
  buf_add(&arrival.text, delivery->text);
  if (!remote->queue.len) uv_async_send(remote->alarm);
  vec_push(&remote->queue, arrival);
  remote->queued += arrival.text.len;
  consumer_set_reading(remote->consumer, remote->queued < MAX_QUEUED);
}

static void on_state(void *self, const Error *trouble) {
  Remote *remote = self;
  if (trouble && !remote->has_connected)
    remote->trouble = *trouble;
  else if (trouble && remote->connected)
    log_line("lost %s: %s; trying again", remote->url, error_text(trouble).text);
  else if (!trouble && remote->has_connected)
    log_line("connected to %s again", remote->url);
  uv_async_send(remote->alarm);
  remote->connected = !trouble;
  remote->has_connected |= !trouble;
}

static void free_handle(uv_handle_t *handle) { free(handle); }

void remote_open(Remote *remote, Files *files, const ConsumerOptions *options) {
  static const ConsumerEvents events = {on_delivery, on_state};
  *remote = (Remote){options->url, .alarm = NEW(uv_async_t), fetcher_new(uv_default_loop())};
  // News may come from a timer, which runs just before the loop would go to sleep.
  uv_async_init(uv_default_loop(), remote->alarm, NULL);
  remote->consumer = consumer_new(uv_default_loop(), remote->fetcher, options, &events, remote);
  remote->reader = reader_new(FORMAT_UNKNOWN, str_of(options->url),
                              contexts_network_loader(&files->contexts), &files->time_rules);
}

void remote_close(Remote *remote) {
  consumer_free(remote->consumer);
  uv_close((uv_handle_t *)remote->alarm, free_handle);
  uv_run(uv_default_loop(), UV_RUN_NOWAIT);
  fetcher_free(remote->fetcher);
  uv_run(uv_default_loop(), UV_RUN_NOWAIT);
  VEC_EACH(arrival, &remote->queue) buf_free(&arrival->text);
  vec_free(&remote->queue);
  buf_free(&remote->taken.text);
  elements_free(&remote->elements);
  reader_free(remote->reader);
  shacl_release(remote->template);
}

bool remote_check(const Remote *remote, Error *err) {
  return !remote->trouble.code || fail(err, remote->trouble.code, "cannot follow %s: %s",
                                       remote->url, error_text(&remote->trouble).text);
}

const Arrival *remote_take(Remote *remote) {
  if (!remote->queue.len) return NULL;
  buf_free(&remote->taken.text);
  remote->taken = remote->queue.items[remote->first];
  remote->queue.items[remote->first++].text = (Buf){0};
  if (2 * remote->first >= remote->queue.len) {
    vec_remove(&remote->queue, 0, remote->first);
    remote->first = 0;
  }
  remote->queued -= remote->taken.text.len;
  consumer_set_reading(remote->consumer, remote->queued < MAX_QUEUED);
  return &remote->taken;
}

void remote_parse(Remote *remote) {
  Error err;
  elements_clear(&remote->elements);
  if (!reader_read_all(remote->reader, remote->taken.format, buf_str(&remote->taken.text),
                       &remote->elements, &err)) {
    log_line("a message from %s was left out: %s", remote->url, error_text(&err).text);
    elements_clear(&remote->elements);
  }
  size_t kept = 0;
  VEC_EACH(element, &remote->elements.list) {
    if (!remote->template || template_check(remote->template, element, NULL, &err))
      remote->elements.list.items[kept++] = *element;
    else
      log_line("<%.*s> was left out: %s", STR_SHORT(element->name->text), err.message);
  }
  remote->elements.list.len = kept;
}
