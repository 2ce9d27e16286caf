#include "store/sql.h"

#include <stdarg.h>

static bool succeeded(Sql *sql, int status) {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return true;
  int cause = sqlite3_system_errno(sql->db);
  bool by_system = cause && ((status & 0xFF) == SQLITE_IOERR || (status & 0xFF) == SQLITE_CANTOPEN);
  bool is_damaged = (status & 0xFF) == SQLITE_CORRUPT || (status & 0xFF) == SQLITE_NOTADB;
  if (!sql->failed)
    error_set(&sql->failure, ERROR_SYSTEM, "the store %s: %s%s%s",
              is_damaged ? "is damaged" : "failed", sqlite3_errmsg(sql->db), by_system ? ": " : "",
              by_system ? strerror(cause) : "");
  sql->failed = true;
  return false;
}

bool sql_open(Sql *sql, const char *path, Error *err) {
  *sql = (Sql){0};
  if (succeeded(sql, sqlite3_open_v2(
                         path, &sql->db,
                         SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX, NULL)))
    sqlite3_busy_timeout(sql->db, 5000);
  return sql_check(sql, err);
}

void sql_close(Sql *sql) {
  VEC_EACH(prepared, &sql->prepared) sqlite3_finalize(prepared->statement);
  vec_free(&sql->prepared);
  sqlite3_close(sql->db);
  sql->db = NULL;
}

bool sql_check(Sql *sql, Error *err) {
  if (!sql->failed) return true;
  *err = sql->failure;
  sql->failed = false;
  return false;
}

void sql_script(Sql *sql, const char *script) {
  if (!sql->failed) succeeded(sql, sqlite3_exec(sql->db, script, NULL, NULL, NULL));
}

bool sql_script_has_rows(Sql *sql, const char *script) {
  sqlite3_stmt *rows = NULL;
  bool found = !sql->failed &&
               succeeded(sql, sqlite3_prepare_v2(sql->db, script, -1, &rows, NULL)) &&
               sql_next(sql, rows);
  sqlite3_finalize(rows);
  return found;
}

static sqlite3_stmt *prepare(Sql *sql, const char *text) {
  VEC_EACH(prepared, &sql->prepared)
    if (prepared->text == text) return prepared->statement;
  sqlite3_stmt *statement = NULL;
  if (succeeded(sql,
                sqlite3_prepare_v3(sql->db, text, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)))
    vec_push(&sql->prepared, (Prepared){text, statement});
  return statement;
}

sqlite3_stmt *sql_query(Sql *sql, const char *text, const char *types, ...) {
  sqlite3_stmt *statement = sql->failed ? NULL : prepare(sql, text);
  va_list args;
  va_start(args, types);
  for (int i = 0; statement && types[i]; i++) {
    if (types[i] == 'i') {
      succeeded(sql, sqlite3_bind_int64(statement, i + 1, va_arg(args, int64_t)));
    } else if (types[i] == 't') {
      succeeded(sql,
                sqlite3_bind_text(statement, i + 1, va_arg(args, const char *), -1, SQLITE_STATIC));
    } else {
      Str blob = va_arg(args, Str);
      succeeded(sql, sqlite3_bind_blob64(statement, i + 1, blob.ptr, blob.len, SQLITE_STATIC));
    }
  }
  va_end(args);
  return statement;
}

bool sql_next(Sql *sql, sqlite3_stmt *rows) {
  int status = sql->failed ? SQLITE_DONE : sqlite3_step(rows);
  if (status == SQLITE_ROW) return true;
  succeeded(sql, status);
  sqlite3_reset(rows);
  return false;
}

int64_t sql_integer(Sql *sql, sqlite3_stmt *rows, int64_t otherwise) {
  if (sql_next(sql, rows) && sqlite3_column_type(rows, 0) != SQLITE_NULL)
    otherwise = sqlite3_column_int64(rows, 0);
  sqlite3_reset(rows);
  return otherwise;
}

Str sql_blob(sqlite3_stmt *rows, int column) {
  const char *bytes = sqlite3_column_blob(rows, column);
  return (Str){bytes, (size_t)sqlite3_column_bytes(rows, column)};
}

char *sql_text(sqlite3_stmt *rows, int column) {
  return mem_strdup((const char *)sqlite3_column_text(rows, column));
}
