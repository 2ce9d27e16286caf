// Where a refused message is kept with the reason, when there is nobody to answer: a hidden stream,
// NAME/rejects, whose elements say what came, from where, and what was wrong.
#pragma once

#include "node/stream.h"

#define REJECTS_SUFFIX "/rejects"

// Counts, logs and keeps it.
void rejects_add(Stream *stream, const char *source, Str message, const Error *reason);
// NULL if nothing has been refused.
Stream *rejects_of(const Stream *stream);
