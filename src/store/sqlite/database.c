// Opening the database, and the rows that describe its logs.
#include "store/sqlite/database.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/random.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#define APPLICATION_ID 0x77657370 // "wesp"

static bool lock_folder(Database *database, const char *folder, Error *err) {
  char *path = mem_printf("%s/lock", folder);
  file_make_folders(path);
  database->lock_file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  free(path);
  if (database->lock_file < 0)
    return fail(err, ERROR_SYSTEM, "cannot use the folder: %s", strerror(errno));
  return !flock(database->lock_file, LOCK_EX | LOCK_NB) ||
         fail(err, ERROR_CONFLICT, "another node is using this folder");
}

static bool prepare_database(Sql *sql, Error *err) {
  int64_t application = sql_integer(sql, sql_query(sql, "PRAGMA application_id", ""), 0);
  int64_t format = sql_integer(sql, sql_query(sql, "PRAGMA user_version", ""), 0);
  bool is_new = !sql_integer(sql, sql_query(sql, "SELECT count(*) FROM sqlite_schema", ""), 0);
  if (!sql_check(sql, err)) return false;
  if (!is_new && application != APPLICATION_ID)
    return fail(err, ERROR_INVALID, "wesp.db is not a wesp store");
  if (!is_new && format != DATABASE_FORMAT)
    return fail(err, ERROR_UNSUPPORTED, "the store has format %d, and this wesp reads format %d",
                (int)format, DATABASE_FORMAT);
  sql_script(sql, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = "
                  "OFF; PRAGMA journal_size_limit = 67108864");
  if (is_new) {
    char *script = mem_printf(
        "BEGIN; %s PRAGMA application_id = %d; PRAGMA user_version = %d; COMMIT",
        embedded_file("src/store/sqlite/schema.sql").ptr, APPLICATION_ID, DATABASE_FORMAT);
    sql_script(sql, script);
    free(script);
  }
  return sql_check(sql, err);
}

static void load_cursors(Sql *sql, Log *log) {
  sqlite3_stmt *rows =
      sql_query(sql, "SELECT name, detail, position FROM cursors WHERE log = ?", "i", log->id);
  while (sql_next(sql, rows))
    vec_push(&log->cursors,
             (Cursor){sql_text(rows, 0), sql_text(rows, 1), sqlite3_column_int64(rows, 2)});
}

static Time load_habit(Sql *sql, const char *name, const Log *log) {
  return sql_integer(
      sql, sql_query(sql, "SELECT value FROM counters WHERE name = ? || ?", "ti", name, log->id),
      0);
}

// Loads the logs from `first_id` on.
static bool load_logs(Store *store, int64_t first_id, Error *err) {
  Sql *sql = &database_of(store)->reader;
  sqlite3_stmt *rows =
      sql_query(sql,
                "SELECT id, name, definition, incarnation, first, next, watermark, live_since, "
                "latest, arrival, progress, bytes FROM logs WHERE name NOT NULL AND id >= ? "
                "ORDER BY id",
                "i", first_id);
  while (sql_next(sql, rows)) {
    Log *log = store_add_log(store, sql_text(rows, 1), sql_text(rows, 2), sql_text(rows, 3));
    log->id = sqlite3_column_int64(rows, 0);
    log->bytes = sqlite3_column_int64(rows, 11);
    log->held = true;
    log->durable = (LogState){sqlite3_column_int64(rows, 4),
                              sqlite3_column_int64(rows, 5),
                              {sqlite3_column_int64(rows, 6), sqlite3_column_int64(rows, 7)},
                              sqlite3_column_int64(rows, 8),
                              sqlite3_column_int64(rows, 9),
                              sql_text(rows, 10),
                              {load_habit(sql, "disorder/", log), load_habit(sql, "delay/", log)}};
    log_state_copy(&log->head, &log->durable);
    load_cursors(sql, log);
  }
  return sql_check(sql, err);
}

static Log *create(Store *store, const char *name, const char *definition, Error *err) {
  Sql *sql = transaction_begin(store);
  Uuid incarnation = uuid_random();
  sql_run(sql,
          "INSERT INTO logs (name, definition, incarnation, watermark, live_since, latest, "
          "arrival) VALUES (?1, ?2, ?3, ?4, ?5, ?4, ?4)",
          "tttii", name, definition, incarnation.text, TIME_MIN, TIME_MAX);
  int64_t id = sqlite3_last_insert_rowid(sql->db);
  return transaction_end(store, err) && load_logs(store, id, err) ? vec_last(&store->logs) : NULL;
}

static bool define(Log *log, const char *definition, bool anew, Error *err) {
  sql_run(transaction_begin(log->store),
          "UPDATE logs SET definition = ?, progress = iif(?, NULL, progress) WHERE id = ?", "tii",
          definition, (int64_t)anew, log->id);
  return transaction_end(log->store, err);
}

static bool remove_log(Log *log, Error *err) {
  sql_run(transaction_begin(log->store), "UPDATE logs SET name = NULL WHERE id = ?", "i", log->id);
  database_of(log->store)->has_litter = true;
  return transaction_end(log->store, err);
}

static bool set_cursor(Log *log, const Cursor *cursor, Error *err) {
  Sql *sql = transaction_begin(log->store);
  if (cursor->detail)
    sql_run(sql, "INSERT INTO cursors (log, name, detail, position) VALUES (?, ?, ?, ?)", "itti",
            log->id, cursor->name, cursor->detail, cursor->position);
  else
    sql_run(sql, "DELETE FROM cursors WHERE log = ? AND name = ?", "it", log->id, cursor->name);
  return transaction_end(log->store, err);
}

static void tick(Store *store, Time now) {
  Database *database = database_of(store);
  batch_release(database->last_read);
  database->last_read = NULL;
  if (llabs(now - database->swept) > MINUTE) database->has_litter = true;
  if (!database->has_litter || store->busy) return;
  database->swept = now;
  commits_queue(store, (Write){0});
}

static void on_settled(Store *store, Write *write) {
  if (!write->log) database_of(store)->has_litter = !write->failed && write->bytes;
}

static void close_database(Store *store) {
  Database *database = database_of(store);
  buf_free(&database->compressed);
  batch_release(database->last_read);
  sql_close(&database->reader);
  sql_close(&database->writer);
  uv_mutex_destroy(&database->writing);
  if (database->lock_file >= 0) close(database->lock_file);
  if (database->witness >= 0) close(database->witness);
  free(database);
}

static const Backend backend = {
    .commit = database_commit,
    .settled = on_settled,
    .create = create,
    .define = define,
    .remove = remove_log,
    .set_cursor = set_cursor,
    .retain = database_retain,
    .read = database_read,
    .search = database_search,
    .recall = database_recall,
    .find_reply = database_find_reply,
    .list_graphs = database_list_graphs,
    .read_graph = database_read_graph,
    .write_graph = database_write_graph,
    .forget_graph = database_forget_graph,
    .tick = tick,
    .close = close_database,
};

Store *store_open(const char *folder, uv_loop_t *loop, Error *err) {
  Database *database = NEW(Database);
  *database = (Database){{&backend}, .witness = -1, .has_litter = true};
  uv_mutex_init(&database->writing);
  Store *store = &database->store;
  char *path = mem_printf("%s/wesp.db", folder);
  bool ok = lock_folder(database, folder, err) && integrity_connect(&database->writer, path, err) &&
            prepare_database(&database->writer, err) && integrity_start(database, folder, err) &&
            integrity_connect(&database->reader, path, err) && load_logs(store, 0, err);
  free(path);
  if (!ok) {
    // The write-ahead log stays as it is, for whoever tries to repair it.
    if (database->writer.db)
      sqlite3_db_config(database->writer.db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    error_in(err, folder);
    store_free(store);
    return NULL;
  }
  commits_start(store, loop);
  return store;
}
