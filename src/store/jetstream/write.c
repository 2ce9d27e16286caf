// Committing a group of writes: first the text of all its batches, then a record for each log.
#include "store/jetstream/journal.h"

// Long enough for NATS to elect a leader.
#define COMMIT_PATIENCE (15 * SECOND)

Draft draft_after(const Log *log) {
  const Journal *journal = journal_of(log);
  Draft draft = {log->incarnation, .ledger = journal->ledger,
                 .cursors = buf_str(&journal->cursors)};
  draft.ledger.version++;
  draft.ledger.previous = journal->last;
  draft.ledger.start = draft.ledger.next;
  draft.ledger.size = 0;
  draft.ledger.at = TIME_MIN;
  return draft;
}

static void take_state(Draft *draft, const LogState *state) {
  Ledger *ledger = &draft->ledger;
  ledger->first = MAX(ledger->first, state->first);
  ledger->next = state->next;
  ledger->mark = state->mark;
  ledger->latest = state->latest;
  ledger->arrival = state->arrival;
  ledger->habits = state->habits;
  draft->progress = state->progress;
}

static void take_extra(Draft *draft, const Extra *extra) {
  Ledger *ledger = &draft->ledger;
  if (extra->cursors.len) draft->cursors = buf_str(&extra->cursors);
  if (extra->yields) ledger->holder = 0;
  draft->is_kept |= extra->yields;
  ledger->run = extra->run;
  ledger->floor = MAX(ledger->floor, extra->floor);
  ledger->trimmed = MAX(ledger->trimmed, extra->trimmed);
  ledger->remembered = MAX(ledger->remembered, extra->remembered);
}

// `cargo` moves past those of the write's batches that had none.
static void add_write(Draft *draft, const Write *write, Cargo *const **cargo, Arena *arena) {
  const Append *append = &write->append;
  take_state(draft, &write->state);
  take_extra(draft, write->detail);
  draft->ledger.at = MAX(draft->ledger.at, append->arrival);
  Buf packed = {0};
  VEC_EACH(batch, &append->batches) {
    packed.len = 0;
    Cargo staged = {0};
    const Cargo *own = (*batch)->cargo.len ? &staged : *(*cargo)++;
    Error err;
    if (own == &staged && !cargo_read(buf_str(&(*batch)->cargo), arena, &staged, &err))
      abort(); // log_unstage has read it
    cargo_write(&packed, own);
    entry_write(&draft->entries, *batch, buf_str(&packed));
    draft->ledger.size += own->size;
    draft->ledger.lanes = MAX(draft->ledger.lanes, (int64_t)MIN(own->slices.len, LANES));
  }
  buf_free(&packed);
  if (append->key) {
    pack_str(&draft->keys, str_of(append->key));
    pack_str(&draft->keys, str_of(append->reply));
  }
  if (append->addressee) {
    pack_int(&draft->notes, append->addressee);
    pack_str(&draft->notes, append->note);
  }
  // The last record is never purged, so one that has been trimmed must get a successor.
  draft->is_kept |= append->batches.len || append->key || append->addressee ||
                    (write->trim.to > write->trim.from && write->trim.to == write->state.next);
}

static Drafts make_drafts(Writes *group, Cargo *const *cargo, Arena *arena) {
  Drafts drafts = {0};
  VEC_EACH(write, group) {
    Draft *draft = &journal_of(write->log)->draft;
    if (write->failed) continue;
    if (write->stages) {
      VEC_EACH(batch, &write->append.batches) cargo_write(&(*batch)->cargo, *cargo++);
      continue;
    }
    if (!draft->owner) {
      *draft = draft_after(write->log);
      // The first write's, since the parcels of each were only checked against its own.
      memcpy(draft->ledger.low, ((Extra *)write->detail)->low, sizeof draft->ledger.low);
      arena_push(arena, &drafts, draft);
    }
    add_write(draft, write, &cargo, arena);
    draft->after = draft->is_kept ? journal_of(write->log)->last : journal_of(write->log)->head;
  }
  return drafts;
}

void shared_commit(Store *store, Writes *group) {
  Arena arena = {0};
  Jet jet = {shared_of(store)->bus, COMMIT_PATIENCE, &arena};
  Parcels parcels = {0};
  VEC(Cargo *) cargoes = {0};
  VEC_EACH(write, group)
    VEC_EACH(batch, &write->append.batches)
      if (!write->failed && !(*batch)->cargo.len)
        arena_push(&arena, &cargoes, cargo_make(jet, write->log->incarnation, *batch, &parcels));
  Error err;
  bool is_sent = parcels_send(jet, &parcels, &err);
  Drafts drafts = is_sent ? make_drafts(group, cargoes.items, &arena) : (Drafts){0};
  if (is_sent && drafts_store(jet, &drafts, &err))
    error_set(&err, ERROR_SYSTEM, "another worker has taken over the stream");
  VEC_EACH(write, group) {
    write->failed |= write->stages ? !is_sent : journal_of(write->log)->draft.sequence <= 0;
    if (write->failed) store->failure = err;
  }
  arena_free(&arena);
}

void shared_on_queued(UNUSED Store *store, Write *write) {
  if (write->stages) return;
  Journal *journal = journal_of(write->log);
  Extra *extra = write->detail ? write->detail : (write->detail = NEW(Extra));
  write->failed = !write->log->held;
  journal->unsettled++;
  extra->run = journal->run;
  memcpy(extra->low, journal->low, sizeof extra->low);
  if (!write->cursor.name) return;
  VEC_EACH(cursor, &write->log->cursors) {
    pack_str(&extra->cursors, str_of(cursor->name));
    pack_int(&extra->cursors, cursor->position);
  }
}

void draft_publish(Log *log, const Draft *draft) {
  Journal *journal = journal_of(log);
  if (!draft->is_kept) journal->head = draft->sequence;
  journal->unremembered += draft->entries.len > 0;
  if (draft->has_spilled) journal->rounds_to_purge = ROUNDS_TO_PURGE;
  Error err;
  Record *record = record_read(buf_str(&draft->packed), draft->sequence, &err);
  if (!record) abort(); // it has just been written
  Buf cursors = {0};
  buf_add(&cursors, draft->cursors);
  journal_advance(log, record, draft->is_kept, buf_str(&cursors), buf_str(&draft->notes));
  buf_free(&cursors);
  journal_announce(log, draft->is_kept ? draft->sequence : 0, buf_str(&draft->packed));
}

void shared_on_settled(UNUSED Store *store, Write *write) {
  if (write->stages) return;
  Journal *journal = journal_of(write->log);
  if (journal->draft.sequence > 0) draft_publish(write->log, &journal->draft);
  draft_free(&journal->draft);
  journal->unsettled--;
  // Its record may have been stored all the same, so where the log stands must be found out.
  if (write->failed) write->log->held = false;
  journal->is_behind |= write->failed;
  buf_free(&((Extra *)write->detail)->cursors);
  free(write->detail);
}

void log_yield(Log *log) {
  Extra *extra = NEW(Extra);
  extra->yields = true;
  commits_queue(log->store, (Write){log, .detail = extra});
  log->held = false;
}

void log_stage(Log *log, Append *append) {
  commits_queue(
      log->store,
      (Write){log, {append->batches, .done = append->done, .self = append->self}, .stages = true});
  append->batches = (Batches){0};
}

static bool is_fresh(const Journal *journal, const Parcel *parcel, Error *err) {
  VEC_EACH(piece, &parcel->pieces)
    if (piece->sequence <= journal->low[parcel->lane])
      return fail(err, ERROR_GONE, "the request took too long to reach the stream's worker");
  return true;
}

Batch *log_unstage(Log *log, Str packed, Str stamps, Error *err) {
  Jet jet = shared_jet(log->store, LOOP_PATIENCE);
  Cargo cargo = {0};
  bool ok =
      cargo_read(packed, jet.arena, &cargo, err) && is_fresh(journal_of(log), &cargo.index, err);
  VEC_EACH(slice, &cargo.slices) ok = ok && is_fresh(journal_of(log), slice, err);
  Batch *batch = batch_new();
  buf_add(&batch->cargo, packed);
  if (ok && (stamps.len || parcel_fetch(jet, &cargo.index, err)) &&
      cargo_take_stamps(&cargo, stamps.len ? stamps : cargo.index.data, batch, err))
    return batch;
  batch_release(batch);
  return NULL;
}
