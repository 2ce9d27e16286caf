// Sends a stream somewhere that does not ask for it: to a broker or a webhook. Its place is a
// cursor in the log, saved every second, so each element is sent at least once, in order.
#pragma once

#include "node/stream.h"

typedef struct Outlet {
  Link link; // among the stream's
  LogWatcher watcher;
  Stream *stream;
  char *name;            // of its cursor
  int64_t next, settled; // the positions after what has been sent, and what has been acknowledged
  Batch *batch;
  Str rest;                             // of `batch`, from `next` on
  void (*close)(struct Outlet *outlet); // calls outlet_close, and frees what it is part of
} Outlet;

// Makes the cursor, at the end of the log, if there is none. `send` is called after each commit.
MUST_USE bool outlet_open(Outlet *outlet, Stream *stream, const char *name, const char *detail,
                          void (*send)(LogWatcher *watcher), Error *err);
void outlet_close(Outlet *outlet);
// Also removes its cursor, and frees it.
MUST_USE bool outlet_remove(Outlet *outlet, Error *err);
Outlet *outlet_find(const Stream *stream, const char *name);

// The element at `next`, which is then passed; absent if there is none. It lasts until the next
// call.
Str outlet_take(Outlet *outlet);
// Goes back to what has been acknowledged.
void outlet_rewind(Outlet *outlet);
void outlets_save(Stream *stream);
// From their cursors, once the log has changed hands.
void outlets_resume(Stream *stream);
