#include "node/consumer/channel.h"

#include "base/log.h"
#include "rdf/iri.h"

#include <inttypes.h>

#define FIRST_BACKOFF (50 * MILLISECOND)
#define LONGEST_BACKOFF (2 * SECOND)

static void replace(const char **place, const char *text) { mem_replace((char **)place, text); }

void consumer_later(Consumer *consumer, Time delay, uv_timer_cb then) {
  if (consumer->events) uv_timer_start(&consumer->timer, then, (uint64_t)(delay / MILLISECOND), 0);
}

void consumer_connected(Consumer *consumer) {
  if (consumer->connected || !consumer->events) return;
  consumer->connected = true;
  consumer->events->state(consumer->self, NULL);
}

void consumer_deliver(Consumer *consumer, Str text, Format format, const Envelope *envelope) {
  if (!consumer->events) return;
  if (text.len) consumer->backoff = 0;
  consumer->events->deliver(consumer->self,
                            &(Delivery){text, format, envelope, consumer->discovery.incarnation,
                                        consumer->next, consumer->discovery.template});
}

bool consumer_deliver_envelopes(Consumer *consumer, Str text, bool only_one) {
  while (text.len) {
    Envelope envelope;
    Error err;
    if (!envelope_read(&text, &envelope, &err)) {
      consumer_broken(consumer, &err);
      return false;
    }
    // MQTT may have brought some of these while they were being pulled.
    for (; envelope.position < consumer->next && envelope.count && text.len;
         envelope.position++, envelope.count--)
      str_cut(&text, '\n');
    Str rest = only_one ? STR_NONE : text;
    for (int64_t i = 0; rest.len && i < envelope.count; i++) str_cut(&rest, '\n');
    text.len -= rest.len;
    bool is_current = envelope.position >= consumer->next;
    if (is_current) consumer->next = envelope.position + envelope.count;
    if (is_current) consumer_deliver(consumer, text, FORMAT_JSONLD, &envelope);
    text = rest;
  }
  return true;
}

char *consumer_url(const Consumer *consumer, Channel channel) {
  const char *plain = consumer->discovery.urls[channel];
  if (!consumer->discovery.incarnation) return mem_strdup(plain);
  Buf url = {0};
  const char *from = consumer->options.from;
  buf_printf(&url, "%s%cincarnation=", plain, strchr(plain, '?') ? '&' : '?');
  iri_encode(&url, str_of(consumer->discovery.incarnation), "");
  buf_add_text(&url, consumer->next < 0 && !from ? "&fill=" : "&from=");
  if (consumer->next >= 0)
    buf_printf(&url, "%" PRId64, consumer->next);
  else if (from)
    iri_encode(&url, str_of(from), "");
  else
    fill_write(&url, consumer->options.fill);
  return buf_take(&url);
}

const char *consumer_token(const Consumer *consumer, const char *url) {
  return url_is_same_server(str_of(url), str_of(consumer->options.url)) ? consumer->options.token
                                                                        : NULL;
}

static void hang_up(Consumer *consumer) {
  fetch_free(consumer->fetch);
  mqtt_free(consumer->mqtt);
  consumer->fetch = NULL;
  consumer->mqtt = NULL;
  uv_timer_stop(&consumer->timer);
  if (!consumer->link) return;
  consumer->link->consumer = NULL;
  websocket_close(consumer->link->socket, 1000, "");
  connection_abort(websocket_connection(consumer->link->socket), "");
  consumer->link = NULL;
}

static bool open_next_channel(Consumer *consumer) {
  static void (*const openers[CHANNEL_KINDS])(Consumer *) = {
      NULL, consumer_open_socket, consumer_open_events, consumer_open_broker, consumer_open_page};
  const ConsumerOptions *options = &consumer->options;
  while (++consumer->channel < CHANNEL_KINDS) {
    Channel channel = consumer->channel;
    bool suits =
        !(channel == CHANNEL_SSE && options->needs_watermarks && consumer->discovery.incarnation);
    if (!consumer->discovery.urls[channel] || (options->via ? options->via != channel : !suits))
      continue;
    openers[channel](consumer);
    return true;
  }
  return false;
}

static void discover(uv_timer_t *timer);

void consumer_broken(Consumer *consumer, const Error *trouble) {
  hang_up(consumer);
  if (!consumer->events ||
      (!consumer->connected && consumer->channel && open_next_channel(consumer)))
    return;
  consumer->connected = false;
  consumer->backoff = MIN(MAX(2 * consumer->backoff, FIRST_BACKOFF), LONGEST_BACKOFF);
  consumer_later(consumer, MAX(consumer->backoff, MIN(consumer->options.poll, MINUTE)), discover);
  consumer->events->state(consumer->self, trouble);
}

void consumer_cut_off(Consumer *consumer, const char *reason) {
  Error err;
  error_set(&err, ERROR_SYSTEM, "%s", reason);
  consumer_broken(consumer, &err);
}

// Squares the position to go on from with the log as it now is.
static bool find_place(Consumer *consumer, Error *err) {
  ConsumerOptions *options = &consumer->options;
  const Discovery *found = &consumer->discovery;
  if (options->incarnation && strcmp(options->incarnation, found->incarnation) != 0) {
    log_line("%s was deleted and made again; reading the new stream from its start", options->url);
    consumer->next = found->first;
  }
  replace(&options->incarnation, found->incarnation);
  if (consumer->next < 0 && str_is(str_of(options->from), "now")) consumer->next = found->next;
  if (consumer->next < 0 || consumer->next >= found->first) return true;
  error_set(err, ERROR_LIMIT,
            "%s: retention removed positions %" PRId64 " to %" PRId64 " before they were read",
            options->url, consumer->next, found->first - 1);
  if (options->needs_everything) return false;
  log_line("%s", err->message);
  consumer->next = found->first;
  return true;
}

static void on_descriptor(void *self, Fetch *fetch, const Error *failure) {
  Consumer *consumer = self;
  Error err;
  if (!failure && discovery_read(&consumer->discovery, fetch, &err) &&
      (!consumer->discovery.incarnation || find_place(consumer, &err))) {
    hang_up(consumer);
    if (open_next_channel(consumer)) return;
    error_set(&err, ERROR_INVALID, "the descriptor offers no '%s' channel that can be used",
              channel_name(MAX(consumer->options.via, CHANNEL_WS)));
  }
  consumer_broken(consumer, failure ? failure : &err);
}

static void discover(uv_timer_t *timer) {
  static const FetchEvents events = {.done = on_descriptor};
  Consumer *consumer = timer->data;
  FetchOptions request = discovery_request(consumer->options.url);
  request.token = consumer->options.token;
  consumer->channel = CHANNEL_ANY;
  if (consumer->options.poll) consumer->discovery.urls[CHANNEL_HTTP] = request.url;
  if (!consumer->options.poll && !discovery_of_topic(&consumer->discovery, str_of(request.url)))
    consumer->fetch = fetch_start(consumer->fetcher, &request, &events, consumer);
  else if (!open_next_channel(consumer))
    consumer_cut_off(consumer, "a topic has no channel but MQTT");
}

Consumer *consumer_new(uv_loop_t *loop, Fetcher *fetcher, const ConsumerOptions *options,
                       const ConsumerEvents *events, void *self) {
  Consumer *consumer = NEW(Consumer);
  *consumer = (Consumer){*options, events, self, .fetcher = fetcher};
  consumer->options.url = mem_strdup(options->url);
  consumer->options.from = mem_strdup(options->from);
  consumer->options.token = mem_strdup(options->token);
  consumer->options.session = mem_strdup(options->session);
  consumer->options.incarnation = mem_strdup(options->incarnation);
  if (!str_to_count(str_of(options->from), &consumer->next)) consumer->next = -1;
  uv_timer_init(loop, &consumer->timer);
  consumer->timer.data = consumer;
  consumer_later(consumer, 0, discover);
  return consumer;
}

static void on_closed(uv_handle_t *handle) {
  Consumer *consumer = handle->data;
  hang_up(consumer);
  replace(&consumer->options.url, NULL);
  replace(&consumer->options.from, NULL);
  replace(&consumer->options.token, NULL);
  replace(&consumer->options.session, NULL);
  replace(&consumer->options.incarnation, NULL);
  discovery_free(&consumer->discovery);
  sse_free(&consumer->sse);
  free(consumer->page);
  free(consumer);
}

// It may be called from inside a channel's callback, so the channel is closed on a later turn.
void consumer_free(Consumer *consumer) {
  if (!consumer) return;
  consumer->events = NULL;
  consumer_set_reading(consumer, false); // or a broker would be told that we have what we drop
  uv_close((uv_handle_t *)&consumer->timer, on_closed);
}

bool consumer_has_positions(const Consumer *consumer) {
  return consumer->discovery.incarnation != NULL;
}

void consumer_set_reading(Consumer *consumer, bool reading) {
  if (consumer->paused != reading) return;
  consumer->paused = !reading;
  if (consumer->link) websocket_set_reading(consumer->link->socket, reading);
  if (consumer->mqtt) mqtt_set_reading(consumer->mqtt, reading);
  if (consumer->fetch && consumer->channel == CHANNEL_SSE)
    fetch_set_reading(consumer->fetch, reading);
}

void consumer_set_token(Consumer *consumer, const char *token) {
  replace(&consumer->options.token, token);
}
