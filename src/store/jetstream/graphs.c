// Each version of a static graph is a listing in the catalog, whose revision is its epoch: the
// graph's name and then, unless the version is a deletion, a parcel of its text.
#include "store/jetstream/journal.h"

#include "base/map.h"
#include "base/random.h"

#define PREFIX "graph."

// Absent if the listing is not a graph's. `rest` is what follows it.
static Str name_in(const Listing *listing, Unpacker *rest) {
  *rest = (Unpacker){buf_str(&listing->value)};
  return listing->value.len && str_starts(str_of(listing->key), STR(PREFIX)) ? unpack_str(rest)
                                                                             : STR_NONE;
}

bool shared_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, UNUSED Error *err) {
  Arena arena = {0};
  Map latest = {0};
  *epoch = 0;
  VEC_EACH(listing, &shared_of(store)->catalog.listings) {
    Unpacker rest;
    Str name = name_in(listing, &rest);
    if (!name.ptr) continue;
    const size_t *before = map_get(&latest, name);
    if (before)
      versions->items[*before].until = MIN(versions->items[*before].until, listing->revision);
    *epoch = listing->revision;
    if (!unpack_has_more(&rest)) continue;
    map_put(&latest, &arena, name, arena_copy(&arena, &versions->len, sizeof versions->len));
    vec_push(versions, (GraphVersion){str_dup(name), listing->revision, INT64_MAX});
  }
  arena_free(&arena);
  return true;
}

static Listing *find_revision(Store *store, int64_t revision) {
  VEC_EACH(listing, &shared_of(store)->catalog.listings)
    if (listing->revision == revision) return listing;
  return NULL;
}

bool shared_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err) {
  const Listing *listing = find_revision(store, version->since);
  if (!listing) return blame_jetstream(err);
  Jet jet = shared_jet(store, LOOP_PATIENCE);
  Unpacker rest;
  name_in(listing, &rest);
  Parcel parcel = parcel_read(&rest, jet.arena);
  if (!parcel_fetch(jet, &parcel, err)) return false;
  buf_add(text, parcel.data);
  return true;
}

bool shared_write_graph(Store *store, const char *name, Str text, Error *err) {
  Jet jet = shared_jet(store, LOOP_PATIENCE);
  Uuid owner = uuid_random();
  Parcel parcel = parcel_make(jet, text, 0, owner.text, "graph");
  if (!parcels_send(jet, &(Parcels){&(Parcel *){&parcel}, 1}, err)) return false;
  Buf value = {0};
  pack_str(&value, str_of(name));
  if (text.ptr) parcel_write(&value, &parcel);
  bool ok = catalog_put(jet, &shared_of(store)->catalog,
                        arena_printf(jet.arena, PREFIX "%s", owner.text).ptr, buf_str(&value), err);
  buf_free(&value);
  return ok;
}

static bool erase(Jet jet, Store *store, Listing *listing, Error *err) {
  const char *key = arena_str(jet.arena, str_of(listing->key)).ptr;
  return catalog_erase(jet, &shared_of(store)->catalog, listing, err) &&
         jet_purge(jet, lane_stream(jet.arena, 0),
                   lane_subject(jet.arena, 0, key + strlen(PREFIX), "graph"), 0, err);
}

// One that ends no version. The last listing stays whatever it is, since it tells the epoch.
static Listing *find_idle_deletion(Store *store) {
  Arena arena = {0};
  Map named = {0};
  Listing *idle = NULL;
  bool is_followed = false;
  VEC_EACH(listing, &shared_of(store)->catalog.listings) {
    Unpacker rest;
    Str name = name_in(listing, &rest);
    if (!name.ptr) continue;
    if ((is_followed = idle != NULL)) break;
    if (!unpack_has_more(&rest) && !map_get(&named, name)) idle = listing;
    map_put(&named, &arena, name, listing);
  }
  arena_free(&arena);
  return is_followed && catalog_has_outlived(&shared_of(store)->catalog, idle) ? idle : NULL;
}

bool shared_forget_graph(Store *store, const GraphVersion *version, Error *err) {
  if (shared_is_wary(shared_of(store))) return fail(err, ERROR_SYSTEM, "JetStream does not answer");
  Jet jet = shared_jet(store, SHORT_PATIENCE);
  Listing *listing = find_revision(store, version->since);
  bool ok = !listing || erase(jet, store, listing, err);
  while (ok && (listing = find_idle_deletion(store))) ok = erase(jet, store, listing, err);
  if (!ok) shared_be_wary(shared_of(store));
  return ok;
}
