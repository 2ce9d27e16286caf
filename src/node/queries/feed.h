// Carries one input from its log, which only the loop's thread may read, to an engine on another.
#pragma once

#include "engine/engine.h"
#include "node/access/caller.h"
#include "store/store.h"
#include "syntax/reader.h"

typedef struct {
  Batch *batch; // NULL for a watermark alone
  int64_t from;
  Watermark mark;
} Portion;

// Start from {.cursor = POSITION, .mark = WATERMARK_START}.
typedef struct {
  int64_t cursor; // the next position to load
  Watermark mark; // the last that was loaded
  VEC(Portion) portions;
  size_t given, bytes;
  Reader *reader;
  Elements parsed;
} Feed;

// On the loop's thread: loads some more of the log, up to position `end`.
MUST_USE bool feed_load(Feed *feed, const Caller *caller, const Stream *stream, int64_t end,
                        Error *err);
static inline bool feed_is_empty(const Feed *feed) { return feed->given == feed->portions.len; }
// On any thread: gives the engine the next portion, with its watermark if `timed`.
MUST_USE bool feed_give(Feed *feed, Engine *engine, size_t input, bool timed, Error *err);
// They last until the next batch is parsed.
MUST_USE const Element *feed_parse(Feed *feed, const Batch *batch, Error *err);
void feed_free(Feed *feed);
