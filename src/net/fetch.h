// The HTTP client, on libcurl. It speaks only http and https, wherever a URL or a redirect points.
#pragma once

#include "base/buf.h"
#include "base/clock.h"
#include "base/error.h"

#include <uv.h>

typedef struct {
  const char *url;
  const char *headers[3]; // as "Name: value"; unused ones are NULL
  const char *method;     // NULL for GET
  Str body;               // borrowed until the fetch ends
  Time deadline;          // for all of it; 0 for a stream, whose peer TCP keeps watch on
  Time silence;           // how long nothing may come; 0 for ever
  const char *token;      // a bearer token, which no redirect takes to another host; or NULL
  bool no_redirects;
} FetchOptions;

typedef struct Fetch Fetch;

// What has come so far.

Buf *fetch_body(Fetch *fetch);
// Absent if there is none. Valid until the next call.
Str fetch_header(const Fetch *fetch, const char *name);
// After any redirects.
Str fetch_url(const Fetch *fetch);

// Fetches on this thread, reusing the connection of `*fetch`, which starts as NULL and is freed by
// the caller. Any status but 2xx is an error, with the server's own explanation if it gave one.
MUST_USE bool fetch_now(Fetch **fetch, const FetchOptions *options, Error *err);
// Also cancels one that is under way.
void fetch_free(Fetch *fetch);

// Runs fetches on a loop.
typedef struct Fetcher Fetcher;

MUST_USE Fetcher *fetcher_new(uv_loop_t *loop);
// Its fetches must have been freed.
void fetcher_free(Fetcher *fetcher);

typedef struct {
  // More of a 2xx reply's body has come, and may be taken from it. It must not free the fetch. May
  // be NULL.
  void (*progress)(void *self, Fetch *fetch);
  // The fetch is the callee's to free. `failure` is NULL on success.
  void (*done)(void *self, Fetch *fetch, const Error *failure);
} FetchEvents;

MUST_USE Fetch *fetch_start(Fetcher *fetcher, const FetchOptions *options,
                            const FetchEvents *events, void *self);
void fetch_set_reading(Fetch *fetch, bool reading);
