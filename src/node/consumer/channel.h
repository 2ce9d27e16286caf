// Shared by consumer.c, which decides when and where to connect, and a file for each channel.
#pragma once

#include "net/mqtt.h"
#include "net/sse.h"
#include "net/websocket.h"
#include "node/consumer/consumer.h"

// Outlives its consumer if need be, since a WebSocket closes on a later turn.
typedef struct {
  Consumer *consumer;
  WebSocket *socket;
  bool has_envelopes;
} SocketLink;

struct Consumer {
  ConsumerOptions options;
  const ConsumerEvents *events; // NULL once freed
  void *self;
  Fetcher *fetcher;
  uv_timer_t timer;
  Time backoff;
  bool connected, paused, withholds;

  Discovery discovery;
  Channel channel;
  int64_t next; // the position to go on from, or -1
  char *page;   // the next URL to pull, for a source without positions
  Fetch *fetch;
  SocketLink *link;
  SseReader sse;
  Mqtt *mqtt;
};

void consumer_open_socket(Consumer *consumer);
void consumer_open_events(Consumer *consumer);
void consumer_open_broker(Consumer *consumer);
// Pulls a page, and goes on doing so.
void consumer_open_page(Consumer *consumer);

// A channel's URL, with where to start if the source understands that. The caller frees it.
MUST_USE char *consumer_url(const Consumer *consumer, Channel channel);
// The token, if it is meant for the server at `url`.
const char *consumer_token(const Consumer *consumer, const char *url);
void consumer_connected(Consumer *consumer);
void consumer_deliver(Consumer *consumer, Str text, Format format, const Envelope *envelope);
// Delivers each envelope in `text` with its elements. False if it has had to hang up.
bool consumer_deliver_envelopes(Consumer *consumer, Str text, bool only_one);
// Hangs up, and goes on to the next channel or starts again.
void consumer_broken(Consumer *consumer, const Error *trouble);
void consumer_cut_off(Consumer *consumer, const char *reason);
void consumer_later(Consumer *consumer, Time delay, uv_timer_cb then);
