#include "store/sqlite/database.h"

#include "base/hash.h"

#define BATCH_HOLDING "FROM batches WHERE log = ? AND position <= ? ORDER BY position DESC LIMIT 1"

uint64_t batch_checksum(Str stamps, Str compressed) {
  return hash_bytes(compressed, hash_bytes(stamps, 0));
}

static bool decode(sqlite3_stmt *row, Batch *batch) {
  batch->position = sqlite3_column_int64(row, 0);
  batch->mark = (Watermark){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
  batch->arrival = sqlite3_column_int64(row, 3);
  batch->latest = sqlite3_column_int64(row, 4);
  int64_t size = sqlite3_column_int64(row, 5);
  Str stamps = sql_blob(row, 7);
  Str text = sql_blob(row, 8);
  return batch_checksum(stamps, text) == (uint64_t)sqlite3_column_int64(row, 6) &&
         size <= (int64_t)(2 * ELEMENT_MAX_SIZE) && batch_decode(batch, stamps, text, size);
}

Batch *database_read(Log *log, int64_t position, Error *err) {
  Sql *sql = reader_of(log);
  sqlite3_stmt *row = sql_query(sql,
                                "SELECT position, watermark, live_since, arrival, latest, "
                                "text_size, checksum, stamps, text " BATCH_HOLDING,
                                "ii", log->id, position);
  Batch *batch = batch_new();
  bool whole = sql_next(sql, row) && decode(row, batch) && position < batch_end(batch);
  sqlite3_reset(row);
  if (sql_check(sql, err) && (whole || log_blame(log, position, err))) return batch;
  batch_release(batch);
  return NULL;
}

bool database_search(Log *log, SearchKey key, Time value, int64_t *position, Time *mark,
                     Error *err) {
  const char *query =
      key == BY_LATEST ? "SELECT latest " BATCH_HOLDING : "SELECT arrival " BATCH_HOLDING;
  Sql *sql = reader_of(log);
  int64_t low = log->durable.first;
  for (int64_t high = log->durable.next; low < high;) {
    int64_t middle = low + (high - low) / 2;
    if (sql_integer(sql, sql_query(sql, query, "ii", log->id, middle), value) < value)
      low = middle + 1;
    else
      high = middle;
  }
  if (low < log->durable.next) {
    *position = low;
    *mark = sql_integer(sql, sql_query(sql, "SELECT watermark " BATCH_HOLDING, "ii", log->id, low),
                        *mark);
  }
  return sql_check(sql, err);
}

bool database_recall(Log *log, Repeats *repeats, Error *err) {
  Sql *sql = reader_of(log);
  int64_t oldest = log->durable.next - (int64_t)repeats->horizon;
  int64_t start =
      sql_integer(sql, sql_query(sql, "SELECT position " BATCH_HOLDING, "ii", log->id, oldest), 0);
  sqlite3_stmt *rows = sql_query(
      sql, "SELECT position, stamps FROM batches WHERE log = ? AND position >= ? ORDER BY position",
      "ii", log->id, start);
  while (sql_next(sql, rows)) {
    int64_t position = sqlite3_column_int64(rows, 0);
    Str stamps = sql_blob(rows, 1);
    stamps_recall(stamps, oldest - position, repeats);
  }
  return sql_check(sql, err);
}

bool database_find_reply(Log *log, const char *key, char **reply, Error *err) {
  Sql *sql = reader_of(log);
  sqlite3_stmt *row =
      sql_query(sql, "SELECT reply FROM requests WHERE log = ? AND key = ?", "it", log->id, key);
  *reply = sql_next(sql, row) ? sql_text(row, 0) : NULL;
  sqlite3_reset(row);
  return sql_check(sql, err);
}
