// WebSocket and SSE subscribers. A subscriber is a position in the log: it is sent more only when
// its socket has taken the last, so a slow one costs no memory and loses nothing.
#pragma once

#include "net/websocket.h"
#include "node/http/routes.h"
#include "node/sequencer.h"

// The first two index a batch's cached frames.
typedef enum { AS_FRAMES, AS_EVENTS, AS_ENVELOPES } Framing;

typedef struct {
  Link link;
  LogWatcher watcher;
  Stream *stream; // NULL once it is closing
  Framing framing;
  Connection *connection;
  WebSocket *socket; // NULL for SSE
  bool chunked;
  int64_t position;
  Time until;
  Watermark mark;       // the last that it was sent
  Sequencer *sequencer; // for time order, or NULL
  Caller caller;
  Publisher *publisher; // once it has sent something
} Subscriber;

// NULL if the request is at fault. The caller gives it a connection and a framing.
MUST_USE Subscriber *subscriber_new(const Exchange *x, Wishes *wishes, Error *err);
// Starts sending it the log.
void subscriber_attach(Subscriber *subscriber);
// These two suit a connection's events.
void subscriber_pump(void *self);
void subscriber_free(void *self, const char *reason);

void subscriber_send(const Subscriber *subscriber, Str bytes);
// Tells one that takes envelopes where it starts.
void subscriber_greet(Subscriber *subscriber, Time begin);
// Ends the subscription, with a WebSocket's close code.
void subscriber_dismiss(Subscriber *subscriber, int code, const char *reason);
