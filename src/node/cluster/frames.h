// What passes between the worker that merges a query's partitions and those that run them. The
// merge gives out a job and keeps asking for its output, which is a run of frames. A job keeps
// nothing: if its worker is lost, another starts it again from the merge's last checkpoint.
#pragma once

#include "base/pack.h"
#include "engine/timeline.h"

typedef struct {
  Str incarnation; // of the query's stream
  int64_t registered;
  int64_t part, parts;
  int64_t epoch; // of the static graphs
  int64_t salt;  // for the hashes of pinned terms
  size_t inputs;
  Str keys[QUERY_MAX_WINDOWS];
  Checkpoint from;
} Job;

void job_write(Buf *out, const Job *job);
// It borrows from the bytes.
Job job_read(Unpacker *in);

typedef enum { FRAME_PINS, FRAME_STEP, FRAME_FAILURE } FrameKind;

// The pinned terms of some elements, which come before any report that rests on them.
typedef struct {
  int64_t input, position; // of the first
  Time from, until;        // between which they are in a window
  Str hashes;              // eight bytes each
} Pins;

// Where a job stands after a report, or after its watermark has passed a close.
typedef struct {
  Time time; // of its last report
  Watermark mark;
  bool is_holding, reads_statics;
  int64_t memory;
  int64_t replay_from[QUERY_MAX_WINDOWS], next[QUERY_MAX_WINDOWS];
  Str rows; // empty unless it has just reported
} Step;

// These write whole frames, each of which unpack_str gives back with its kind first.
void pins_write(Buf *out, const Pins *pins);
void step_write(Buf *out, const Step *step, size_t inputs);
void failure_write(Buf *out, const Error *err);

// As with a job, what they give is of no use if `in` has then failed.
Pins pins_read(Unpacker *in, size_t inputs);
Step step_read(Unpacker *in, size_t inputs);
Error failure_read(Unpacker *in);

static inline uint64_t pin_hash(const Term *term, int64_t salt) {
  return salt ? hash_bytes(term->text, (uint64_t)salt + term->kind) ^ hash_bytes(term->tag, 0)
              : term->hash;
}
