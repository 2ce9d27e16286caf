// The places in a log of readers that the node itself keeps track of.
#include "store/backend.h"

Cursor *log_find_cursor(const Log *log, const char *name) {
  VEC_EACH(cursor, &log->cursors)
    if (!strcmp(cursor->name, name)) return cursor;
  return NULL;
}

void cursor_free(Cursor *cursor) {
  free(cursor->name);
  free(cursor->detail);
}

bool log_add_cursor(Log *log, const char *name, const char *detail, Error *err) {
  Cursor cursor = {mem_strdup(name), mem_strdup(detail), log->durable.next};
  bool ok = log->store->backend->set_cursor(log, &cursor, err);
  if (ok)
    vec_push(&log->cursors, cursor);
  else
    cursor_free(&cursor);
  return ok;
}

bool log_remove_cursor(Log *log, Cursor *cursor, Error *err) {
  if (!log->store->backend->set_cursor(log, &(Cursor){cursor->name}, err)) return false;
  cursor_free(cursor);
  vec_remove(&log->cursors, (size_t)(cursor - log->cursors.items), 1);
  return true;
}

void log_move_cursor(Log *log, Cursor *cursor, int64_t position) {
  if (cursor->position == position) return;
  cursor->position = position;
  commits_queue(log->store,
                (Write){log, .cursor = {mem_strdup(cursor->name), .position = position}});
}
