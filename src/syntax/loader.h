#pragma once

#include "base/buf.h"
#include "base/error.h"

// Fetches a remote JSON-LD context. With no function, remote contexts are refused.
typedef struct {
  bool (*load)(void *self, Str url, Buf *document, Error *err);
  void *self;
  const char *assumed; // the URL of a context that applies before each document's own, or NULL
} Loader;
