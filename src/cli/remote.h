// A live stream's elements, for a command that asks for them when it is ready.
#pragma once

#include "cli/files.h"
#include "node/consumer/consumer.h"
#include "syntax/reader.h"

// One message from the source. It lasts until the next is taken.
typedef struct {
  Buf text;
  Format format;
  bool has_envelope;
  bool is_canonical; // one self-contained element to a line, with no shapes to check
  Envelope envelope;
} Arrival;

typedef struct {
  const char *url;
  bool connected, has_connected;
  Error trouble; // why the first attempt to connect failed
  VEC(Arrival) queue;
  Elements elements;

  uv_async_t *alarm;
  Fetcher *fetcher;
  Consumer *consumer;
  Reader *reader;
  Shacl *template;
  Arrival taken;
  size_t first;  // in `queue`, that has not been taken
  size_t queued; // bytes
} Remote;

// Runs on the default loop. `remote` must stay where it is.
void remote_open(Remote *remote, Files *files, const ConsumerOptions *options);
// Runs the loop until what it started has closed.
void remote_close(Remote *remote);

// False if the source could not be reached at all. Later breaks are logged and mended.
MUST_USE bool remote_check(const Remote *remote, Error *err);
// The oldest message, or NULL if none waits.
const Arrival *remote_take(Remote *remote);
// Fills `elements` from the message last taken. One that cannot be read is logged, and gives none.
void remote_parse(Remote *remote);
