// Follows a stream, given only its descriptor's URL: fetches that, chooses a channel, subscribes,
// and after any break connects again from where it stopped.
#pragma once

#include "node/consumer/discovery.h"
#include "node/protocol.h"
#include "syntax/format.h"

typedef struct Consumer Consumer;

// The strings are copied.
typedef struct {
  const char *url; // of a descriptor, or of a bare MQTT topic
  Channel via;
  Time poll;             // if not 0, `url` is no descriptor, but is fetched this often
  bool needs_watermarks; // from a wesp node, use only channels that carry them
  const char *from;      // start, now, a position or a time; NULL to go by `fill`
  Fill fill;
  const char *incarnation; // of the log that a position in `from` is in, or NULL
  const char *token;       // for the server at `url` and no other, or NULL
  const char *session;     // under which a broker keeps messages for it, or NULL
  bool needs_everything;   // what retention has removed is an ERROR_LIMIT, and is not passed over
} ConsumerOptions;

typedef struct {
  Str text; // whole elements, or nothing
  Format format;
  const Envelope *envelope; // from a wesp node, except over SSE; otherwise NULL
  const char *incarnation;  // with `next`, where to go on from; NULL if the source has no positions
  int64_t next;
  Shacl *template; // that the descriptor gives, or NULL
} Delivery;

// They may call consumer_free.
typedef struct {
  void (*deliver)(void *self, const Delivery *delivery);
  // It has connected (NULL), or has failed to or been cut off. It goes on trying.
  void (*state)(void *self, const Error *trouble);
} ConsumerEvents;

MUST_USE Consumer *consumer_new(uv_loop_t *loop, Fetcher *fetcher, const ConsumerOptions *options,
                                const ConsumerEvents *events, void *self);
// No event follows.
void consumer_free(Consumer *consumer);
// Whether the source, once connected to, is a wesp node.
bool consumer_has_positions(const Consumer *consumer);
// Pushes back on the source. What has been read already is still delivered.
void consumer_set_reading(Consumer *consumer, bool reading);
// Says that what was delivered is not yet safe, and then that it is. Only then is a broker told.
void consumer_withhold(Consumer *consumer, bool withholds);
void consumer_set_token(Consumer *consumer, const char *token);
