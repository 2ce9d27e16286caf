// A batch as it is stored: an index of its stamps, and the lines of each partition apart, so that a
// worker fetches only its own. It does not depend on where in the log the batch lands.
#pragma once

#include "store/jetstream/parcel.h"
#include "store/shared.h"

typedef struct {
  int64_t count, size; // of elements, and of bytes stored
  int64_t placeholder; // as in Batch
  Parcel index;        // the stamps and, with partitions, a byte each that says which
  VEC(Parcel) slices;
} Cargo;

// A cargo's place in a log.
typedef struct {
  int64_t position, count;
  Watermark mark;
  Time arrival, latest, filled_time;
  Str dropped; // the places in the cargo of the repeats, which have no position
  Str cargo;
  Str packed; // all of this
} Entry;

// It lives in the arena, and adds to `parcels` what is to be sent.
Cargo *cargo_make(Jet jet, const char *owner, const Batch *batch, Parcels *parcels);
void cargo_write(Buf *out, const Cargo *cargo);
MUST_USE bool cargo_read(Str packed, Arena *arena, Cargo *cargo, Error *err);
// Gives a batch the stamps of all of a cargo, from the bytes of its index.
MUST_USE bool cargo_take_stamps(const Cargo *cargo, Str index, Batch *batch, Error *err);

void entry_write(Buf *out, const Batch *batch, Str cargo);
Entry entry_read(Unpacker *in);
// For the caller to release. Without `text`, it has only its stamps.
MUST_USE Batch *entry_fetch(Jet jet, const Entry *entry, bool text, Error *err);
