// What a store adds to store.h when it is JetStream, and several nodes share it. Each log has at
// most one holder, who alone can append; the others follow. Calls block on NATS for a round trip
// or, while it elects a leader, a few seconds.
#pragma once

#include "net/nats.h"
#include "store/store.h"

#define MAX_PARTITIONS 64

typedef struct {
  // Definitions or holders may have changed.
  void (*changed)(void *self);
  void *self;
} SharedEvents;

// `worker` tells this process from every other, and is not 0. The first node's `base` is kept for
// the cluster; this replaces the string with that one.
MUST_USE Store *store_join(Bus *bus, uv_loop_t *loop, int64_t worker, char **base,
                           SharedEvents events, Error *err);
// Whether another node has said that there are new definitions.
bool store_is_behind(const Store *store);
// Learns of new definitions. Logs appear, get a new `revision` or cursors, or become `obsolete`.
// False if there were none. It gives up quickly if NATS is in trouble.
MUST_USE bool store_sync(Store *store);
// Makes room for batches with this many partitions.
MUST_USE bool store_provide(Store *store, size_t partitions, Error *err);

// Makes sure of all that has been appended, where following might lag. It too gives up quickly.
void log_catch_up(Log *log);
// Takes it from its present holder, none of whose appends can then succeed. False without an error
// if it has just changed hands.
MUST_USE bool log_claim(Log *log, Error *err);
// Whether this node has no append to it under way.
bool log_is_settled(const Log *log);
// After the appends under way.
void log_yield(Log *log);

// Any node may store batches' text ahead of the append. Each then has its `cargo`, which is all
// that the holder needs. Only the batches and the callback of `append` are used.
void log_stage(Log *log, Append *append);
// A batch with that cargo and its stamps, which are fetched if they are absent. ERROR_GONE if it
// has waited too long.
MUST_USE Batch *log_unstage(Log *log, Str cargo, Str stamps, Error *err);

// Where one batch is.
typedef struct {
  int64_t position, count;
  Watermark mark;
  Buf entry;
} Extent;

// Some of a batch's lines, and the position of each.
typedef struct {
  Buf text;
  VEC(int64_t) positions;
} Lines;

MUST_USE bool log_locate(Log *log, int64_t position, Extent *extent, Error *err);
// On any thread: replaces `lines` with one of `count` parts of the batch.
MUST_USE bool extent_fetch(const Extent *extent, Bus *bus, size_t part, size_t count, Lines *lines,
                           Error *err);
