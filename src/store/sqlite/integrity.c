// Telling a damaged database from a good one, which SQLite by itself does only for its own pages.
#include "store/sqlite/database.h"

#include "base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#define WITNESS "wesp.db-commits"

// Those that are checked whole at the start. Batches and requests are checked as they are read.
static const struct {
  const char *name, *columns;
} tables[] = {
    {"logs", "id, name, definition, incarnation, first, next, watermark, live_since, latest, "
             "arrival, bytes, progress"},
    {"cursors", "log, name, detail, position"},
    {"graphs", "name, since, until, text"},
    {"counters", "name, value"},
};

static void checksum(sqlite3_context *context, int count, sqlite3_value **values) {
  uint64_t sum = 0;
  for (int i = 0; i < count; i++) {
    int type = sqlite3_value_type(values[i]);
    int64_t number = type == SQLITE_INTEGER ? sqlite3_value_int64(values[i]) : 0;
    Str bytes = {(const char *)&number, sizeof number};
    if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
      bytes.ptr = sqlite3_value_blob(values[i]);
      bytes.len = (size_t)sqlite3_value_bytes(values[i]);
    }
    sum = hash_bytes(bytes, sum + (uint64_t)type);
  }
  sqlite3_result_int64(context, (int64_t)sum);
}

bool integrity_connect(Sql *sql, const char *path, Error *err) {
  if (!sql_open(sql, path, err)) return false;
  sqlite3_create_function(sql->db, "checksum", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL,
                          checksum, NULL, NULL);
  sql_script(sql, "PRAGMA cell_size_check = ON; PRAGMA temp_store = MEMORY");
  return true;
}

static bool check_table(Sql *sql, const char *name, const char *columns, Error *err) {
  char *script =
      mem_printf("SELECT 1 FROM %s WHERE sum IS NOT checksum(%s) UNION ALL "
                 "SELECT 1 FROM pragma_integrity_check('%s') WHERE integrity_check != 'ok'",
                 name, columns, name);
  bool is_damaged = sql_script_has_rows(sql, script);
  free(script);
  return sql_check(sql, err) &&
         (!is_damaged || fail(err, ERROR_SYSTEM, "the store is damaged, in its table of %s", name));
}

static void keep_sums(Sql *sql, const char *name, const char *columns) {
  char *action =
      mem_printf("ON %s BEGIN UPDATE %s SET sum = checksum(%s) WHERE rowid = new.rowid; END", name,
                 name, columns);
  char *script = mem_printf("CREATE TEMP TRIGGER %s_added AFTER INSERT %s;"
                            "CREATE TEMP TRIGGER %s_changed AFTER UPDATE OF %s %s",
                            name, action, name, columns, action);
  sql_script(sql, script);
  free(script);
  free(action);
}

// SQLite takes a write-ahead log that is cut short, damaged or gone for a crash before the sync.
// Only a count that is kept elsewhere can tell that the commits had been acknowledged.
static bool check_witness(Database *database, const char *folder, Error *err) {
  Sql *sql = &database->writer;
  database->commits =
      sql_integer(sql, sql_query(sql, "SELECT value FROM counters WHERE name = 'commits'", ""), 0);
  char *path = mem_printf("%s/" WITNESS, folder);
  database->witness = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  free(path);
  int64_t seen = 0;
  if (database->witness < 0 || pread(database->witness, &seen, sizeof seen, 0) < 0)
    return fail(err, ERROR_SYSTEM, "cannot use " WITNESS ": %s", strerror(errno));
  return sql_check(sql, err) &&
         (seen <= database->commits ||
          fail(err, ERROR_SYSTEM,
               "the store is damaged: it has lost the last %" PRId64 " of %" PRId64
               " commits; restore it, or remove " WITNESS " to go on with what is left",
               seen - database->commits, seen));
}

bool integrity_start(Database *database, const char *folder, Error *err) {
  for (size_t i = 0; i < COUNT_OF(tables); i++) {
    if (!check_table(&database->writer, tables[i].name, tables[i].columns, err)) return false;
    keep_sums(&database->writer, tables[i].name, tables[i].columns);
  }
  return check_witness(database, folder, err);
}

bool integrity_commit(Database *database, Error *err) {
  Sql *sql = &database->writer;
  bool has_changes = sqlite3_total_changes64(sql->db) != database->changes;
  int64_t count = database->commits + has_changes;
  if (has_changes)
    sql_run(sql,
            "INSERT INTO counters (name, value) VALUES ('commits', ?1) ON CONFLICT DO UPDATE SET "
            "value = ?1",
            "i", count);
  sql_run(sql, "COMMIT", "");
  database->changes = sqlite3_total_changes64(sql->db);
  if (!sql_check(sql, err)) return false;
  database->commits = count;
  // It needs no sync, and may fail: a count that is behind raises no alarm.
  UNUSED ssize_t written = has_changes ? pwrite(database->witness, &count, sizeof count, 0) : 0;
  return true;
}
