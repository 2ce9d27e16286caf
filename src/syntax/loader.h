#pragma once

#include "base/buf.h"
#include "base/error.h"

// Fetches a remote JSON-LD context. With no function, remote contexts are refused.
typedef struct {
  bool (*load)(void *self, Str url, Buf *document, Error *err);
  void *self;
} Loader;
