// The consumer's end of WebSocket, SSE and HTTP pull.
#include "node/consumer_internal.h"

#include "rdf/iri.h"

#include <inttypes.h>

#define POLL_INTERVAL (250 * MILLISECOND)
#define FOREIGN_POLL_INTERVAL (2 * SECOND)

// The channel's URL, with where to start if the source understands that. The caller frees it.
static char *channel_url(const Consumer *consumer) {
  const char *plain = consumer->discovery.urls[consumer->channel];
  if (!consumer->discovery.incarnation) return mem_strdup(plain);
  Buf url = {0};
  const char *from = consumer->options.from;
  buf_printf(&url, "%s%c%s=", plain, strchr(plain, '?') ? '&' : '?',
             consumer->next < 0 && !from ? "fill" : "from");
  if (consumer->next >= 0)
    buf_printf(&url, "%" PRId64, consumer->next);
  else if (from)
    iri_encode(&url, str_of(from), "");
  else
    fill_write(&url, consumer->options.fill);
  return buf_take(&url);
}

void consumer_hang_up(Consumer *consumer) {
  fetch_free(consumer->fetch);
  consumer->fetch = NULL;
  if (!consumer->link) return;
  consumer->link->consumer = NULL;
  websocket_close(consumer->link->socket, 1000, "");
  connection_abort(websocket_connection(consumer->link->socket), "");
  consumer->link = NULL;
}

static void on_socket_opened(void *self, Str protocol) {
  SocketLink *link = self;
  link->has_envelopes = str_is(protocol, PROTOCOL_NAME);
  if (!link->consumer) return;
  websocket_set_reading(link->socket, !link->consumer->paused);
  consumer_connected(link->consumer);
}

static void on_socket_message(void *self, Str text, UNUSED bool binary) {
  const SocketLink *link = self;
  Consumer *consumer = link->consumer;
  if (!consumer) return;
  if (!link->has_envelopes) {
    consumer->next += consumer->next >= 0;
    consumer_deliver(consumer, text, FORMAT_UNKNOWN, NULL);
    return;
  }
  Envelope envelope;
  Error err;
  if (envelope_read(&text, &envelope, &err)) {
    consumer->next = envelope.position + envelope.count;
    consumer_deliver(consumer, text, FORMAT_JSONLD, &envelope);
  } else {
    consumer_broken(consumer, &err);
  }
}

static void on_socket_closed(void *self, UNUSED int code, const char *reason) {
  Consumer *consumer = ((SocketLink *)self)->consumer;
  free(self);
  if (!consumer) return;
  consumer->link = NULL;
  Error err;
  error_set(&err, ERROR_SYSTEM, "%s", reason);
  consumer_broken(consumer, &err);
}

static void open_socket(Consumer *consumer, const char *url) {
  static const WebSocketEvents events = {on_socket_opened, on_socket_message,
                                         .closed = on_socket_closed};
  consumer->link = NEW(SocketLink);
  consumer->link->consumer = consumer;
  consumer->link->socket = websocket_dial(consumer->timer.loop, str_of(url),
                                          consumer->discovery.incarnation ? PROTOCOL_NAME : NULL,
                                          &events, consumer->link);
}

static void on_events(void *self, Fetch *fetch) {
  Consumer *consumer = self;
  bool has_positions = consumer->discovery.incarnation != NULL;
  if (!consumer->connected && has_positions &&
      !str_to_count(fetch_header(fetch, "Wesp-Next"), &consumer->next))
    consumer->next = -1;
  consumer_connected(consumer);
  Buf *body = fetch_body(fetch);
  Str rest = buf_str(body);
  while (sse_next(&consumer->sse, &rest)) {
    if (has_positions && str_to_count(buf_str(&consumer->sse.id), &consumer->next))
      consumer->next++;
    consumer_deliver(consumer, buf_str(&consumer->sse.data), FORMAT_UNKNOWN, NULL);
  }
  buf_drop(body, body->len - rest.len);
}

static void on_events_end(void *self, UNUSED Fetch *fetch, const Error *failure) {
  Error ended;
  error_set(&ended, ERROR_SYSTEM, "the event stream ended");
  consumer_broken(self, failure ? failure : &ended);
}

static void open_events(Consumer *consumer, const char *url) {
  static const FetchEvents events = {on_events, on_events_end};
  SseReader *sse = &consumer->sse;
  char *resume = sse->id.len && !consumer->discovery.incarnation
                     ? mem_printf("Last-Event-ID: %s", buf_text(&sse->id))
                     : NULL;
  sse->data.len = 0;
  consumer->fetch = fetch_start(
      consumer->fetcher, &(FetchOptions){url, .headers = {"Accept: text/event-stream", resume}},
      &events, consumer);
  free(resume);
}

// The target of a Link header's rel="next", for the caller to free; or NULL.
static char *next_page(const Fetch *fetch) {
  Arena scratch = {0};
  char *url = NULL;
  for (Str links = fetch_header(fetch, "Link"); links.ptr && !url;) {
    str_cut(&links, '<');
    Str target = str_cut(&links, '>');
    Str parameters = str_cut(&links, ',');
    if (str_find(parameters, STR("rel=\"next\"")) || str_find(parameters, STR("rel=next")))
      url = str_dup(iri_resolve(&scratch, fetch_url(fetch), target));
  }
  arena_free(&scratch);
  return url;
}

static void pull(uv_timer_t *timer) {
  Consumer *consumer = timer->data;
  if (consumer->paused)
    consumer_later(consumer, MILLISECOND * 5, pull);
  else
    consumer_open(consumer);
}

static void on_page(void *self, Fetch *fetch, const Error *failure) {
  Consumer *consumer = self;
  const char *incarnation = consumer->discovery.incarnation;
  Error err;
  if (!failure && incarnation &&
      !(str_is(fetch_header(fetch, "Wesp-Incarnation"), incarnation) &&
        str_to_count(fetch_header(fetch, "Wesp-Next"), &consumer->next))) {
    error_set(&err, ERROR_CONFLICT, "the stream was made again");
    failure = &err;
  }
  if (failure) {
    consumer_broken(consumer, failure);
    return;
  }
  char *next = next_page(fetch);
  consumer_later(consumer, next ? 0 : incarnation ? POLL_INTERVAL : FOREIGN_POLL_INTERVAL, pull);
  if (next && !incarnation) mem_replace(&consumer->page, next);
  free(next);
  consumer_connected(consumer);
  consumer_deliver(consumer, buf_str(fetch_body(fetch)),
                   format_of_media_type(fetch_header(fetch, "Content-Type")), NULL);
  consumer_hang_up(consumer);
}

static void open_page(Consumer *consumer, const char *url) {
  static const FetchEvents events = {.done = on_page};
  FetchOptions options = {
      consumer->page ? consumer->page : url,
      .headers =
          {"Accept: application/x-ndjson, application/ld+json;q=0.9, application/trig;q=0.8"},
      .deadline = 2 * MINUTE};
  consumer->fetch = fetch_start(consumer->fetcher, &options, &events, consumer);
}

void consumer_open(Consumer *consumer) {
  static void (*const openers[CHANNEL_KINDS])(Consumer *, const char *) = {NULL, open_socket,
                                                                           open_events, open_page};
  char *url = channel_url(consumer);
  openers[consumer->channel](consumer, url);
  free(url);
}
