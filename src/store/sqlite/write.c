#include "store/sqlite/database.h"

#include "base/log.h"

#define ROW_OVERHEAD 80
#define LITTER_PER_COMMIT 500

Sql *transaction_begin(Store *store) {
  uv_mutex_lock(&database_of(store)->writing);
  sql_run(&database_of(store)->writer, "BEGIN IMMEDIATE", "");
  return &database_of(store)->writer;
}

bool transaction_end(Store *store, Error *err) {
  Sql *sql = &database_of(store)->writer;
  bool ok = integrity_commit(database_of(store), err);
  if (!ok) sqlite3_exec(sql->db, "ROLLBACK", NULL, NULL, NULL);
  uv_mutex_unlock(&database_of(store)->writing);
  return ok;
}

static int64_t insert_batch(Store *store, const Log *log, const Batch *batch) {
  Str text = text_compress(buf_str(&batch->text), &database_of(store)->compressed);
  Str stamps = batch_stamp_bytes(batch);
  int64_t bytes = (int64_t)(ROW_OVERHEAD + stamps.len + text.len);
  sql_run(&database_of(store)->writer,
          "INSERT INTO batches VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, "
          "checksum(?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10), checksum(?11), ?10, ?11)",
          "iiiiiiiiibb", log->id, batch->position, (int64_t)batch->stamps.len, batch->mark.time,
          batch->mark.live_since, batch->arrival, batch->latest, bytes, (int64_t)batch->text.len,
          stamps, text);
  return bytes;
}

static void apply(Store *store, Write *write) {
  Sql *sql = &database_of(store)->writer;
  const Append *append = &write->append;
  int64_t id = write->log->id;
  VEC_EACH(batch, &append->batches) write->bytes += insert_batch(store, write->log, *batch);
  if (append->key)
    sql_run(sql,
            "INSERT OR REPLACE INTO requests VALUES (?1, ?2, ?3, ?4, checksum(?1, ?2, ?3, ?4))",
            "itit", id, append->key, append->arrival, append->reply);
  if (write->cursor.name)
    sql_run(sql, "UPDATE cursors SET position = ? WHERE log = ? AND name = ?", "iit",
            write->cursor.position, id, write->cursor.name);
  if (write->trim.to) {
    sql_run(sql, "DELETE FROM batches WHERE log = ?1 AND position < ?2 AND position + count <= ?2",
            "ii", id, write->trim.forget_to);
    sql_run(sql, "UPDATE batches SET text = NULL WHERE log = ? AND position >= ? AND position < ?",
            "iii", id, write->trim.from, write->trim.to);
  }
}

static void note_habit(Sql *sql, const char *name, const Log *log, Time value) {
  sql_run(sql, "INSERT OR REPLACE INTO counters (name, value) VALUES (? || ?, ?)", "tii", name,
          log->id, value);
}

// `bytes` is what this write and those just before it have added.
static void note_state(Sql *sql, const Write *write, int64_t bytes) {
  const LogState *state = &write->state;
  sql_run(sql,
          "UPDATE logs SET first = ?, next = ?, watermark = ?, live_since = ?, latest = ?, arrival "
          "= ?, bytes = bytes + ?, progress = ? WHERE id = ?",
          "iiiiiiiti", state->first, state->next, state->mark.time, state->mark.live_since,
          state->latest, state->arrival, bytes, state->progress, write->log->id);
}

// Once one write in a commit has changed them, a later one may be changing them back.
static void note_habits(Sql *sql, const Write *write, bool *have_changed) {
  Habits habits = write->state.habits;
  Habits stored = write->log->durable.habits;
  *have_changed |= habits.disorder != stored.disorder || habits.delay != stored.delay;
  if (!*have_changed) return;
  note_habit(sql, "disorder/", write->log, habits.disorder);
  note_habit(sql, "delay/", write->log, habits.delay);
}

// Removes some of what deleted logs and old requests left, and says whether more remains.
static bool sweep(Sql *sql, Time now) {
  sql_run(sql,
          "DELETE FROM batches WHERE rowid IN (SELECT rowid FROM batches WHERE log IN (SELECT id "
          "FROM logs WHERE name IS NULL) LIMIT ?)",
          "i", (int64_t)LITTER_PER_COMMIT);
  if (sqlite3_changes(sql->db)) return true;
  sql_run(sql, "DELETE FROM cursors WHERE log IN (SELECT id FROM logs WHERE name IS NULL)", "");
  sql_run(sql,
          "DELETE FROM counters WHERE name IN (SELECT habit.column1 || id FROM logs, (VALUES "
          "('disorder/'), ('delay/')) AS habit WHERE logs.name IS NULL)",
          "");
  sql_run(sql, "DELETE FROM logs WHERE name IS NULL", "");
  sql_run(sql, "DELETE FROM requests WHERE arrival < ?", "i", now - DAY);
  return false;
}

void database_commit(Store *store, Writes *group) {
  Sql *sql = transaction_begin(store);
  int64_t bytes = 0;
  bool habits_have_changed = false;
  VEC_EACH(write, group) {
    if (!write->log) {
      write->bytes = sweep(sql, clock_wall());
      continue;
    }
    apply(store, write);
    bytes += write->bytes;
    if (write != &vec_last(group) && write[1].log == write->log) continue;
    note_state(sql, write, bytes);
    note_habits(sql, write, &habits_have_changed);

    bytes = 0;
  }
  bool committed = transaction_end(store, &store->failure);
  VEC_EACH(write, group) write->failed = !committed;
}

void database_retain(Log *log, Retention retention) {
  if (log->durable.first == log->durable.next) return;
  Sql *sql = reader_of(log);
  Write write = {log, .trim = {log->durable.first, log->durable.first, 0}};
  sqlite3_stmt *rows = sql_query(sql,
                                 "SELECT position + count, arrival, bytes FROM batches WHERE log = "
                                 "? AND position >= ? AND position < ? AND " BATCH_IS_INTACT " "
                                 "ORDER BY position LIMIT 20000",
                                 "iii", log->id, log->durable.first, log->durable.next);
  while (sql_next(sql, rows)) {
    int64_t end = sqlite3_column_int64(rows, 0);
    bool expired =
        sqlite3_column_int64(rows, 1) < retention.arrived_before && end <= retention.needed_from;
    if (!expired && log->bytes + write.bytes <= retention.max_bytes) break;
    write.trim.to = end;
    write.bytes -= sqlite3_column_int64(rows, 2);
  }
  sqlite3_reset(rows);
  Error err;
  if (!sql_check(sql, &err)) log_line("%s: %s", log->name, err.message);
  if (write.trim.to == write.trim.from) return;
  write.trim.forget_to = MIN(write.trim.to, log->durable.next - retention.dedup);
  log_trim(log, write);
}
