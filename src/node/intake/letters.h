// Messages that wait in an inlet. A run of them is appended as one request where nobody could tell
// the difference, since an append costs far more than a small message does.
#pragma once

#include "node/stream.h"

typedef struct Letter {
  struct Letter *next;
  Buf text;
  size_t size;
  Parsed *parsed; // which has taken over `text`, or NULL
  Format format;
  bool has_envelope;
  Envelope envelope;
  char *progress;
  Buf receipt;
  Error *refusal;
  bool goes_alone, ends_run;
} Letter;

void letter_free(Letter *letter);
// Makes it as it was before it was parsed.
void letter_reset(Letter *letter);

// The last of the parsed letters that may go with the first.
Letter *letters_end_of_run(const Stream *stream, Letter *first, bool have_receipts);
// The elements of a run, together.
MUST_USE Parsed *letters_join(const Letter *first, const Letter *last);
// Gives each its own receipt, from the elements that the stream kept of them from `position` on,
// behind `watermark`.
void letters_write_receipts(const Stream *stream, Letter *first, const Letter *last,
                            const Parsed *joined, int64_t position, Time watermark);
