#include "store/internal.h"

#include "base/embedded.h"
#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define APPLICATION_ID 0x77657370 // "wesp"
#define TAIL_AGE (2 * SECOND)

static bool lock_folder(Store *store, const char *folder, Error *err) {
  char *path = mem_printf("%s/lock", folder);
  for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
    *slash = '\0';
    mkdir(path, 0700);
  }
  store->lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  free(path);
  if (store->lock_file < 0)
    return fail(err, ERROR_SYSTEM, "cannot use the folder: %s", strerror(errno));
  return !flock(store->lock_file, LOCK_EX | LOCK_NB) ||
         fail(err, ERROR_CONFLICT, "another node is using this folder");
}

static bool prepare_database(Sql *sql, Error *err) {
  int64_t application = sql_integer(sql, sql_query(sql, "PRAGMA application_id", ""), 0);
  int64_t format = sql_integer(sql, sql_query(sql, "PRAGMA user_version", ""), 0);
  bool is_new = !sql_integer(sql, sql_query(sql, "SELECT count(*) FROM sqlite_schema", ""), 0);
  if (!sql_check(sql, err)) return false;
  if (!is_new && application != APPLICATION_ID)
    return fail(err, ERROR_INVALID, "wesp.db is not a wesp store");
  if (!is_new && format != STORE_FORMAT)
    return fail(err, ERROR_UNSUPPORTED, "the store has format %d, and this wesp reads format %d",
                (int)format, STORE_FORMAT);
  sql_script(sql, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = "
                  "OFF; PRAGMA journal_size_limit = 67108864");
  if (is_new) {
    char *script =
        mem_printf("BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
                   embedded_file("src/store/schema.sql").ptr, APPLICATION_ID, STORE_FORMAT);
    sql_script(sql, script);
    free(script);
  }
  return sql_check(sql, err);
}

// Loads the logs from `first_id` on.
static bool load_logs(Store *store, int64_t first_id, Error *err) {
  Sql *sql = &store->reader;
  sqlite3_stmt *rows =
      sql_query(sql,
                "SELECT id, name, definition, incarnation, first, next, watermark, live_since, "
                "latest, arrival, "
                "progress, bytes FROM logs WHERE name NOT NULL AND id >= ? ORDER BY id",
                "i", first_id);
  while (sql_next(sql, rows)) {
    Log *log = NEW(Log);
    *log = (Log){store,
                 sqlite3_column_int64(rows, 0),
                 sql_text(rows, 1),
                 sql_text(rows, 2),
                 sql_text(rows, 3),
                 .bytes = sqlite3_column_int64(rows, 11),
                 .references = 1};
    log->durable = (LogState){sqlite3_column_int64(rows, 4),
                              sqlite3_column_int64(rows, 5),
                              {sqlite3_column_int64(rows, 6), sqlite3_column_int64(rows, 7)},
                              sqlite3_column_int64(rows, 8),
                              sqlite3_column_int64(rows, 9),
                              sql_text(rows, 10)};
    log_state_copy(&log->head, &log->durable);
    cursors_load(sql, log);
    vec_push(&store->logs, log);
  }
  return sql_check(sql, err);
}

void store_free(Store *store) {
  VEC_EACH(log, &store->logs) log_release(*log);
  vec_free(&store->logs);
  vec_free(&store->queued);
  vec_free(&store->committing);
  buf_free(&store->compressed);
  sql_close(&store->reader);
  sql_close(&store->writer);
  if (store->lock_file >= 0) close(store->lock_file);
  free(store);
}

Store *store_open(const char *folder, uv_loop_t *loop, Logs *logs, Error *err) {
  Store *store = NEW(Store);
  char *path = mem_printf("%s/wesp.db", folder);
  bool ok = lock_folder(store, folder, err) && sql_open(&store->writer, path, err) &&
            prepare_database(&store->writer, err) && sql_open(&store->reader, path, err) &&
            load_logs(store, 0, err);
  free(path);
  if (!ok) {
    error_in(err, folder);
    store_free(store);
    return NULL;
  }
  VEC_EACH(log, &store->logs) vec_push(logs, *log);
  store->has_litter = true;
  commits_start(store, loop);
  return store;
}

void store_close(Store *store) { commits_stop(store); }

void store_tick(Store *store, Time now) {
  VEC_EACH(log, &store->logs) log_shorten_tail(*log, now - TAIL_AGE);
  if (llabs(now - store->swept) > MINUTE) store->has_litter = true;
  if (store->has_litter && !store->busy) {
    store->swept = now;
    commits_queue(store, (Write){0});
  }
}

Log *store_create_log(Store *store, const char *name, const char *definition, Error *err) {
  Sql *sql = transaction_begin(store);
  Uuid incarnation = uuid_random();
  sql_run(sql,
          "INSERT INTO logs (name, definition, incarnation, watermark, live_since, latest, "
          "arrival) VALUES (?1, ?2, ?3, ?4, ?5, ?4, ?4)",
          "tttii", name, definition, incarnation.text, TIME_MIN, TIME_MAX);
  int64_t id = sqlite3_last_insert_rowid(sql->db);
  return transaction_end(store, err) && load_logs(store, id, err) ? vec_last(&store->logs) : NULL;
}

bool log_define(Log *log, const char *definition, bool anew, Error *err) {
  Store *store = log->store;
  if (anew) commits_wait(store); // or a queued append would bring the old progress back
  sql_run(transaction_begin(store),
          "UPDATE logs SET definition = ?, progress = iif(?, NULL, progress) WHERE id = ?", "tii",
          definition, (int64_t)anew, log->id);
  if (!transaction_end(store, err)) return false;
  mem_replace(&log->definition, definition);
  if (!anew) return true;
  mem_replace(&log->head.progress, NULL);
  mem_replace(&log->durable.progress, NULL);
  return true;
}

bool log_delete(Log *log, Error *err) {
  Store *store = log->store;
  sql_run(transaction_begin(store), "UPDATE logs SET name = NULL WHERE id = ?", "i", log->id);
  if (!transaction_end(store, err)) return false;
  store->has_litter = log->deleted = true;
  log_notify(log);
  size_t at = 0;
  while (store->logs.items[at] != log) at++;
  vec_remove(&store->logs, at, 1);
  log_release(log);
  return true;
}
