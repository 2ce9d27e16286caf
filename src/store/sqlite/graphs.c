#include "store/sqlite/database.h"

static int64_t last_epoch(Sql *sql) {
  return sql_integer(sql, sql_query(sql, "SELECT value FROM counters WHERE name = 'epoch'", ""), 0);
}

bool database_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, Error *err) {
  Sql *sql = &database_of(store)->reader;
  *epoch = last_epoch(sql);
  sqlite3_stmt *rows = sql_query(sql, "SELECT name, since, until FROM graphs ORDER BY since", "");
  while (sql_next(sql, rows))
    vec_push(versions, (GraphVersion){sql_text(rows, 0), sqlite3_column_int64(rows, 1),
                                      sqlite3_column_int64(rows, 2)});
  return sql_check(sql, err);
}

bool database_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err) {
  Sql *sql = &database_of(store)->reader;
  sqlite3_stmt *rows = sql_query(sql, "SELECT text FROM graphs WHERE name = ? AND since = ?", "ti",
                                 version->name, version->since);
  while (sql_next(sql, rows)) buf_add(text, sql_blob(rows, 0));
  return sql_check(sql, err);
}

bool database_write_graph(Store *store, const char *name, Str text, Error *err) {
  Sql *sql = transaction_begin(store);
  int64_t epoch = last_epoch(sql) + 1;
  sql_run(sql, "UPDATE graphs SET until = ?1 WHERE name = ?2 AND until > ?1", "it", epoch, name);
  if (text.ptr)
    sql_run(sql, "INSERT INTO graphs (name, since, until, text) VALUES (?, ?, ?, ?)", "tiib", name,
            epoch, INT64_MAX, text);
  sql_run(sql, "INSERT OR REPLACE INTO counters (name, value) VALUES ('epoch', ?)", "i", epoch);
  return transaction_end(store, err);
}

bool database_forget_graph(Store *store, const GraphVersion *version, Error *err) {
  sql_run(transaction_begin(store), "DELETE FROM graphs WHERE name = ? AND since = ?", "ti",
          version->name, version->since);
  return transaction_end(store, err);
}
