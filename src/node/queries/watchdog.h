// Ends an evaluation on the pool that takes too long, or that the loop no longer wants.
#pragma once

#include <stdatomic.h>

#include "engine/engine.h"
#include "node/config/config.h"

typedef struct {
  const char *work; // what the error calls it
  Time timeout;     // or 0
  Time started;     // by the steady clock; set it again for each new piece of work
  atomic_bool is_cancelled;
} Watchdog;

// The node's limits on a query, for an engine that the watchdog must outlast.
Limits watchdog_start(Watchdog *watchdog, const Config *config, const char *work);
bool watchdog_must_stop(void *watchdog, Error *reason);
