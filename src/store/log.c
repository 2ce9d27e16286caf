// Appending to a log, and removing what retention has passed.
#include "store/backend.h"

#define TAIL_SIZE (12 * MIB)

void log_release(Log *log) {
  if (--log->references) return;
  if (log->store->backend->forget) log->store->backend->forget(log);
  buf_free(&log->notes);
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

static void drop_from_tail(Log *log, Time arrived_before, size_t down_to) {
  size_t count = 0;
  for (; count < log->tail.len; count++) {
    Batch *batch = log->tail.items[count];
    if (batch->arrival >= arrived_before && log->tail_bytes <= down_to) break;
    log->tail_bytes -= batch_weight(batch);
    batch_release(batch);
  }
  vec_remove(&log->tail, 0, count);
}

void log_keep_in_tail(Log *log, Batch *batch) {
  if (log->tail_bytes > TAIL_SIZE) drop_from_tail(log, TIME_MIN, TAIL_SIZE * 3 / 4);
  vec_push(&log->tail, batch_retain(batch));
  log->tail_bytes += batch_weight(batch);
}

void log_shorten_tail(Log *log, Time time) { drop_from_tail(log, time, SIZE_MAX); }

static Watermark no_earlier(Watermark mark, Watermark floor) {
  return (Watermark){MAX(mark.time, floor.time), mark.live_since};
}

void log_note_mark(Log *log, Time at, Time mark) {
  size_t place = log->mark_count++ % COUNT_OF(log->recent_marks);
  log->recent_marks[place].at = at;
  log->recent_marks[place].mark = mark;
}

void log_append(Log *log, Append *append) {
  LogState *head = &log->head;
  if (append->after.time > head->mark.time) log_note_mark(log, append->arrival, head->mark.time);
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
  if (append->habits.disorder || append->habits.delay) head->habits = append->habits;
  if (append->progress) mem_replace(&head->progress, append->progress);

  Write write = {log, .append = *append};
  write.append.key = mem_strdup(append->key);
  write.append.reply = mem_strdup(append->reply);
  write.append.note.ptr = append->addressee ? mem_copy(append->note.ptr, append->note.len) : NULL;
  append->batches = (Batches){0};
  commits_queue(log->store, write);
}

void log_retain(Log *log, Retention retention) {
  if (log->held && !log->trimming) log->store->backend->retain(log, retention);
}

void log_trim(Log *log, Write write) {
  log->head.first = log->durable.first = write.trim.to;
  log->trimming = true;
  commits_queue(log->store, write);
}
