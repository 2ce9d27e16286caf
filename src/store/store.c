#include "store/backend.h"

#define TAIL_AGE (2 * SECOND)

void store_free(Store *store) {
  VEC_EACH(log, &store->logs) log_release(*log);
  vec_free(&store->logs);
  vec_free(&store->queued);
  vec_free(&store->committing);
  store->backend->close(store);
}

void store_close(Store *store) { commits_stop(store); }

void store_tick(Store *store, Time now) {
  VEC_EACH(log, &store->logs) log_shorten_tail(*log, now - TAIL_AGE);
  store->backend->tick(store, now);
}

const Logs *store_logs(const Store *store) { return &store->logs; }

Log *store_add_log(Store *store, char *name, char *definition, char *incarnation) {
  LogState start = {.mark = WATERMARK_START, .latest = TIME_MIN, .arrival = TIME_MIN};
  Log *log = NEW(Log);
  *log = (Log){store, .head = start, .durable = start, .references = 1};
  log->name = name;
  log->definition = definition;
  log->incarnation = incarnation;
  vec_push(&store->logs, log);
  return log;
}

Log *store_create_log(Store *store, const char *name, const char *definition, Error *err) {
  return store->backend->create(store, name, definition, err);
}

void log_forget_progress(Log *log) {
  mem_replace(&log->head.progress, NULL);
  mem_replace(&log->durable.progress, NULL);
}

bool log_define(Log *log, const char *definition, bool anew, Error *err) {
  if (anew) commits_wait(log->store); // or a queued append would bring the old progress back
  if (!log->store->backend->define(log, definition, anew, err)) return false;
  mem_replace(&log->definition, definition);
  if (anew) log_forget_progress(log);
  return true;
}

bool log_delete(Log *log, Error *err) {
  Store *store = log->store;
  if (!store->backend->remove(log, err)) return false;
  log->deleted = true;
  log_notify(log);
  size_t at = 0;
  while (store->logs.items[at] != log) at++;
  vec_remove(&store->logs, at, 1);
  log_release(log);
  return true;
}

bool store_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, Error *err) {
  return store->backend->list_graphs(store, versions, epoch, err);
}

bool store_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err) {
  return store->backend->read_graph(store, version, text, err);
}

bool store_write_graph(Store *store, const char *name, Str text, Error *err) {
  return store->backend->write_graph(store, name, text, err);
}

bool store_forget_graph(Store *store, const GraphVersion *version, Error *err) {
  return store->backend->forget_graph(store, version, err);
}
