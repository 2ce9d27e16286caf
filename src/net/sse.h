// Server-sent events, as a client reads them.
#pragma once

#include "base/buf.h"

// All zeros is the start of a stream. `id` lasts from one event to the next.
typedef struct {
  Buf data, id;
  bool dispatched;
} SseReader;

// Reads whole lines from `text` until an event with data ends, and then returns true.
bool sse_next(SseReader *reader, Str *text);
void sse_free(SseReader *reader);
