// How busy a stream is, for its descriptor, the metrics and the node's log.
#pragma once

#include "node/stream.h"

// To be called once a second.
void activity_note(Stream *stream, Instant now);
// Elements a second, over the last minute.
double activity_rate(const Stream *stream);
// How many elements of its inputs a query has yet to read.
int64_t activity_lag(const Stream *stream);
