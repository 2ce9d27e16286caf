#include "store/sqlite/database.h"

#include "base/log.h"

#define BATCH_HOLDING "FROM batches WHERE log = ? AND position <= ? ORDER BY position DESC LIMIT 1"

static bool decode(sqlite3_stmt *row, Batch *batch) {
  batch->position = sqlite3_column_int64(row, 0);
  batch->mark = (Watermark){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
  batch->arrival = sqlite3_column_int64(row, 3);
  batch->latest = sqlite3_column_int64(row, 4);
  int64_t size = sqlite3_column_int64(row, 5);
  Str stamps = sql_blob(row, 7);
  Str text = sql_blob(row, 8);
  return sqlite3_column_int(row, 6) && size <= (int64_t)(2 * ELEMENT_MAX_SIZE) &&
         batch_decode(batch, stamps, text, size);
}

static Batch *read_batch(Log *log, int64_t position, Error *err) {
  Sql *sql = reader_of(log);
  sqlite3_stmt *row = sql_query(sql,
                                "SELECT position, watermark, live_since, arrival, latest, "
                                "text_size, " BATCH_IS_INTACT
                                " AND text_sum = checksum(text), stamps, text " BATCH_HOLDING,
                                "ii", log->id, position);
  Batch *batch = batch_new();
  bool whole = sql_next(sql, row) && decode(row, batch) && position < batch_end(batch);
  sqlite3_reset(row);
  if (sql_check(sql, err) && (whole || log_blame(log, position, err))) return batch;
  batch_release(batch);
  return NULL;
}

Batch *database_read(Log *log, int64_t position, Error *err) {
  Database *database = database_of(log->store);
  Batch *batch = database->last_read;
  if (!batch || database->last_log != log->id || position < batch->position ||
      position >= batch_end(batch)) {
    batch_release(batch);
    batch = database->last_read = read_batch(log, position, err);
    database->last_log = log->id;
  }
  return batch ? batch_retain(batch) : NULL;
}

// Reads the key of the batch that holds a position, and its watermark.
static bool read_key(Log *log, SearchKey key, int64_t position, Time *value, Time *mark,
                     Error *err) {
  Sql *sql = reader_of(log);
  sqlite3_stmt *row =
      sql_query(sql,
                "SELECT " BATCH_IS_INTACT
                " AND position + count > ?, latest, arrival, watermark " BATCH_HOLDING,
                "iii", position, log->id, position);
  bool whole = sql_next(sql, row) && sqlite3_column_int(row, 0);
  if (whole) *value = sqlite3_column_int64(row, key == BY_LATEST ? 1 : 2);
  if (whole) *mark = sqlite3_column_int64(row, 3);
  sqlite3_reset(row);
  return sql_check(sql, err) && (whole || log_blame(log, position, err));
}

bool database_search(Log *log, SearchKey key, Time value, int64_t *position, Time *mark,
                     Error *err) {
  for (int64_t low = log->durable.first, high = log->durable.next; low < high;) {
    int64_t middle = low + (high - low) / 2;
    Time found = 0;
    Time its_mark = 0;
    if (!read_key(log, key, middle, &found, &its_mark, err)) return false;
    if (found < value) {
      low = middle + 1;
    } else {
      *position = high = middle;
      *mark = its_mark;
    }
  }
  return true;
}

bool database_recall(Log *log, Repeats *repeats, Error *err) {
  Sql *sql = reader_of(log);
  int64_t oldest = log->durable.next - (int64_t)repeats->horizon;
  int64_t start =
      sql_integer(sql, sql_query(sql, "SELECT position " BATCH_HOLDING, "ii", log->id, oldest), 0);
  sqlite3_stmt *rows = sql_query(sql,
                                 "SELECT position, stamps, " BATCH_IS_INTACT
                                 " FROM batches WHERE log = ? AND position >= ? ORDER BY position",
                                 "ii", log->id, start);
  while (sql_next(sql, rows)) {
    int64_t position = sqlite3_column_int64(rows, 0);
    // To refuse new elements for the sake of an old batch would lose more.
    if (sqlite3_column_int(rows, 2))
      stamps_recall(sql_blob(rows, 1), oldest - position, repeats);
    else if (!log_blame(log, position, err))
      log_line("%s, so repeats of what is there are not known", err->message);
  }
  return sql_check(sql, err);
}

bool database_find_reply(Log *log, const char *key, char **reply, Error *err) {
  Sql *sql = reader_of(log);
  sqlite3_stmt *row = sql_query(sql,
                                "SELECT reply, sum = checksum(log, key, arrival, reply) FROM "
                                "requests WHERE log = ? AND key = ?",
                                "it", log->id, key);
  bool found = sql_next(sql, row);
  *reply = found && sqlite3_column_int(row, 1) ? sql_text(row, 0) : NULL;
  sqlite3_reset(row);
  return sql_check(sql, err) &&
         (!found || *reply ||
          fail(err, ERROR_SYSTEM, "the store is damaged, where it remembers this request"));
}
