// Integers and text in a compact binary form, for what one wesp writes and another reads.
#pragma once

#include "base/buf.h"
#include "base/clock.h"

void pack_int(Buf *out, int64_t value);
void pack_wide(Buf *out, Int128 value);
void pack_str(Buf *out, Str text);

// Start from {BYTES}. Past the end or on bad bytes it gives zeros, and `failed` says so.
typedef struct {
  Str rest;
  bool failed;
} Unpacker;

int64_t unpack_int(Unpacker *in);
// Any other value is bad bytes, for which it gives `least`.
int64_t unpack_within(Unpacker *in, int64_t least, int64_t most);
// A count, a size or a position, of which two can be added.
static inline int64_t unpack_count(Unpacker *in) { return unpack_within(in, 0, INT64_MAX / 2); }
static inline Time unpack_time(Unpacker *in) { return unpack_within(in, TIME_MIN, TIME_MAX); }
Int128 unpack_wide(Unpacker *in);
// It borrows from the bytes.
Str unpack_str(Unpacker *in);

// For bytes that prove bad.
static inline void unpack_give_up(Unpacker *in) { *in = (Unpacker){STR(""), true}; }
static inline bool unpack_has_more(const Unpacker *in) { return in->rest.len > 0; }
