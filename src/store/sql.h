// SQLite with cached statements, and parameters given as a list.
#pragma once

#include "base/error.h"
#include "base/vec.h"

#include <sqlite3.h>

typedef struct {
  const char *text;
  sqlite3_stmt *statement;
} Prepared;

typedef struct {
  sqlite3 *db;
  VEC(Prepared) prepared; // by the address of their text
  bool failed;            // the first failure is kept, and nothing more runs until sql_check
  Error failure;
} Sql;

MUST_USE bool sql_open(Sql *sql, const char *path, Error *err);
void sql_close(Sql *sql);
// Whether all has gone well since the last check.
MUST_USE bool sql_check(Sql *sql, Error *err);

void sql_script(Sql *sql, const char *script);
// The same for one statement, which need not be a literal.
bool sql_script_has_rows(Sql *sql, const char *script);
// Each letter of `types` takes an argument: i an int64_t, t a string or NULL, b a Str as a blob.
// `text` must be a literal. The result is for sql_next.
sqlite3_stmt *sql_query(Sql *sql, const char *text, const char *types, ...);
// Moves to the next row. A loop that leaves before the last calls sqlite3_reset.
bool sql_next(Sql *sql, sqlite3_stmt *rows);
#define sql_run(sql, ...)                                                                          \
  do {                                                                                             \
    Sql *runs_on = (sql);                                                                          \
    sql_next(runs_on, sql_query(runs_on, __VA_ARGS__));                                            \
  } while (false)
// The first column of the first row, or `otherwise`.
int64_t sql_integer(Sql *sql, sqlite3_stmt *rows, int64_t otherwise);

// Valid until the next row.
Str sql_blob(sqlite3_stmt *rows, int column);
// For the caller to free; NULL for NULL.
MUST_USE char *sql_text(sqlite3_stmt *rows, int column);
