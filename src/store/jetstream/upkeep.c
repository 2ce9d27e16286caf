// What a node does each second for the logs that it holds, on the thread pool: it gathers stamps
// into memos, finds what retention has passed, and purges that a round later.
#include "store/jetstream/journal.h"

// A new holder reads stamps record by record, unless they are in memos. Those are made where it
// would otherwise have to read more than about a thousand.
#define RECORDS_PER_MEMO 256
#define MAX_UNREMEMBERED 1024

typedef struct {
  Log *log; // for the loop's thread only
  char *owner;
  Ledger ledger; // which the work brings up to date
  int64_t last;
  Retention retention;
  bool trims, remembers, purges;
  Passed passed;
  int64_t stale_memo; // the sequence number of the last memo that can go, or 0

  bool done, has_oldest;
  Ledger oldest;
  VEC(Memo) memos;
} Chore;

struct Upkeep {
  uv_work_t work;
  Shared *shared; // NULL once abandoned
  Bus *bus;
  Arena arena;
  VEC(Chore) chores;
  VEC(char *) litter;
  size_t swept;
  bool is_round, has_ends;
  int64_t lane_ends[LANES];
  int64_t catalog_end;
};

static int bearing_on_retention(const Ledger *record, const void *self) {
  const Chore *chore = self;
  const Retention *retention = &chore->retention;
  bool goes =
      record->next <= chore->ledger.first ||
      (record->arrival < retention->arrived_before && record->next <= retention->needed_from) ||
      chore->ledger.written - (record->written - record->size) > retention->max_bytes;
  return goes ? -1 : 1;
}

static bool write_memo(Jet jet, Chore *chore, int64_t start, Str stamps, Error *err) {
  Buf text = {0};
  pack_int(&text, start);
  buf_add(&text, stamps);
  JetItem item = {.subject = lane_subject(jet.arena, 0, chore->owner, "memo"), buf_str(&text)};
  bool ok = jet_put(jet, &item, 1, err);
  buf_free(&text);
  if (ok)
    vec_push(&chore->memos, (Memo){start + (int64_t)(stamps.len / sizeof(Stamp)), item.sequence});
  return ok;
}

static bool remember(Jet jet, Trail *trail, Chore *chore, Error *err) {
  Ledger *ledger = &chore->ledger;
  int64_t start =
      MAX(MAX(ledger->remembered, ledger->first), ledger->next - chore->retention.dedup);
  size_t most = (bus_capacity(jet.bus) / sizeof(Stamp) - 1) * sizeof(Stamp);
  Buf stamps = {0};
  bool ok = true;
  for (int64_t position = start; ok && position < ledger->next;) {
    arena_reset(jet.arena);
    const Entry *entry = NULL;
    ok = journal_find(jet, trail, chore->owner, ledger, chore->last, position, &entry, err);
    Batch *batch = ok ? entry_fetch(jet, entry, false, err) : NULL;
    if (!(ok = batch != NULL)) break;
    buf_add(&stamps, str_from(batch_stamp_bytes(batch),
                              (size_t)(position - batch->position) * sizeof(Stamp)));
    position = batch_end(batch);
    batch_release(batch);
    while (ok && stamps.len >= (position < ledger->next ? most : 1)) {
      size_t size = MIN(stamps.len, most);
      ok = write_memo(jet, chore, start, (Str){stamps.ptr, size}, err);
      start += (int64_t)(size / sizeof(Stamp));
      buf_drop(&stamps, size);
    }
  }
  buf_free(&stamps);
  if (ok) ledger->remembered = ledger->next;
  return ok;
}

static bool trim(Jet jet, Trail *trail, Chore *chore, Error *err) {
  Ledger *ledger = &chore->ledger;
  Record *kept = NULL;
  if (!trail_find(jet, trail, chore->owner, ledger->floor, chore->last, bearing_on_retention, chore,
                  &kept, err))
    return false;
  chore->has_oldest = kept;
  if (kept) chore->oldest = kept->ledger;
  int64_t first = kept ? kept->ledger.start : ledger->next;
  int64_t floor = kept ? kept->sequence : chore->last + 1;
  // The stamps must outlive the elements.
  if (chore->retention.dedup && first > ledger->remembered && !remember(jet, trail, chore, err))
    return false;
  ledger->first = first;
  ledger->floor = floor;
  ledger->trimmed =
      chore->has_oldest ? chore->oldest.written - chore->oldest.size : ledger->written;
  return true;
}

static bool purge_lane(Jet jet, size_t lane, const char *owner, const char *kind, int64_t before,
                       Error *err) {
  return jet_purge(jet, lane_stream(jet.arena, lane), lane_subject(jet.arena, lane, owner, kind),
                   before, err);
}

static bool purge(Jet jet, const Chore *chore, Error *err) {
  const Passed *passed = &chore->passed;
  bool ok = jet_purge(jet, RECORDS, record_subject(jet.arena, chore->owner), MAX(passed->floor, 1),
                      err) &&
            purge_lane(jet, 0, chore->owner, "head", passed->head_low + 1, err);
  for (size_t lane = 0; ok && lane < (size_t)chore->ledger.lanes; lane++)
    ok = purge_lane(jet, lane, chore->owner, "text", passed->low[lane] + 1, err);
  return ok;
}

static bool do_chore(Jet jet, Chore *chore, Error *err) {
  Trail trail = {0};
  chore->done = (!chore->remembers || remember(jet, &trail, chore, err)) &&
                (!chore->trims || trim(jet, &trail, chore, err)) &&
                (!chore->stale_memo ||
                 purge_lane(jet, 0, chore->owner, "memo", chore->stale_memo + 1, err)) &&
                (!chore->purges || purge(jet, chore, err));
  trail_free(&trail);
  arena_reset(jet.arena);
  return chore->done;
}

static bool sweep(Jet jet, const char *owner, Error *err) {
  bool ok = jet_purge(jet, RECORDS, record_subject(jet.arena, owner), 0, err) &&
            jet_purge(jet, HEADS, head_subject(jet.arena, owner), 0, err);
  for (size_t lane = 0; ok && lane < LANES; lane++) ok = purge_lane(jet, lane, owner, "*", 0, err);
  return ok;
}

static bool find_ends(Jet jet, int64_t *ends, Error *err) {
  for (size_t lane = 0; lane < LANES; lane++)
    if (!jet_find_end(jet, lane_stream(jet.arena, lane), &ends[lane], err))
      return err->code == ERROR_NOT_FOUND;
  return true;
}

// What fails is tried again in a second, so it is not reported.
static void work(uv_work_t *request) {
  Upkeep *upkeep = request->data;
  Jet jet = {upkeep->bus, LOOP_PATIENCE, &upkeep->arena};
  Error err;
  if (!jet_find_end(jet, CATALOG, &upkeep->catalog_end, &err)) return;
  upkeep->has_ends = upkeep->is_round && find_ends(jet, upkeep->lane_ends, &err);
  VEC_EACH(chore, &upkeep->chores) do_chore(jet, chore, &err);
  while (upkeep->swept < upkeep->litter.len &&
         sweep(jet, upkeep->litter.items[upkeep->swept], &err))
    upkeep->swept++;
}

static void take_chore(const Upkeep *upkeep, const Chore *chore) {
  Log *log = chore->log;
  Journal *journal = journal_of(log);
  const Ledger *wanted = &chore->ledger;
  VEC_EACH(memo, &chore->memos) vec_push(&journal->memos, *memo);
  if (chore->trims) journal->has_oldest = chore->has_oldest;
  if (chore->trims) journal->oldest = chore->oldest;
  if (wanted->floor > journal->ledger.floor) journal->rounds_to_purge = ROUNDS_TO_PURGE;
  if (upkeep->has_ends)
    for (size_t i = 0; i < LANES; i++)
      journal->low[i] = MAX(journal->low[i], upkeep->shared->lane_ends[i]);
  // A write in each round also keeps the bucket of heads from holding on to old storage.
  if (!upkeep->has_ends && wanted->floor <= journal->ledger.floor &&
      wanted->remembered <= journal->ledger.remembered)
    return;
  Extra extra = {
      .floor = wanted->floor, .trimmed = wanted->trimmed, .remembered = wanted->remembered};
  Write write = {log, .detail = mem_copy(&extra, sizeof extra)};
  if (wanted->first <= log->durable.first) {
    commits_queue(log->store, write);
    return;
  }
  write.trim.from = log->durable.first;
  write.trim.to = wanted->first;
  log_trim(log, write);
}

static void finish(uv_work_t *request, UNUSED int status) {
  Upkeep *upkeep = request->data;
  Shared *shared = upkeep->shared;
  VEC_EACH(chore, &upkeep->chores) {
    Log *log = chore->log;
    if (shared && chore->done && log->held && !log->deleted && log->term == chore->ledger.term)
      take_chore(upkeep, chore);
    if (shared) log_release(log);
    vec_free(&chore->memos);
    free(chore->owner);
  }
  for (size_t i = 0; i < upkeep->litter.len; i++) {
    if (shared && i >= upkeep->swept)
      vec_push(&shared->litter, upkeep->litter.items[i]);
    else
      free(upkeep->litter.items[i]);
  }
  if (shared) {
    if (upkeep->has_ends) memcpy(shared->lane_ends, upkeep->lane_ends, sizeof shared->lane_ends);
    shared->is_behind |= upkeep->catalog_end > shared->synced;
    shared->upkeep = NULL;
  }
  vec_free(&upkeep->chores);
  vec_free(&upkeep->litter);
  arena_free(&upkeep->arena);
  bus_release(upkeep->bus);
  free(upkeep);
}

static void note_passed(Journal *journal) {
  const Ledger *ledger = &journal->ledger;
  bool is_empty = ledger->first == ledger->next;
  journal->passed = (Passed){MIN(ledger->floor, journal->last), ledger->low[0]};
  // The record that was oldest is so no longer if the trim that found it has yet to be stored.
  if (is_empty || (journal->has_oldest && journal->oldest.start == ledger->first))
    memcpy(journal->passed.low, is_empty ? ledger->low : journal->oldest.low, sizeof ledger->low);
}

static Chore plan_chore(Log *log, bool is_round) {
  Journal *journal = journal_of(log);
  Chore chore = {
      log, NULL, journal->ledger, journal->last, journal->retention, .passed = journal->passed};
  chore.trims = journal->ledger.floor <= journal->last &&
                (!journal->has_oldest || bearing_on_retention(&journal->oldest, &chore) < 0);
  if (journal->unremembered >= RECORDS_PER_MEMO) {
    int64_t per_record =
        (journal->ledger.next - journal->counted_from) / (int64_t)journal->unremembered;
    chore.remembers = per_record * MAX_UNREMEMBERED < journal->retention.dedup;
    journal->unremembered = 0;
    journal->counted_from = journal->ledger.next;
  }
  while (journal->memos.len &&
         journal->memos.items[0].end <= journal->ledger.next - journal->retention.dedup) {
    chore.stale_memo = journal->memos.items[0].sequence;
    vec_remove(&journal->memos, 0, 1);
  }
  chore.purges = is_round && journal->rounds_to_purge > 0;
  journal->rounds_to_purge -= chore.purges;
  if (is_round) note_passed(journal);
  return chore;
}

void upkeep_start(Shared *shared) {
  Upkeep *upkeep = shared->upkeep = NEW(Upkeep);
  *upkeep = (Upkeep){{.data = upkeep},
                     shared,
                     bus_retain(shared->bus),
                     .is_round = clock_steady() - shared->last_round >= ROUND};
  if (upkeep->is_round) shared->last_round = clock_steady();
  while (shared->litter.len) vec_push(&upkeep->litter, vec_pop(&shared->litter));
  VEC_EACH(entry, &shared->store.logs) {
    Log *log = *entry;
    if (!log->held || log->trimming || !journal_of(log)->has_retention) continue;
    Chore chore = plan_chore(log, upkeep->is_round);
    chore.owner = mem_strdup(log->incarnation);
    log->references++;
    vec_push(&upkeep->chores, chore);
  }
  uv_queue_work(shared->loop, &upkeep->work, work, finish);
}

void upkeep_abandon(Upkeep *upkeep) {
  if (!upkeep) return;
  upkeep->shared = NULL;
  VEC_EACH(chore, &upkeep->chores) log_release(chore->log);
}

void upkeep_reset(Journal *journal) {
  memcpy(journal->low, journal->ledger.low, sizeof journal->low);
  journal->has_retention = journal->has_oldest = false;
  journal->unremembered = RECORDS_PER_MEMO;
  journal->counted_from = journal->ledger.next;
  journal->memos.len = 0;
  journal->passed = (Passed){0};
  journal->rounds_to_purge = ROUNDS_TO_PURGE;
}
