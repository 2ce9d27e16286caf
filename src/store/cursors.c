// The places in a log of readers that the node itself keeps track of.
#include "store/internal.h"

Cursor *log_find_cursor(const Log *log, const char *name) {
  VEC_EACH(cursor, &log->cursors)
    if (!strcmp(cursor->name, name)) return cursor;
  return NULL;
}

void cursors_load(Sql *sql, Log *log) {
  sqlite3_stmt *rows =
      sql_query(sql, "SELECT name, detail, position FROM cursors WHERE log = ?", "i", log->id);
  while (sql_next(sql, rows))
    vec_push(&log->cursors,
             (Cursor){sql_text(rows, 0), sql_text(rows, 1), sqlite3_column_int64(rows, 2)});
}

void cursor_free(Cursor *cursor) {
  free(cursor->name);
  free(cursor->detail);
}

bool log_add_cursor(Log *log, const char *name, const char *detail, Error *err) {
  int64_t position = log->durable.next;
  sql_run(transaction_begin(log->store), "INSERT INTO cursors VALUES (?, ?, ?, ?)", "itti", log->id,
          name, detail, position);
  if (!transaction_end(log->store, err)) return false;
  vec_push(&log->cursors, (Cursor){mem_strdup(name), mem_strdup(detail), position});
  return true;
}

bool log_remove_cursor(Log *log, Cursor *cursor, Error *err) {
  sql_run(transaction_begin(log->store), "DELETE FROM cursors WHERE log = ? AND name = ?", "it",
          log->id, cursor->name);
  if (!transaction_end(log->store, err)) return false;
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
