#include "node/outlets/observer.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/node.h"

#define CONFIGURED OBSERVER_PREFIX "webhook"
#define FIRST_BACKOFF (100 * MILLISECOND)
#define LONGEST_BACKOFF (30 * SECOND)

typedef struct {
  Outlet outlet;
  uv_timer_t timer;
  Fetch *fetch;
  Time backoff;
  Error trouble;
} Observer;

static void send_next(LogWatcher *watcher);

static void on_timer(uv_timer_t *timer) { send_next(&((Observer *)timer->data)->outlet.watcher); }

static void on_answer(void *self, Fetch *fetch, const Error *failure) {
  Observer *observer = self;
  Outlet *outlet = &observer->outlet;
  if (failure && !observer->trouble.code)
    log_line("%s: %s failed, and will be tried again: %s", stream_name(outlet->stream),
             outlet->name, failure->message);
  observer->trouble = failure ? *failure : (Error){0};
  observer->backoff = failure ? MIN(MAX(2 * observer->backoff, FIRST_BACKOFF), LONGEST_BACKOFF) : 0;
  fetch_free(fetch);
  observer->fetch = NULL;
  if (failure) {
    outlet_rewind(outlet);
    uv_timer_start(&observer->timer, on_timer, (uint64_t)(observer->backoff / MILLISECOND), 0);
  } else {
    outlet->settled = outlet->next;
    send_next(&outlet->watcher);
  }
}

static void send_next(LogWatcher *watcher) {
  static const FetchEvents events = {.done = on_answer};
  Observer *observer = CONTAINER_OF(watcher, Observer, outlet.watcher);
  Outlet *outlet = &observer->outlet;
  Str line = observer->fetch || uv_is_active((uv_handle_t *)&observer->timer) ? STR_NONE
                                                                              : outlet_take(outlet);
  if (!line.ptr) return;
  const Log *log = outlet->stream->log;
  char *key = mem_printf("Idempotency-Key: %s-%" PRId64, log->incarnation, outlet->next - 1);
  FetchOptions options = {log_find_cursor(log, outlet->name)->detail,
                          {"Content-Type: application/ld+json", key},
                          "POST",
                          line,
                          30 * SECOND};
  observer->fetch = fetch_start(outlet->stream->node->fetcher, &options, &events, observer);
  free(key);
}

static void on_closed(uv_handle_t *handle) { free(handle->data); }

static void close_observer(Outlet *outlet) {
  Observer *observer = (Observer *)outlet;
  fetch_free(observer->fetch);
  outlet_close(outlet);
  uv_close((uv_handle_t *)&observer->timer, on_closed);
}

bool observer_add(Stream *stream, const char *name, const char *url, Error *err) {
  if (outlet_find(stream, name)) return true;
  Observer *observer = NEW(Observer);
  if (!outlet_open(&observer->outlet, stream, name, url, send_next, err)) {
    free(observer);
    return false;
  }
  observer->outlet.close = close_observer;
  uv_timer_init(stream->node->loop, &observer->timer);
  observer->timer.data = observer;
  uv_timer_start(&observer->timer, on_timer, 0, 0);
  return true;
}

bool observers_start(Stream *stream, Error *err) {
  VEC_EACH(cursor, &stream->log->cursors)
    if (str_starts(str_of(cursor->name), STR(OBSERVER_PREFIX)) &&
        !observer_add(stream, cursor->name, cursor->detail, err))
      return false;
  if (!stream->log->held) return true;
  const char *wanted = stream->settings.webhook;
  const Cursor *known = log_find_cursor(stream->log, CONFIGURED);
  if (known && !str_is(str_of(wanted), known->detail) &&
      !outlet_remove(outlet_find(stream, CONFIGURED), err))
    return false;
  return !wanted || observer_add(stream, CONFIGURED, wanted, err);
}

const char *observer_trouble(const Outlet *outlet) {
  const Error *trouble = &((const Observer *)outlet)->trouble;
  return trouble->code ? trouble->message : NULL;
}
