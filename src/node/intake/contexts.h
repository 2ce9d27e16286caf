// Remote JSON-LD contexts: from the files that they are mapped to, or fetched once and kept.
#pragma once

#include "base/list.h"
#include "net/fetch.h"
#include "node/config/config.h"
#include "syntax/loader.h"

// Start from {.config = C} and one of `fetcher` and `may_block`.
typedef struct {
  const Config *config;
  bool trusting;    // any host and any file: URL is allowed, as on the command line
  bool may_block;   // a load waits for its fetch
  Fetcher *fetcher; // otherwise a load starts one and fails; see contexts_retry
  List entries;
  struct CachedContext *awaited;
} ContextCache;

Loader contexts_loader(ContextCache *cache);
// For documents that came over the network, which may not name a file.
Loader contexts_network_loader(ContextCache *cache);
// Calls those that wait, so that they fail, and frees what is cached.
void contexts_free(ContextCache *cache);

// To be called after a parse fails. If that was for want of a context that is being fetched,
// returns true, and calls `retry` once the fetch has ended either way.
bool contexts_retry(ContextCache *cache, void (*retry)(void *self), void *self);
void contexts_cancel(ContextCache *cache, const void *self);
