#include "store/jetstream/journal.h"

static int bearing_on_position(const Ledger *ledger, const void *goal) {
  int64_t position = *(const int64_t *)goal;
  return ledger->next <= position ? -1 : ledger->start > position;
}

bool journal_find(Jet jet, Trail *trail, const char *owner, const Ledger *ledger, int64_t last,
                  int64_t position, const Entry **entry, Error *err) {
  Record *record = NULL;
  if (!trail_find(jet, trail, owner, ledger->floor, last, bearing_on_position, &position, &record,
                  err) ||
      (record && !record_open(jet, record, err)))
    return false;
  if (!record || !record->entries.len || record->ledger.start > position)
    return blame_jetstream(err);
  size_t low = 0;
  for (size_t high = record->entries.len - 1; low < high;) {
    size_t middle = (low + high + 1) / 2;
    if (record->entries.items[middle].position <= position)
      low = middle;
    else
      high = middle - 1;
  }
  *entry = &record->entries.items[low];
  return true;
}

// NULL on failure. It lasts until the log is next read.
static const Entry *find_entry(Jet jet, Log *log, int64_t position, Error *err) {
  Journal *journal = journal_of(log);
  const Entry *entry = NULL;
  return journal_find(jet, &journal->trail, log->incarnation, &journal->ledger, journal->last,
                      position, &entry, err)
             ? entry
             : NULL;
}

Batch *shared_read(Log *log, int64_t position, Error *err) {
  Jet jet = shared_jet(log->store, LOOP_PATIENCE);
  const Entry *entry = find_entry(jet, log, position, err);
  Batch *batch = entry ? entry_fetch(jet, entry, true, err) : NULL;
  if (batch && (!log->tail.len || batch_end(vec_last(&log->tail)) <= batch->position))
    log_keep_in_tail(log, batch);
  return batch;
}

bool log_locate(Log *log, int64_t position, Extent *extent, Error *err) {
  if (!log_check_retained(log, position, err)) return false;
  const Entry *entry = find_entry(shared_jet(log->store, LOOP_PATIENCE), log, position, err);
  if (!entry) return false;
  *extent = (Extent){entry->position, entry->count, entry->mark};
  buf_add(&extent->entry, entry->packed);
  return true;
}

typedef struct {
  SearchKey key;
  Time value;
  int64_t first;
} Goal;

static int bearing_on_time(const Ledger *ledger, const void *self) {
  const Goal *goal = self;
  Time time = goal->key == BY_LATEST ? ledger->latest : ledger->arrival;
  return time < goal->value || ledger->next <= goal->first ? -1 : 1;
}

bool shared_search(Log *log, SearchKey key, Time value, int64_t *position, Time *mark, Error *err) {
  Journal *journal = journal_of(log);
  Goal goal = {key, value, log->durable.first};
  if (bearing_on_time(&journal->ledger, &goal) < 0) return true;
  Jet jet = shared_jet(log->store, LOOP_PATIENCE);
  Record *record = NULL;
  if (!trail_find(jet, &journal->trail, log->incarnation, journal->ledger.floor, journal->last,
                  bearing_on_time, &goal, &record, err))
    return false;
  if (!record) return blame_jetstream(err);
  if (!record_open(jet, record, err)) return false;
  VEC_EACH(entry, &record->entries) {
    if ((key == BY_LATEST ? entry->latest : entry->arrival) < value) continue;
    *position = entry->position;
    *mark = entry->mark.time;
    return true;
  }
  return blame_jetstream(err);
}

// Moves `*position` past the memos. They may overlap, where a holder stopped before it could say
// that it had written one.
static bool recall_memos(Log *log, int64_t *position, Repeats *repeats, Error *err) {
  for (JetMessage memo = {0};;) {
    Jet jet = shared_jet(log->store, LOOP_PATIENCE);
    if (!jet_get_next(jet, lane_stream(jet.arena, 0),
                      lane_subject(jet.arena, 0, log->incarnation, "memo"), memo.sequence + 1,
                      &memo, err))
      return false;
    if (!memo.sequence) return true;
    Unpacker in = {memo.data};
    int64_t start = unpack_int(&in);
    stamps_recall(in.rest, *position - start, repeats);
    *position = MAX(*position, start + (int64_t)(in.rest.len / sizeof(Stamp)));
  }
}

bool shared_recall(Log *log, Repeats *repeats, Error *err) {
  int64_t position = MAX(log->durable.next - (int64_t)repeats->horizon, 0);
  if (position < journal_of(log)->ledger.remembered && !recall_memos(log, &position, repeats, err))
    return false;
  for (position = MAX(position, log->durable.first); position < log->durable.next;) {
    Jet jet = shared_jet(log->store, LOOP_PATIENCE);
    const Entry *entry = find_entry(jet, log, position, err);
    Batch *batch = entry ? entry_fetch(jet, entry, false, err) : NULL;
    if (!batch) return false;
    stamps_recall(batch_stamp_bytes(batch), position - batch->position, repeats);
    position = batch_end(batch);
    batch_release(batch);
  }
  return true;
}

// Whoever asks has a way to wait that does not hold up the loop.
bool shared_find_reply(Log *log, const char *key, char **reply, Error *err) {
  if (shared_is_wary(shared_of(log->store)))
    return fail(err, ERROR_SYSTEM, "JetStream does not answer");
  Jet jet = shared_jet(log->store, SHORT_PATIENCE);
  JetMessage found;
  if (!jet_get_last(jet, REQUESTS, request_subject(jet.arena, log->incarnation, str_of(key)),
                    &found, err)) {
    shared_be_wary(shared_of(log->store));
    return false;
  }
  *reply = found.sequence ? str_dup(found.data) : NULL;
  return true;
}
