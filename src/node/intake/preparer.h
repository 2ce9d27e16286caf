// Parses a large request body on the thread pool, and there makes its batches too if it can, so
// that requests use the cores that there are.
#pragma once

#include "node/stream.h"

// `parsed` is the callee's. It is NULL, with the body as it was, if that is to be parsed on the
// loop after all: for a remote context, for the right error, or because the stream has changed.
// `readied` may be NULL, and so is `refusal` unless the body is past a limit. With `is_cancelled`,
// the node has gone.
typedef void Preparation(void *self, Parsed *parsed, const Readied *readied, const Error *refusal,
                         bool is_cancelled);

// False if the body is small or the cores are busy. Otherwise it is borrowed until `done` is
// called.
MUST_USE bool preparer_start(Stream *stream, Format format, Buf *body, Preparation *done,
                             void *self);
void preparers_cancel(Node *node);
// The stream's idle ones.
void preparers_free(Stream *stream);
