// Finding a log's records, which lie among those of all other logs.
#include "store/jetstream/record.h"

#define MAX_RECORDS 64
#define MAX_BYTES (2 * MIB)

void trail_add(Trail *trail, Record *record) {
  size_t bytes = 0;
  VEC_EACH(known, &trail->records) bytes += (*known)->arena.size;
  while (trail->records.len >= MAX_RECORDS || (trail->records.len && bytes > MAX_BYTES)) {
    bytes -= trail->records.items[0]->arena.size;
    record_free(trail->records.items[0]);
    vec_remove(&trail->records, 0, 1);
  }
  vec_push(&trail->records, record);
}

void trail_free(Trail *trail) {
  VEC_EACH(record, &trail->records) record_free(*record);
  vec_free(&trail->records);
}

typedef struct {
  int64_t low, high; // the sequence numbers that are still in question
  Record *best;
  Bearing *bearing;
  const void *goal;
} Search;

// True if the record is now the best.
static bool narrow(Search *search, Record *record) {
  if (record->sequence < search->low || record->sequence > search->high) return false;
  int bearing = search->bearing(&record->ledger, search->goal);
  if (bearing < 0) {
    search->low = record->sequence + 1;
    return false;
  }
  search->best = record;
  search->high = bearing ? record->ledger.previous : -1;
  return true;
}

bool trail_find(Jet jet, Trail *trail, const char *owner, int64_t floor, int64_t last,
                Bearing *bearing, const void *goal, Record **found, Error *err) {
  Search search = {MAX(floor, 1), last, NULL, bearing, goal};
  VEC_EACH(record, &trail->records) narrow(&search, *record);
  Record *fetched = NULL;
  bool ok = true;
  // The first probe serves a reader that goes on from the record before.
  for (int64_t probe = search.low; ok && search.low <= search.high;
       probe = search.low + (search.high - search.low) / 2) {
    JetMessage message;
    ok = jet_get_next(jet, RECORDS, record_subject(jet.arena, owner), probe, &message, err);
    if (ok && (!message.sequence || message.sequence > search.high)) {
      search.high = probe - 1;
      continue;
    }
    Record *record = ok ? record_read(message.data, message.sequence, err) : NULL;
    ok = record != NULL;
    bool is_best = ok && narrow(&search, record);
    record_free(is_best ? fetched : record);
    if (is_best) fetched = record;
    if (is_best) search.high = MIN(search.high, probe - 1);
  }
  if (fetched) trail_add(trail, fetched);
  *found = search.best;
  return ok;
}
