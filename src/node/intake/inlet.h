// Takes messages into a stream, in order, for a source that cannot be asked to send one again. Each
// is kept until it is on disk: it waits for a remote context, and for a full disk to recover. One
// that is refused goes to the stream's rejects, and the rest go on.
#pragma once

#include "node/stream.h"

typedef struct Inlet Inlet;

typedef struct {
  // The oldest message is on disk, or was refused. May be NULL.
  void (*answered)(void *self, Str receipt, const Error *refusal);
  // Whether the source should be read from.
  void (*flow)(void *self, bool open);
  // Every message so far is on disk, or was refused. May be NULL.
  void (*emptied)(void *self);
} InletEvents;

MUST_USE Inlet *inlet_new(Stream *stream, const char *source, const InletEvents *events,
                          void *self);
// Copies its arguments. `envelope` and `progress` may be NULL.
void inlet_add(Inlet *inlet, Str text, Format format, const Envelope *envelope,
               const char *progress);
bool inlet_is_backed_up(const Inlet *inlet);
// No event follows. Messages that wait are still taken, unless it `abandons` them.
void inlet_close(Inlet *inlet, bool abandons);

// For all of a stream's inlets: tries again what the store refused; and closes them for good.
void inlets_tick(Stream *stream);
void inlets_abandon(Stream *stream);
