#include "node/queries/watchdog.h"

Limits watchdog_start(Watchdog *watchdog, const Config *config, const char *work) {
  *watchdog = (Watchdog){work, config->query_timeout, clock_steady()};
  return (Limits){(size_t)config->query_memory, watchdog_must_stop, watchdog};
}

bool watchdog_must_stop(void *watchdog, Error *reason) {
  const Watchdog *self = watchdog;
  if (self->is_cancelled)
    error_set(reason, ERROR_SYSTEM, "the node is stopping");
  else if (self->timeout && clock_steady() - self->started > self->timeout)
    error_set(reason, ERROR_LIMIT, "%s took longer than the limit of %g s", self->work,
              (double)self->timeout / SECOND);
  else
    return false;
  return true;
}
