#include "node/outlets/outlet.h"

#include <inttypes.h>

#include "base/log.h"
#include "node/node.h"

bool outlet_open(Outlet *outlet, Stream *stream, const char *name, const char *detail,
                 void (*send)(LogWatcher *watcher), Error *err) {
  Log *log = stream->log;
  if (!log_find_cursor(log, name) && !log_add_cursor(log, name, detail, err)) return false;
  outlet->stream = stream;
  outlet->name = mem_strdup(name);
  outlet->next = outlet->settled = log_find_cursor(log, name)->position;
  outlet->watcher.changed = send;
  list_add(&stream->outlets, &outlet->link);
  list_add(&log->watchers, &outlet->watcher.link);
  return true;
}

// On a worker that does not hold the log, it is the outlet that follows the cursor.
static void save(Outlet *outlet, bool follows) {
  Log *log = outlet->stream->log;
  Cursor *cursor = log_find_cursor(log, outlet->name);
  if (cursor && follows) {
    outlet->settled = cursor->position;
    outlet_rewind(outlet);
  } else if (cursor) {
    log_move_cursor(log, cursor, outlet->settled);
  }
}

void outlets_save(Stream *stream) {
  LIST_EACH(link, &stream->outlets) save(CONTAINER_OF(link, Outlet, link), !stream->log->held);
}

void outlets_resume(Stream *stream) {
  LIST_EACH(link, &stream->outlets) {
    Outlet *outlet = CONTAINER_OF(link, Outlet, link);
    save(outlet, true);
    outlet->watcher.changed(&outlet->watcher);
  }
}

void outlet_rewind(Outlet *outlet) {
  batch_release(outlet->batch);
  outlet->batch = NULL;
  outlet->rest = STR_NONE;
  outlet->next = outlet->settled;
}

void outlet_close(Outlet *outlet) {
  save(outlet, !outlet->stream->log->held);
  outlet_rewind(outlet);
  list_remove(&outlet->link);
  list_remove(&outlet->watcher.link);
  free(outlet->name);
}

bool outlet_remove(Outlet *outlet, Error *err) {
  Log *log = outlet->stream->log;
  if (!log_remove_cursor(log, log_find_cursor(log, outlet->name), err)) return false;
  outlet->close(outlet);
  return true;
}

Outlet *outlet_find(const Stream *stream, const char *name) {
  LIST_EACH(link, &stream->outlets)
    if (!strcmp(CONTAINER_OF(link, Outlet, link)->name, name))
      return CONTAINER_OF(link, Outlet, link);
  return NULL;
}

static void load(Outlet *outlet) {
  Log *log = outlet->stream->log;
  if (outlet->next < log->durable.first) {
    log_line("%s: retention removed positions %" PRId64 " to %" PRId64 " before they went to %s",
             log->name, outlet->next, log->durable.first - 1, outlet->name);
    outlet->next = log->durable.first;
  }
  batch_release(outlet->batch);
  Error err = {0};
  outlet->batch = outlet->next < log->durable.next ? log_read(log, outlet->next, &err) : NULL;
  if (outlet->batch) outlet->rest = batch_text_from(outlet->batch, outlet->next);
  if (err.code) log_line("%s: %s", log->name, err.message);
}

Str outlet_take(Outlet *outlet) {
  if (!outlet->stream->duty.is_own && outlet->stream->node->cluster) return STR_NONE;
  if (!outlet->rest.len) load(outlet);
  if (!outlet->rest.len) return STR_NONE;
  outlet->next++;
  return str_cut(&outlet->rest, '\n');
}
