// Reading and searching a log.
#include "store/backend.h"

#include <inttypes.h>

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

bool log_check_retained(const Log *log, int64_t position, Error *err) {
  return position >= log->durable.first ||
         fail(err, ERROR_GONE, "retention has removed positions %" PRId64 " to %" PRId64 " of '%s'",
              position, log->durable.first - 1, log->name);
}

bool log_blame(const Log *log, int64_t position, Error *err) {
  return fail(err, ERROR_SYSTEM, "the store is damaged at position %" PRId64 " of '%s'", position,
              log->name);
}

Batch *log_read(Log *log, int64_t position, Error *err) {
  if (!log_check_retained(log, position, err)) return NULL;
  Batch *batch = find_in_tail(log, position);
  return batch ? batch_retain(batch) : log->store->backend->read(log, position, err);
}

bool log_find_time(Log *log, Time time, int64_t *position, Error *err) {
  Time mark = TIME_MIN;
  *position = log->durable.next;
  if (!log->store->backend->search(log, BY_LATEST, time, position, &mark, err)) return false;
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
  int64_t position = 0;
  *mark = log->durable.mark.time;
  if (!log->store->backend->search(log, BY_ARRIVAL, moment, &position, mark, err)) return false;
  for (size_t i = 0; i < MIN(log->mark_count, COUNT_OF(log->recent_marks)); i++)
    if (log->recent_marks[i].at >= moment) *mark = MIN(*mark, log->recent_marks[i].mark);
  return true;
}

bool log_recall(Log *log, Repeats *repeats, Error *err) {
  return log->store->backend->recall(log, repeats, err);
}

bool log_find_reply(Log *log, const char *key, char **reply, Error *err) {
  const Writes *pending[] = {&log->store->committing, &log->store->queued};
  for (size_t i = 0; i < COUNT_OF(pending); i++) {
    VEC_EACH(write, pending[i]) {
      if (write->log != log || !write->append.key || strcmp(write->append.key, key) != 0) continue;
      *reply = mem_strdup(write->append.reply);
      return true;
    }
  }
  return log->store->backend->find_reply(log, key, reply, err);
}
