// Bytes of any size. A few travel inside whatever refers to them; more are stored in a lane, in as
// many messages as it takes. A lane is a stream that all logs share, one for each partition number.
#pragma once

#include "base/pack.h"
#include "net/jetstream.h"

#define LANES 16

typedef struct {
  Str data; // absent until it is fetched
  size_t lane;
  VEC(JetItem) pieces; // none if it travels inside
  uint64_t checksum;
} Parcel;

typedef VEC(Parcel *) Parcels;

const char *lane_stream(Arena *arena, size_t lane);
// `owner` and `kind` say what can be purged together. Either may be a wildcard.
const char *lane_subject(Arena *arena, size_t lane, const char *owner, const char *kind);

// It borrows the data, and is yet to be sent.
Parcel parcel_make(Jet jet, Str data, size_t lane, const char *owner, const char *kind);
MUST_USE bool parcels_send(Jet jet, const Parcels *parcels, Error *err);
// Once it has been sent.
void parcel_write(Buf *out, const Parcel *parcel);

Parcel parcel_read(Unpacker *in, Arena *arena);
MUST_USE bool parcels_fetch(Jet jet, const Parcels *parcels, Error *err);
MUST_USE bool parcel_fetch(Jet jet, Parcel *parcel, Error *err);

// Sets the error, and is false.
bool blame_jetstream(Error *err);
