#include "store/internal.h"

bool store_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, Error *err) {
  Sql *sql = &store->reader;
  *epoch =
      sql_integer(sql, sql_query(sql, "SELECT value FROM counters WHERE name = 'epoch'", ""), 0);
  sqlite3_stmt *rows = sql_query(sql, "SELECT name, since, until FROM graphs ORDER BY since", "");
  while (sql_next(sql, rows))
    vec_push(versions, (GraphVersion){sql_text(rows, 0), sqlite3_column_int64(rows, 1),
                                      sqlite3_column_int64(rows, 2)});
  return sql_check(sql, err);
}

bool store_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err) {
  Sql *sql = &store->reader;
  sqlite3_stmt *rows = sql_query(sql, "SELECT text FROM graphs WHERE name = ? AND since = ?", "ti",
                                 version->name, version->since);
  while (sql_next(sql, rows)) buf_add(text, sql_blob(rows, 0));
  return sql_check(sql, err);
}

bool store_write_graph(Store *store, const char *name, int64_t epoch, Str text, Error *err) {
  Sql *sql = transaction_begin(store);
  sql_run(sql, "UPDATE graphs SET until = ?1 WHERE name = ?2 AND until > ?1", "it", epoch, name);
  if (text.ptr)
    sql_run(sql, "INSERT INTO graphs VALUES (?, ?, ?, ?)", "tiib", name, epoch, INT64_MAX, text);
  sql_run(sql, "INSERT OR REPLACE INTO counters VALUES ('epoch', ?)", "i", epoch);
  return transaction_end(store, err);
}

bool store_forget_graph(Store *store, const GraphVersion *version, Error *err) {
  sql_run(transaction_begin(store), "DELETE FROM graphs WHERE name = ? AND since = ?", "ti",
          version->name, version->since);
  return transaction_end(store, err);
}
