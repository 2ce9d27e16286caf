#include "store/sorter.h"

#include "store/sql.h"

struct Sorter {
  Sql sql;
  sqlite3_stmt *rows;
  bool ended;
};

Sorter *sorter_new(Error *err) {
  Sorter *sorter = NEW(Sorter);
  // SQLite keeps a database with no name in a temporary file, and sorts it by merging runs.
  if (sql_open(&sorter->sql, "", err)) {
    sql_script(&sorter->sql,
               "PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA cache_size = -8000; "
               "CREATE TABLE lines (time INTEGER, line BLOB); BEGIN");
    if (sql_check(&sorter->sql, err)) return sorter;
  }
  sorter_free(sorter);
  return NULL;
}

void sorter_free(Sorter *sorter) {
  if (sorter) sql_close(&sorter->sql);
  free(sorter);
}

bool sorter_add(Sorter *sorter, Time time, Str line, Error *err) {
  sql_run(&sorter->sql, "INSERT INTO lines VALUES (?, ?)", "ib", time, line);
  return sql_check(&sorter->sql, err);
}

void sorter_rewind(Sorter *sorter) {
  sqlite3_reset(sorter->rows);
  sorter->ended = false;
}

bool sorter_read(Sorter *sorter, size_t size, Buf *out, Error *err) {
  if (!sorter->rows)
    sorter->rows = sql_query(&sorter->sql, "SELECT line FROM lines ORDER BY time, rowid", "");
  for (size_t start = out->len; !sorter->ended && out->len - start < size;) {
    sorter->ended = !sql_next(&sorter->sql, sorter->rows);
    if (!sorter->ended) buf_add(out, sql_blob(sorter->rows, 0));
  }
  return sql_check(&sorter->sql, err);
}
