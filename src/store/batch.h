// Consecutive elements of one log, as they go on the wire. A batch is filled once and then shared
// by the disk, every subscriber and every query.
#pragma once

#include "base/buf.h"
#include "rdf/element.h"
#include "rdf/repeats.h"
#include "rdf/watermark.h"

#include <stdatomic.h>

// A batch is closed once it has this much text.
#define BATCH_SIZE (256 * KIB)

// A request's elements, with the text that they borrow from.
typedef struct {
  atomic_size_t references;
  Buf source;
  Elements elements;
  bool is_verbatim; // `source` has a line for each, which can be stored as it is
} Parsed;

MUST_USE Parsed *parsed_new(void);
Parsed *parsed_retain(Parsed *parsed);
void parsed_release(Parsed *parsed);

enum { FRAMINGS = 2 };

typedef struct Batch {
  atomic_size_t references;
  int64_t position; // of its first element
  Watermark mark;   // that its elements arrived behind
  Time arrival;
  Time latest; // timestamp in the log up to its end
  Buf text;    // a line of JSON-LD for each element
  VEC(Stamp) stamps;

  // The same elements parsed, for queries that are caught up; or NULL.
  Parsed *parsed;
  const Element *elements;
  // The text as each push channel frames it, made when first wanted. For the loop's thread only.
  Buf framed[FRAMINGS];

  // In a cluster.
  size_t partitions; // or 0
  VEC(uint8_t) partition_of;
  int64_t placeholder; // that stands in the text for what only the log's holder can know; or 0
  Time filled_time;    // in place of the placeholder's
  Buf cargo;           // says where the text is, if that was stored ahead and is not here
  Buf dropped;         // which of the cargo's elements were repeats, each as pack_int has it

  // A view is a copy in which some lines are empty, though `elements` has them all. A batch keeps
  // its last few, on the loop's thread.
  uint64_t view_of; // what chose the lines; 0 if it is no view
  size_t hidden;    // bytes of text that a view leaves out
  VEC(struct Batch *) views;
} Batch;

typedef VEC(Batch *) Batches;

// Starts with one reference.
MUST_USE Batch *batch_new(void);
Batch *batch_retain(Batch *batch);
void batch_release(Batch *batch);
// With no text yet.
MUST_USE Batch *batch_view_new(const Batch *batch, uint64_t view_of);
void batch_keep_view(Batch *batch, Batch *view);
void batches_free(Batches *batches);

static inline int64_t batch_end(const Batch *batch) {
  return batch->position + (int64_t)batch->stamps.len;
}
// Roughly what it costs to read and to keep.
static inline size_t batch_weight(const Batch *batch) {
  return batch->text.len + batch->hidden + KIB;
}

static inline Str batch_stamp_bytes(const Batch *batch) {
  return (Str){(const char *)batch->stamps.items, batch->stamps.len * sizeof(Stamp)};
}
// Readers go by lines and look up the stamp of each, so one that was stored must pass this.
bool batch_has_its_lines(const Batch *batch);
// The lines from that of `position` on.
Str batch_text_from(const Batch *batch, int64_t position);

// The batch that the next element goes into: the last, or a new one if that is full. With
// partitions a batch is larger, so that each has enough to be worth a message.
Batch *batches_open(Batches *batches, size_t partitions);

// A number that stands for an element's position, in a name that is minted. It is random, so that
// no data has it. The time that goes with it stands for an arrival.
int64_t placeholder_new(void);
Time placeholder_time(int64_t placeholder);
// Puts an arrival in the stamps that wait for one.
void batch_fill_times(Batch *batch, Time arrival);

// How text is stored. The result lasts until `room` is used again.
Str text_compress(Str text, Buf *room);
// Appends the text. False unless it has that size.
MUST_USE bool text_expand(Str compressed, int64_t size, Buf *text);
// Fills an empty batch from what was stored of it. False if that is damaged.
MUST_USE bool batch_decode(Batch *batch, Str stamps, Str compressed, int64_t size);
// Adds stored stamps, but for the first `skipped`.
void stamps_recall(Str stamps, int64_t skipped, Repeats *repeats);
