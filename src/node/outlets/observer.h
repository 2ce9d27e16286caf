// Webhooks: each element of a stream is POSTed to a URL, again and again until that answers 2xx.
#pragma once

#include "node/outlets/outlet.h"

// An observer's cursor is named this and its id, and has the URL as its detail.
#define OBSERVER_PREFIX "observers/"

// Starts from the end of the log.
MUST_USE bool observer_add(Stream *stream, const char *name, const char *url, Error *err);
// Starts those that are stored, and adds or removes the one that the stream's settings name.
MUST_USE bool observers_start(Stream *stream, Error *err);
// Why the last attempt failed, or NULL.
const char *observer_trouble(const Outlet *outlet);
