// The WebSocket subprotocol between wesp nodes. Each binary message is a line of JSON, which says
// where in the log the message stands, and then any elements, one to a line.
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "rdf/watermark.h"

#define PROTOCOL_NAME "wesp.v1"
// A page of such messages, one after another.
#define PROTOCOL_TYPE "application/vnd.wesp.v1"
// The close code for a reader that retention has overtaken.
#define CLOSE_GONE 4410

typedef struct {
  int64_t position, count;
  Watermark before, after; // that the elements arrived behind, and that follows them
  Time begin;              // in the first message: the watermark at the moment that `fill` named
} Envelope;

// What a new query needs of a stream: to start as of a moment, with its windows filled.
typedef struct {
  Time moment, span;
  int64_t count;
} Fill;

void envelope_write(Buf *out, const Envelope *envelope);
// Reads the envelope, and leaves the elements in `message`.
MUST_USE bool envelope_read(Str *message, Envelope *envelope, Error *err);

// As the value of the `fill` parameter.
void fill_write(Buf *out, Fill fill);
MUST_USE bool fill_read(Str text, Fill *fill);
