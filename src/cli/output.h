// Standard output, which can be held back until a run is known to be good.
#pragma once

#include <sys/types.h>

#include "base/buf.h"
#include "base/error.h"

// All zeros writes as it goes.
typedef struct {
  Buf text; // for the caller to append to
  bool holds;
  bool has_spool;
  int spool;
  off_t start;             // where standard output stood, if that is the spool
  off_t spooled, reserved; // bytes
  Error failure;           // of a drain
} Output;

// Passes on what has been appended: to standard output, or to a temporary file if it holds much.
// The program ends quietly here if the reader has gone, as in `wesp sub URL | head`.
MUST_USE bool output_flush(Output *output, Error *err);
// The same, for a Drain. Any error comes from the next flush.
void output_drain(void *self);
// Prints all that is held.
MUST_USE bool output_release(Output *output, Error *err);
// Drops what is held. It may be used again.
void output_discard(Output *output);

bool output_is_terminal(void);
