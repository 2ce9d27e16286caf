// Shared by consumer.c, which decides when and where to connect, and consumer_channels.c.
#pragma once

#include "net/sse.h"
#include "net/websocket.h"
#include "node/consumer.h"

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
  bool connected, paused;

  Discovery discovery;
  Channel channel;
  int64_t next; // the position to go on from, or -1
  char *page;   // the next URL to pull, for a source without positions
  Fetch *fetch;
  SocketLink *link;
  SseReader sse;
};

// Opens `channel`.
void consumer_open(Consumer *consumer);
void consumer_hang_up(Consumer *consumer);

void consumer_connected(Consumer *consumer);
void consumer_deliver(Consumer *consumer, Str text, Format format, const Envelope *envelope);
// Hangs up, and goes on to the next channel or starts again.
void consumer_broken(Consumer *consumer, const Error *trouble);
void consumer_later(Consumer *consumer, Time delay, uv_timer_cb then);
