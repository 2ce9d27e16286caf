// Carries one input from its log, which only the loop's thread may read, to an engine on another.
#pragma once

#include "engine/engine.h"
#include "node/access/caller.h"
#include "store/shared.h"
#include "syntax/reader.h"

// One with neither a batch nor an extent that counts any elements is a watermark alone.
typedef struct {
  Batch *batch;
  Extent extent;
  int64_t from;
  Watermark mark;
} Portion;

// Start from {.cursor = POSITION, .mark = WATERMARK_START}.
typedef struct {
  int64_t cursor; // the next position to load
  Watermark mark; // the last that was loaded
  bool locates;   // it loads only extents, from which a partition fetches its own lines
  VEC(Portion) portions;
  size_t given, bytes;
  Reader *reader;
  Elements parsed;
} Feed;

// On the loop's thread: loads some more of the log, up to position `end`. One that locates needs no
// caller.
MUST_USE bool feed_load(Feed *feed, const Caller *caller, const Stream *stream, int64_t end,
                        Error *err);
static inline bool feed_is_empty(const Feed *feed) { return feed->given == feed->portions.len; }
// On any thread: gives the engine the next portion, with its watermark if `timed`.
MUST_USE bool feed_give(Feed *feed, Engine *engine, size_t input, bool timed, Error *err);
// Or gives it to the caller, who frees it.
MUST_USE Portion feed_take(Feed *feed);
void portion_free(Portion *portion);
// One for each position, even in a view. They last until the next batch is parsed.
MUST_USE const Element *feed_parse(Feed *feed, const Batch *batch, Error *err);
// Replaces `out` with the elements of stored lines, of which there must be `count`.
MUST_USE bool feed_parse_lines(Feed *feed, Str lines, size_t count, Elements *out, Error *err);
void feed_free(Feed *feed);
