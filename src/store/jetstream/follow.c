// Keeping up with a log that another node writes, and taking it over.
#include "store/jetstream/journal.h"

#define WARINESS (2 * SECOND)

void journal_announce(const Log *log, int64_t sequence, Str record) {
  Buf message = {0};
  pack_int(&message, journal_of(log)->ledger.version);
  pack_int(&message, sequence);
  buf_add(&message, record);
  char *subject = mem_printf(NEWS "%s", log->incarnation);
  bus_send(shared_of(log->store)->bus, subject, buf_str(&message));
  free(subject);
  buf_free(&message);
}

void journal_advance(Log *log, Record *record, bool is_kept, Str cursors, Str notes) {
  Journal *journal = journal_of(log);
  journal->ledger = record->ledger;

  journal->cursors.len = 0;
  buf_add(&journal->cursors, cursors);
  log->holder = record->ledger.holder;
  log->term = record->ledger.term;
  log->bytes = record->ledger.written - record->ledger.trimmed;
  for (Unpacker in = {notes}; unpack_has_more(&in);) {
    bool is_own = unpack_int(&in) == shared_of(log->store)->worker;
    Str note = unpack_str(&in);
    if (is_own) pack_str(&log->notes, note);
  }
  if (!is_kept) {
    record_free(record);
    return;
  }
  journal->last = record->sequence;
  trail_add(&journal->trail, record);
}

void journal_place_cursors(Log *log) {
  for (Unpacker in = {buf_str(&journal_of(log)->cursors)}; unpack_has_more(&in);) {
    Str name = unpack_str(&in);
    int64_t position = unpack_count(&in);
    VEC_EACH(cursor, &log->cursors)
      if (str_is(name, cursor->name)) cursor->position = MAX(cursor->position, position);
  }
}

// Takes over the record, which may be NULL for an error.
static bool adopt(Jet jet, Log *log, Record *record, bool is_kept, Error *err) {
  if (!record || !parcel_fetch(jet, &record->news, err)) {
    record_free(record);
    return false;
  }
  const Ledger *ledger = &record->ledger;
  Unpacker in = {arena_str(jet.arena, record->news.data)};
  Str progress = unpack_str(&in);
  Str cursors = unpack_str(&in);
  if (ledger->mark.time > log->durable.mark.time)
    log_note_mark(log, ledger->at, log->durable.mark.time);
  bool has_progress = progress.len && ledger->run == journal_of(log)->run;
  free(log->durable.progress);
  log->durable =
      (LogState){ledger->first,  ledger->next,    ledger->mark,
                 ledger->latest, ledger->arrival, has_progress ? str_dup(progress) : NULL,
                 ledger->habits};
  log_state_copy(&log->head, &log->durable);
  journal_advance(log, record, is_kept, cursors, in.rest);
  journal_place_cursors(log);
  return true;
}

static bool walk_to(Jet jet, Log *log, int64_t end, Error *err) {
  Journal *journal = journal_of(log);
  for (JetMessage next; journal->last < end;)
    if (!jet_get_next(jet, RECORDS, record_subject(jet.arena, log->incarnation), journal->last + 1,
                      &next, err) ||
        !adopt(jet, log, record_read(next.data, next.sequence, err), true, err))
      return false;
  return true;
}

// A log's last messages in the bucket of heads and in the stream of records.
typedef struct {
  JetMessage head, record;
} Ends;

// With `is_thorough` it adopts the latest again, for a progress that it may have passed over.
static bool catch_up(Jet jet, Log *log, bool is_thorough, Ends *ends, Error *err) {
  Journal *journal = journal_of(log);
  JetMessage *head = &ends->head;
  JetMessage *last = &ends->record;
  if (!jet_get_last(jet, HEADS, head_subject(jet.arena, log->incarnation), head, err) ||
      !jet_get_last(jet, RECORDS, record_subject(jet.arena, log->incarnation), last, err))
    return false;
  if (log->awaits_notes && !walk_to(jet, log, last->sequence, err)) return false;
  Record *latest = head->data.len ? record_read(head->data, 0, err) : NULL;
  if (head->data.len && !latest) return false;
  bool is_kept = !latest || latest->ledger.previous != last->sequence;
  if (is_kept) {
    record_free(latest);
    latest = last->sequence ? record_read(last->data, last->sequence, err) : NULL;
    if (last->sequence && !latest) return false;
  }
  if (latest && latest->ledger.version + is_thorough > journal->ledger.version) {
    bool is_known = latest->ledger.version == journal->ledger.version;
    size_t notes = log->notes.len;
    if (!adopt(jet, log, latest, is_kept, err)) return false;
    if (is_known) log->notes.len = notes;
    journal->last = last->sequence;
  } else {
    record_free(latest);
  }

  journal->is_behind = false;
  return true;
}

bool journal_catch_up(Jet jet, Log *log, Error *err) {
  Ends ends;
  return catch_up(jet, log, false, &ends, err);
}

bool shared_is_wary(const Shared *shared) { return clock_steady() < shared->wary_until; }
void shared_be_wary(Shared *shared) { shared->wary_until = clock_steady() + WARINESS; }

bool log_is_settled(const Log *log) { return !journal_of(log)->unsettled; }

void log_catch_up(Log *log) {
  Shared *shared = shared_of(log->store);
  int64_t version = journal_of(log)->ledger.version;
  if (log->held || journal_of(log)->unsettled || shared_is_wary(shared)) return;
  Error err;
  if (!journal_catch_up(shared_jet(log->store, SHORT_PATIENCE), log, &err)) shared_be_wary(shared);
  if (journal_of(log)->ledger.version != version) log_notify(log);
}

// A holder also says its version each second, with no record.
static void hear_of(Log *log, Str data) {
  Journal *journal = journal_of(log);
  Unpacker in = {data};
  int64_t version = unpack_int(&in);
  int64_t sequence = unpack_count(&in);

  if (version <= journal->ledger.version) return;
  log->held = false;
  Error err;
  Record *record = in.rest.len && !journal->unsettled ? record_read(in.rest, sequence, &err) : NULL;
  if (record && record->ledger.previous != journal->last) {
    record_free(record);
    record = NULL;
  }
  if (adopt(shared_jet(log->store, SHORT_PATIENCE), log, record, sequence > 0, &err)) {
    log_notify(log);
    return;
  }
  journal->is_behind = true;
  log_catch_up(log);
}

void shared_hear(void *self, Str subject, Str data) {
  Shared *shared = self;
  bool changed = str_is(subject, NEWS_OF_CATALOG);
  shared->is_behind |= changed;
  VEC_EACH(entry, &shared->store.logs) {
    Log *log = *entry;
    if (!str_is(str_from(subject, strlen(NEWS)), log->incarnation)) continue;
    int64_t holder = log->holder;
    hear_of(log, data);
    changed = log->holder != holder;
    break;
  }
  if (changed) shared->events.changed(shared->events.self);
}

// The last holder may have stopped between a record and its keys.
static bool secure_keys(Jet jet, Log *log, const JetMessage *last, Error *err) {
  if (last->sequence < MAX(journal_of(log)->ledger.floor, 1)) return true;
  Record *record = record_read(last->data, last->sequence, err);
  bool ok = record && record_open(jet, record, err) &&
            keys_store(jet, log->incarnation, record->keys, err);
  record_free(record);
  return ok;
}

// Writing the head again as it is bars the last holder from it; the record then bars it from the
// rest.
static bool take(Jet jet, Log *log, const JetMessage *head, Error *err) {
  Journal *journal = journal_of(log);
  JetItem again = {HEADS, head_subject(jet.arena, log->incarnation), head->data, true,
                   head->sequence};
  if (!jet_put(jet, &again, 1, err) || again.sequence < 0) return false;
  Draft draft = draft_after(log);
  draft.is_kept = true;
  draft.after = journal->last;
  draft.progress = log->durable.progress;
  draft.ledger.run = journal->run;
  draft.ledger.holder = shared_of(log->store)->worker;
  draft.ledger.term = draft.ledger.version;
  Draft *drafts[] = {&draft};
  log->held = drafts_store(jet, &(Drafts){drafts, 1}, err) && draft.sequence > 0;
  if (log->held) draft_publish(log, &draft);
  draft_free(&draft);
  journal->head = again.sequence;
  return log->held;
}

bool log_claim(Log *log, Error *err) {
  Journal *journal = journal_of(log);
  *err = (Error){0};
  if (journal->unsettled) return false;
  int64_t holder = log->holder;
  Jet jet = shared_jet(log->store, LOOP_PATIENCE);
  Ends ends;
  Error trouble = {0};
  bool ok = catch_up(jet, log, true, &ends, &trouble);
  // A progress from a definition that this node has yet to learn of must not be forgotten.
  shared_of(log->store)->is_behind |= journal->ledger.run > journal->run;
  ok = ok && log->holder == holder && journal->ledger.run <= journal->run &&
       secure_keys(jet, log, &ends.record, &trouble) && take(jet, log, &ends.head, &trouble);
  if (!ok) *err = trouble;
  journal->is_behind = !ok;
  if (ok) upkeep_reset(journal);
  log_notify(log);
  return ok;
}
