#include "store/jetstream/record.h"

#include "base/hash.h"

#include <inttypes.h>

#define MAX_INSIDE (16 * KIB)
#define LEDGER_FIELDS (sizeof(Ledger) / sizeof(int64_t))

const char *record_subject(Arena *arena, const char *owner) {
  return arena_printf(arena, "wesp.record.%s", owner).ptr;
}

const char *head_subject(Arena *arena, const char *owner) {
  return arena_printf(arena, "$KV.wesp-heads.%s", owner).ptr;
}

const char *request_subject(Arena *arena, const char *owner, Str key) {
  return arena_printf(arena, "wesp.request.%s.%016" PRIx64 "%016" PRIx64, owner, hash_bytes(key, 1),
                      hash_bytes(key, 2))
      .ptr;
}

static Parcel *wrap(Jet jet, const Draft *draft, Str first, Str second, Parcels *parcels) {
  Str data = arena_concat(jet.arena, first, second);
  Parcel *parcel = ARENA_NEW(jet.arena, Parcel);
  *parcel = data.len <= MAX_INSIDE
                ? (Parcel){data}
                : parcel_make(jet, data, 0, draft->owner, draft->is_kept ? "text" : "head");
  arena_push(jet.arena, parcels, parcel);
  return parcel;
}

static void wrap_body(Jet jet, Draft *draft, Parcels *parcels) {
  Buf text = {0};
  pack_str(&text, str_of(draft->progress));
  pack_str(&text, draft->cursors);
  const Parcel *news = wrap(jet, draft, buf_str(&text), buf_str(&draft->notes), parcels);
  draft->has_spilled = news->pieces.len;
  text.len = 0;
  pack_str(&text, buf_str(&draft->keys));
  wrap(jet, draft, buf_str(&text), buf_str(&draft->entries), parcels);
  buf_free(&text);
  if (!draft->is_kept) return;
  draft->ledger.size += (int64_t)(sizeof(Ledger) + news->data.len);
  draft->ledger.written += draft->ledger.size;
}

static void pack_record(Draft *draft, Parcel *const body[2]) {
  int64_t fields[LEDGER_FIELDS];
  memcpy(fields, &draft->ledger, sizeof fields);
  for (size_t i = 0; i < LEDGER_FIELDS; i++) pack_int(&draft->packed, fields[i]);
  parcel_write(&draft->packed, body[0]);
  parcel_write(&draft->packed, body[1]);
}

typedef VEC(JetItem) Items;

static void add_keys(Arena *arena, const char *owner, Str keys, Items *items) {
  for (Unpacker in = {keys}; unpack_has_more(&in);) {
    const char *subject = request_subject(arena, owner, unpack_str(&in));
    arena_push(arena, items, (JetItem){REQUESTS, subject, unpack_str(&in)});
  }
}

bool keys_store(Jet jet, const char *owner, Str keys, Error *err) {
  Items items = {0};
  add_keys(jet.arena, owner, keys, &items);
  return jet_put(jet, items.items, items.len, err);
}

bool drafts_store(Jet jet, const Drafts *drafts, Error *err) {
  Parcels bodies = {0};
  VEC_EACH(draft, drafts) wrap_body(jet, *draft, &bodies);
  if (!parcels_send(jet, &bodies, err)) return false;
  JetItem *records = ARENA_ARRAY(jet.arena, JetItem, drafts->len);
  for (size_t i = 0; i < drafts->len; i++) {
    Draft *draft = drafts->items[i];
    pack_record(draft, bodies.items + 2 * i);
    records[i] =
        (JetItem){draft->is_kept ? RECORDS : HEADS,
                  (draft->is_kept ? record_subject : head_subject)(jet.arena, draft->owner),
                  buf_str(&draft->packed), true, draft->after};
  }
  bool ok = jet_put(jet, records, drafts->len, err);
  Items keys = {0};
  for (size_t i = 0; i < drafts->len; i++)
    if (records[i].sequence > 0)
      add_keys(jet.arena, drafts->items[i]->owner, buf_str(&drafts->items[i]->keys), &keys);
  // Whoever next claims the log stores the keys of its last record, so that none is lost.
  bool has_keys = jet_put(jet, keys.items, keys.len, err);
  for (size_t i = 0; i < drafts->len; i++)
    if (has_keys || !drafts->items[i]->keys.len) drafts->items[i]->sequence = records[i].sequence;
  return ok && has_keys;
}

void draft_free(Draft *draft) {
  Buf *buffers[] = {&draft->notes, &draft->entries, &draft->keys, &draft->packed};
  for (size_t i = 0; i < COUNT_OF(buffers); i++) buf_free(buffers[i]);
  *draft = (Draft){0};
}

static bool is_count(int64_t value) { return value >= 0 && value <= INT64_MAX / 2; }

static bool is_possible(const Ledger *l) {
  const Time times[] = {l->at, l->mark.time, l->mark.live_since, l->latest, l->arrival};
  const int64_t counts[] = {l->version,      l->previous,  l->term,    l->run,
                            l->start,        l->first,     l->next,    l->habits.disorder,
                            l->habits.delay, l->size,      l->written, l->trimmed,
                            l->floor,        l->remembered};
  bool ok = l->first <= l->next && l->start <= l->next && l->lanes >= 0 && l->lanes <= LANES;
  for (size_t i = 0; i < COUNT_OF(times); i++) ok &= times[i] >= TIME_MIN && times[i] <= TIME_MAX;
  for (size_t i = 0; i < COUNT_OF(counts); i++) ok &= is_count(counts[i]);
  for (size_t i = 0; i < LANES; i++) ok &= is_count(l->low[i]);
  return ok;
}

Record *record_read(Str packed, int64_t sequence, Error *err) {
  Record *record = NEW(Record);
  record->sequence = sequence;
  Unpacker in = {arena_str(&record->arena, packed)};
  int64_t fields[LEDGER_FIELDS];
  for (size_t i = 0; i < LEDGER_FIELDS; i++) fields[i] = unpack_int(&in);
  memcpy(&record->ledger, fields, sizeof fields);
  record->news = parcel_read(&in, &record->arena);
  record->contents = parcel_read(&in, &record->arena);
  if (!in.failed && is_possible(&record->ledger)) return record;
  record_free(record);
  blame_jetstream(err);
  return NULL;
}

void record_free(Record *record) {
  if (!record) return;
  arena_free(&record->arena);
  free(record);
}

bool record_open(Jet jet, Record *record, Error *err) {
  jet.arena = &record->arena;
  if (record->is_open) return true;
  if (!parcel_fetch(jet, &record->contents, err)) return false;
  Unpacker in = {record->contents.data};
  record->keys = unpack_str(&in);
  record->entries.len = 0;
  while (unpack_has_more(&in)) arena_push(&record->arena, &record->entries, entry_read(&in));
  record->is_open = !in.failed;
  return record->is_open || blame_jetstream(err);
}
