// The origin of a stream that copies another: a consumer whose place is committed with the
// elements.
#pragma once

#include "node/stream.h"

// `fill` is for a new query's input; with NULL, the stream's `start` setting decides.
void mirror_start(Stream *stream, const Fill *fill);
void mirror_free(Mirror *mirror);

// Whether it is connected and reading, so that silence means that nothing was sent.
bool mirror_is_current(const Mirror *mirror);
// Why it is not connected, or NULL.
const char *mirror_trouble(const Mirror *mirror);
// The source's watermark at the moment that `fill` named. False until the source has said.
bool mirror_begin(const Mirror *mirror, Time *begin);
// Reads no more from the source.
void mirror_pause(Mirror *mirror);
// Presents the token that the configuration now has, from the next connection on.
void mirror_renew(Stream *stream);
