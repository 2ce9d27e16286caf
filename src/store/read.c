// Reading and searching a log.
#include "store/internal.h"

#include <inttypes.h>
#include <lz4.h>

#define BATCH_HOLDING "FROM batches WHERE log = ? AND position <= ? ORDER BY position DESC LIMIT 1"

static Batch *find_in_tail(const Log *log, int64_t position) {
  size_t low = 0;
  for (size_t high = log->tail.len; low < high;) {
    size_t middle = (low + high) / 2;
    if (batch_end(log->tail.items[middle]) <= position)
      low = middle + 1;
    else
      high = middle;
  }
  return low < log->tail.len && log->tail.items[low]->position <= position ? log->tail.items[low]
                                                                           : NULL;
}

static bool decode(sqlite3_stmt *row, Batch *batch) {
  batch->position = sqlite3_column_int64(row, 0);
  batch->mark = (Watermark){sqlite3_column_int64(row, 1), sqlite3_column_int64(row, 2)};
  batch->arrival = sqlite3_column_int64(row, 3);
  batch->latest = sqlite3_column_int64(row, 4);
  int64_t size = sqlite3_column_int64(row, 5);
  Str stamps = sql_blob(row, 7);
  Str text = sql_blob(row, 8);
  if (batch_checksum(stamps, text) != (uint64_t)sqlite3_column_int64(row, 6) || size < 0 ||
      size > (int64_t)(2 * ELEMENT_MAX_SIZE))
    return false;
  batch->stamps.items = mem_copy(stamps.ptr, stamps.len);
  batch->stamps.len = batch->stamps.cap = stamps.len / sizeof(Stamp);
  char *room = buf_reserve(&batch->text, (size_t)size);
  batch->text.len = (size_t)size;
  return LZ4_decompress_safe(text.ptr, room, (int)text.len, (int)size) == size;
}

Batch *log_read(Log *log, int64_t position, Error *err) {
  if (position < log->durable.first) {
    error_set(err, ERROR_GONE, "retention has removed positions %" PRId64 " to %" PRId64 " of '%s'",
              position, log->durable.first - 1, log->name);
    return NULL;
  }
  Batch *batch = find_in_tail(log, position);
  if (batch) return batch_retain(batch);
  Sql *sql = &log->store->reader;
  sqlite3_stmt *row = sql_query(sql,
                                "SELECT position, watermark, live_since, arrival, latest, "
                                "text_size, checksum, stamps, text " BATCH_HOLDING,
                                "ii", log->id, position);
  batch = batch_new();
  bool whole = sql_next(sql, row) && decode(row, batch) && position < batch_end(batch);
  sqlite3_reset(row);
  if (sql_check(sql, err) &&
      (whole || fail(err, ERROR_SYSTEM, "the store is damaged at position %" PRId64 " of '%s'",
                     position, log->name)))
    return batch;
  batch_release(batch);
  return NULL;
}

// The first position whose batch has a rising column, which `query` selects, at or above `value`.
static int64_t search(Log *log, const char *query, int64_t value) {
  Sql *sql = &log->store->reader;
  int64_t low = log->durable.first;
  for (int64_t high = log->durable.next; low < high;) {
    int64_t middle = low + (high - low) / 2;
    if (sql_integer(sql, sql_query(sql, query, "ii", log->id, middle), value) < value)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool log_find_time(Log *log, Time time, int64_t *position, Error *err) {
  *position = search(log, "SELECT latest " BATCH_HOLDING, time);
  if (!sql_check(&log->store->reader, err)) return false;
  if (*position == log->durable.next) return true;
  Batch *batch = log_read(log, *position, err);
  if (!batch) return false;
  while (*position < batch_end(batch) &&
         batch->stamps.items[*position - batch->position].time < time)
    ++*position;
  batch_release(batch);
  return true;
}

bool log_find_mark(Log *log, Time moment, Time *mark, Error *err) {
  Sql *sql = &log->store->reader;
  int64_t position = search(log, "SELECT arrival " BATCH_HOLDING, moment);
  *mark = log->durable.mark.time;
  if (position < log->durable.next)
    *mark = sql_integer(
        sql, sql_query(sql, "SELECT watermark " BATCH_HOLDING, "ii", log->id, position), *mark);
  for (size_t i = 0; i < MIN(log->mark_count, COUNT_OF(log->recent_marks)); i++)
    if (log->recent_marks[i].at >= moment) *mark = MIN(*mark, log->recent_marks[i].mark);
  return sql_check(sql, err);
}

bool log_recall(Log *log, Repeats *repeats, Error *err) {
  Sql *sql = &log->store->reader;
  int64_t oldest = log->durable.next - (int64_t)repeats->horizon;
  int64_t start =
      sql_integer(sql, sql_query(sql, "SELECT position " BATCH_HOLDING, "ii", log->id, oldest), 0);
  sqlite3_stmt *rows = sql_query(
      sql, "SELECT position, stamps FROM batches WHERE log = ? AND position >= ? ORDER BY position",
      "ii", log->id, start);
  while (sql_next(sql, rows)) {
    int64_t position = sqlite3_column_int64(rows, 0);
    Str stamps = sql_blob(rows, 1);
    for (size_t at = 0; at + sizeof(Stamp) <= stamps.len; at += sizeof(Stamp)) {
      Stamp stamp;
      memcpy(&stamp, stamps.ptr + at, sizeof stamp);
      if (position++ >= oldest) repeats_add(repeats, stamp);
    }
  }
  return sql_check(sql, err);
}

char *log_find_reply(Log *log, const char *key) {
  const Writes *pending[] = {&log->store->committing, &log->store->queued};
  for (size_t i = 0; i < COUNT_OF(pending); i++)
    VEC_EACH(write, pending[i])
      if (write->log == log && write->append.key && !strcmp(write->append.key, key))
        return mem_strdup(write->append.reply);
  Sql *sql = &log->store->reader;
  sqlite3_stmt *row =
      sql_query(sql, "SELECT reply FROM requests WHERE log = ? AND key = ?", "it", log->id, key);
  char *reply = sql_next(sql, row) ? sql_text(row, 0) : NULL;
  sqlite3_reset(row);
  sql->failed = false; // the append that follows will meet the same fault, and report it
  return reply;
}
