// Joining a cluster's store, and leaving it.
#include "store/jetstream/journal.h"

#include <jansson.h>

#define CLUSTER_FORMAT 1

Jet shared_jet(Store *store, Time patience) {
  Shared *shared = shared_of(store);
  arena_reset(&shared->scratch);
  return (Jet){shared->bus, patience, &shared->scratch};
}

bool store_is_behind(const Store *store) { return ((const Shared *)store)->is_behind; }

bool store_sync(Store *store) {
  Shared *shared = shared_of(store);
  shared->is_behind = true;
  if (shared_is_wary(shared)) return false;
  Jet jet = shared_jet(store, SHORT_PATIENCE);
  Error err;
  bool ok = catalog_update(jet, &shared->catalog, &err);
  bool is_new = ok && shared->catalog.revision > shared->synced;
  shared->is_behind = !ok || (is_new && !definitions_apply(jet, store, &err));
  if (shared->is_behind)
    shared_be_wary(shared);
  else
    shared->synced = shared->catalog.revision;
  return is_new;
}

bool store_provide(Store *store, size_t partitions, Error *err) {
  Shared *shared = shared_of(store);
  for (; shared->lanes < MIN(partitions, LANES); shared->lanes++) {
    Jet jet = shared_jet(store, JET_START_PATIENCE);
    JetStreamSpec lane = {lane_stream(jet.arena, shared->lanes),
                          lane_subject(jet.arena, shared->lanes, "*", "*")};
    if (!jet_ensure(jet, &lane, err)) return false;
  }
  return true;
}

static void retain(Log *log, Retention retention) {
  journal_of(log)->retention = retention;
  journal_of(log)->has_retention = true;
}

static void tick(Store *store, UNUSED Time now) {
  Shared *shared = shared_of(store);
  VEC_EACH(log, &store->logs)
    if (journal_of(*log)->is_behind) log_catch_up(*log);
  if (clock_steady() - shared->last_upkeep < SECOND) return;
  shared->last_upkeep = clock_steady();
  VEC_EACH(log, &store->logs)
    if ((*log)->held) journal_announce(*log, 0, STR(""));
  if (!shared->upkeep) upkeep_start(shared);
}

static void forget(Log *log) {
  Journal *journal = journal_of(log);
  buf_free(&journal->cursors);
  trail_free(&journal->trail);
  vec_free(&journal->memos);
  free(journal);
}

static void stop(Store *store) {
  Shared *shared = shared_of(store);
  listener_free(shared->listener);
  upkeep_abandon(shared->upkeep);
}

static void leave(Store *store) {
  Shared *shared = shared_of(store);
  catalog_free(&shared->catalog);
  VEC_EACH(owner, &shared->litter) free(*owner);
  vec_free(&shared->litter);
  arena_free(&shared->scratch);
  bus_release(shared->bus);
  free(shared);
}

static const Backend backend = {
    .commit = shared_commit,
    .queued = shared_on_queued,
    .settled = shared_on_settled,
    .create = shared_create,
    .define = shared_define,
    .remove = shared_remove,
    .set_cursor = shared_set_cursor,
    .retain = retain,
    .forget = forget,
    .read = shared_read,
    .search = shared_search,
    .recall = shared_recall,
    .find_reply = shared_find_reply,
    .list_graphs = shared_list_graphs,
    .read_graph = shared_read_graph,
    .write_graph = shared_write_graph,
    .forget_graph = shared_forget_graph,
    .tick = tick,
    .stop = stop,
    .close = leave,
};

static bool make_streams(Store *store, Error *err) {
  static const JetStreamSpec streams[] = {
      {CATALOG, CATALOG_SUBJECT ">", .is_bucket = true},
      {HEADS, "$KV.wesp-heads.>", .is_bucket = true},
      {RECORDS, "wesp.record.*"},
      {REQUESTS, "wesp.request.>", .max_age = DAY},
  };
  for (size_t i = 0; i < COUNT_OF(streams); i++)
    if (!jet_ensure(shared_jet(store, JET_START_PATIENCE), &streams[i], err)) return false;
  return store_provide(store, 1, err);
}

static bool agree_on_base(Jet jet, Catalog *catalog, char **base, Error *err) {
  if (!catalog_find(catalog, "cluster")) {
    json_t *own = json_pack("{si ss}", "format", CLUSTER_FORMAT, "base", *base);
    char *text = json_dumps(own, JSON_COMPACT);
    bool is_listed =
        catalog_put(jet, catalog, "cluster", str_of(text), err) || err->code == ERROR_CONFLICT;
    free(text);
    json_decref(own);
    if (!is_listed) return false;
  }
  const Listing *listing = catalog_find(catalog, "cluster");
  json_t *json = listing ? json_loadb(listing->value.ptr, listing->value.len, 0, NULL) : NULL;
  int format = 0;
  const char *agreed = NULL;
  bool ok =
      !json_unpack(json, "{si ss}", "format", &format, "base", &agreed) && format == CLUSTER_FORMAT;
  if (ok) mem_replace(base, agreed);
  json_decref(json);
  return ok ||
         fail(err, ERROR_UNSUPPORTED, "the cluster has format %d, and this wesp reads format %d",
              format, CLUSTER_FORMAT);
}

Store *store_join(Bus *bus, uv_loop_t *loop, int64_t worker, char **base, SharedEvents events,
                  Error *err) {
  Shared *shared = NEW(Shared);
  *shared = (Shared){{&backend}, loop, bus_retain(bus), .events = events, .worker = worker};
  Store *store = &shared->store;
  shared->listener = bus_listen(bus, loop, NEWS "*", shared_hear, shared);
  commits_start(store, loop);
  bool ok = make_streams(store, err);
  Jet jet = shared_jet(store, JET_START_PATIENCE);
  if (ok && catalog_update(jet, &shared->catalog, err) &&
      agree_on_base(jet, &shared->catalog, base, err) && definitions_apply(jet, store, err))
    return store;
  store_close(store);
  return NULL;
}
