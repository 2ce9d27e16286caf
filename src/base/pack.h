// Integers and text in a compact binary form, for what one wesp writes and another reads.
#pragma once

#include "base/buf.h"

void pack_int(Buf *out, int64_t value);
void pack_wide(Buf *out, Int128 value);
void pack_str(Buf *out, Str text);

// Start from {BYTES}. Past the end or on bad bytes it gives zeros, and `failed` says so.
typedef struct {
  Str rest;
  bool failed;
} Unpacker;

int64_t unpack_int(Unpacker *in);
Int128 unpack_wide(Unpacker *in);
// It borrows from the bytes.
Str unpack_str(Unpacker *in);

static inline bool unpack_has_more(const Unpacker *in) { return in->rest.len > 0; }
