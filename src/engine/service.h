#pragma once

#include "base/buf.h"
#include "base/error.h"

// How the engine, which has no sockets, asks a SPARQL endpoint. The answer is Results JSON. With no
// function, a query that uses SERVICE is refused.
typedef struct {
  bool (*ask)(void *self, Str endpoint, Str query, Buf *answer, Error *err);
  void *self;
} Service;
