// Appending to a log, and removing what retention has passed.
#include "store/internal.h"

#include "base/hash.h"
#include "base/log.h"

#define TAIL_SIZE (12 * MIB)

void log_release(Log *log) {
  if (--log->references) return;
  free(log->name);
  free(log->definition);
  free(log->incarnation);
  free(log->head.progress);
  free(log->durable.progress);
  batches_free(&log->tail);
  VEC_EACH(cursor, &log->cursors) cursor_free(cursor);
  vec_free(&log->cursors);
  free(log);
}

void log_state_copy(LogState *to, const LogState *from) {
  free(to->progress);
  *to = *from;
  to->progress = mem_strdup(from->progress);
}

void log_notify(Log *log) {
  LIST_EACH(link, &log->watchers) {
    LogWatcher *watcher = CONTAINER_OF(link, LogWatcher, link);
    watcher->changed(watcher);
  }
}

uint64_t batch_checksum(Str stamps, Str compressed) {
  return hash_bytes(compressed, hash_bytes(stamps, 0));
}

static void drop_from_tail(Log *log, Time arrived_before, size_t down_to) {
  size_t count = 0;
  for (; count < log->tail.len; count++) {
    Batch *batch = log->tail.items[count];
    if (batch->arrival >= arrived_before && log->tail_bytes <= down_to) break;
    log->tail_bytes -= batch->text.len + KIB;
    batch_release(batch);
  }
  vec_remove(&log->tail, 0, count);
}

void log_keep_in_tail(Log *log, Batch *batch) {
  if (log->tail_bytes > TAIL_SIZE) drop_from_tail(log, TIME_MIN, TAIL_SIZE * 3 / 4);
  vec_push(&log->tail, batch_retain(batch));
  log->tail_bytes += batch->text.len + KIB;
}

void log_shorten_tail(Log *log, Time time) { drop_from_tail(log, time, SIZE_MAX); }

static Watermark no_earlier(Watermark mark, Watermark floor) {
  return (Watermark){MAX(mark.time, floor.time), mark.live_since};
}

void log_append(Log *log, Append *append) {
  LogState *head = &log->head;
  if (append->after.time > head->mark.time) {
    size_t at = log->mark_count++ % COUNT_OF(log->recent_marks);
    log->recent_marks[at].at = append->arrival;
    log->recent_marks[at].mark = head->mark.time;
  }
  head->mark = no_earlier(append->before, head->mark);
  VEC_EACH(entry, &append->batches) {
    Batch *batch = *entry;
    VEC_EACH(stamp, &batch->stamps) head->latest = MAX(head->latest, stamp->time);
    batch->position = head->next;
    batch->mark = head->mark;
    batch->arrival = head->arrival = MAX(head->arrival, append->arrival);
    batch->latest = head->latest;
    head->next = batch_end(batch);
    log->unwritten += batch->text.len;
  }
  head->mark = no_earlier(append->after, head->mark);
  if (append->progress) mem_replace(&head->progress, append->progress);

  Write write = {log, .append = *append};
  write.append.key = mem_strdup(append->key);
  write.append.reply = mem_strdup(append->reply);
  append->batches = (Batches){0};
  commits_queue(log->store, write);
}

void log_retain(Log *log, Retention retention) {
  if (log->trimming || log->durable.first == log->durable.next) return;
  Sql *sql = &log->store->reader;
  Write write = {log, .trim = {log->durable.first, log->durable.first, 0}};
  sqlite3_stmt *rows = sql_query(sql,
                                 "SELECT position + count, arrival, bytes FROM batches WHERE log = "
                                 "? AND position >= ? AND position < ? "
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
  log->head.first = log->durable.first = write.trim.to;
  log->trimming = true;
  commits_queue(log->store, write);
}
