// The catalog's listing of each log: a JSON object with its definition and its cursors. One that is
// too large for a message is a NUL and then a parcel.
#include "store/jetstream/journal.h"

#include "base/random.h"

#include <jansson.h>

#define PREFIX "stream."
// The marker of a deleted incarnation. Whoever reads it sweeps up after the log, even a node that
// joins once all who knew the log have stopped.
#define LITTER "litter."

// A key cannot have every character that a name can.
static const char *key_of(Arena *arena, const char *name) {
  char *key = (char *)arena_printf(arena, PREFIX "%s", name).ptr;
  for (char *dot = key + strlen(PREFIX); (dot = strchr(dot, '.'));) *dot = '=';
  return key;
}

static const char *text_in(const json_t *json, const char *key) {
  const char *text = json_string_value(json_object_get(json, key));
  return text ? text : "";
}

static int64_t number_in(const json_t *json, const char *key) {
  return json_integer_value(json_object_get(json, key));
}

// `*json` is NULL for a log that was deleted, or never was.
static bool read_listing(Jet jet, const Listing *listing, json_t **json, Error *err) {
  *json = NULL;
  if (!listing || !listing->value.len) return true;
  Parcel parcel = {buf_str(&listing->value)};
  if (!parcel.data.ptr[0]) parcel = parcel_read(&(Unpacker){str_from(parcel.data, 1)}, jet.arena);
  if (!parcel_fetch(jet, &parcel, err)) return false;
  *json = json_loadb(parcel.data.ptr, parcel.data.len, 0, NULL);
  return *json || blame_jetstream(err);
}

static bool write_listing(Jet jet, Store *store, const json_t *json, Error *err) {
  char *text = json_dumps(json, JSON_COMPACT);
  Buf value = {0};
  bool ok = true;
  if (strlen(text) <= bus_capacity(jet.bus)) {
    buf_add_text(&value, text);
  } else {
    Parcel parcel = parcel_make(jet, str_of(text), 0, text_in(json, "incarnation"), "definition");
    ok = parcels_send(jet, &(Parcels){&(Parcel *){&parcel}, 1}, err);
    buf_add_char(&value, '\0');
    parcel_write(&value, &parcel);
  }
  ok = ok && catalog_put(jet, &shared_of(store)->catalog, key_of(jet.arena, text_in(json, "name")),
                         buf_str(&value), err);
  buf_free(&value);
  free(text);
  return ok;
}

static void take_cursors(Log *log, json_t *cursors) {
  for (size_t i = log->cursors.len; i-- > 0;) {
    Cursor *cursor = &log->cursors.items[i];
    const json_t *listed = json_object_get(cursors, cursor->name);
    if (listed && !strcmp(text_in(listed, "detail"), cursor->detail)) continue;
    cursor_free(cursor);
    vec_remove(&log->cursors, i, 1);
  }
  const char *name = NULL;
  json_t *listed = NULL;
  json_object_foreach(cursors, name, listed)
    if (!log_find_cursor(log, name))
      vec_push(&log->cursors, (Cursor){mem_strdup(name), mem_strdup(text_in(listed, "detail")),
                                       number_in(listed, "start")});
  journal_place_cursors(log);
}

static void take_listing(Log *log, const json_t *json) {
  if (number_in(json, "run") != journal_of(log)->run) {
    commits_wait(log->store);
    log_forget_progress(log);
  }
  journal_of(log)->run = number_in(json, "run");
  log->revision = number_in(json, "revision");
  mem_replace(&log->definition, text_in(json, "definition"));
  take_cursors(log, json_object_get(json, "cursors"));
}

static Log *open_log(Jet jet, Store *store, const json_t *json, Error *err) {
  Log *log = store_add_log(store, mem_strdup(text_in(json, "name")), NULL,
                           mem_strdup(text_in(json, "incarnation")));
  Journal *journal = log->detail = NEW(Journal);
  journal->ledger =
      (Ledger){.mark = WATERMARK_START, .latest = TIME_MIN, .arrival = TIME_MIN, .lanes = 1};
  journal->run = number_in(json, "run");
  take_listing(log, json);
  if (journal_catch_up(jet, log, err)) return log;
  log_release(vec_pop(&store->logs));
  return NULL;
}

static bool apply(Jet jet, Store *store, Listing *listing, Error *err) {
  json_t *json = NULL;
  if (!read_listing(jet, listing, &json, err)) return false;
  Log *own = NULL;
  VEC_EACH(log, &store->logs) {
    if (!strcmp((*log)->incarnation, text_in(json, "incarnation")))
      own = *log;
    else if (!strcmp(key_of(jet.arena, (*log)->name), listing->key))
      (*log)->obsolete = true;
  }
  if (own) take_listing(own, json);
  listing->is_applied = own || !json || open_log(jet, store, json, err);
  json_decref(json);
  return listing->is_applied;
}

bool definitions_apply(Jet jet, Store *store, Error *err) {
  VEC_EACH(listing, &shared_of(store)->catalog.listings) {
    if (listing->is_applied) continue;
    Str key = str_of(listing->key);
    if (str_starts(key, STR(PREFIX)) && !apply(jet, store, listing, err)) return false;
    if (str_starts(key, STR(LITTER)))
      vec_push(&shared_of(store)->litter, str_dup(str_from(key, strlen(LITTER))));
    listing->is_applied = true;
  }
  return true;
}

static bool read_named(Jet jet, Store *store, const char *name, json_t **json, Error *err) {
  return read_listing(jet, catalog_find(&shared_of(store)->catalog, key_of(jet.arena, name)), json,
                      err);
}

// If another node has just made one of that name, it is that one.
Log *shared_create(Store *store, const char *name, const char *definition, Error *err) {
  Jet jet = shared_jet(store, LOOP_PATIENCE);
  json_t *json = NULL;
  if (!read_named(jet, store, name, &json, err)) return NULL;
  if (!json) {
    json = json_pack("{ss ss ss s{}}", "name", name, "incarnation", uuid_random().text,
                     "definition", definition, "cursors");
    Error trouble;
    bool is_listed = write_listing(jet, store, json, &trouble) || trouble.code == ERROR_CONFLICT;
    if (!is_listed) *err = trouble;
    json_decref(json);
    if (!is_listed || !read_named(jet, store, name, &json, err)) return NULL;
  }
  Log *log = json ? open_log(jet, store, json, err) : NULL;
  if (!json) error_set(err, ERROR_CONFLICT, "another node has just deleted '%s'", name);
  json_decref(json);
  return log;
}

// False if the listing needs no change.
typedef bool Amendment(json_t *json, const Log *log, const void *self);

// Changes a log's listing as it now stands. `*result` is that, for the caller to release.
static bool amend(Log *log, Amendment *change, const void *self, json_t **result, Error *err) {
  for (;;) {
    Jet jet = shared_jet(log->store, LOOP_PATIENCE);
    if (!read_named(jet, log->store, log->name, result, err)) return false;
    bool is_same = !strcmp(text_in(*result, "incarnation"), log->incarnation);
    Error trouble;
    if (is_same &&
        (!change(*result, log, self) || write_listing(jet, log->store, *result, &trouble)))
      return true;
    json_decref(*result);
    if (!is_same) return fail(err, ERROR_CONFLICT, "another node has just deleted '%s'", log->name);
    if (trouble.code == ERROR_CONFLICT) continue;
    *err = trouble;
    return false;
  }
}

typedef struct {
  const char *definition;
  bool anew;
} Redefinition;

// Of two nodes that redefine a log at once, as when they start with one configuration, the first
// has its way. The other learns of that when it next syncs.
static bool redefine(json_t *json, const Log *log, const void *self) {
  const Redefinition *wanted = self;
  if (number_in(json, "revision") != log->revision) return false;
  json_object_set_new(json, "definition", json_string(wanted->definition));
  json_object_set_new(json, "revision", json_integer(log->revision + 1));
  json_object_set_new(json, "run", json_integer(number_in(json, "run") + wanted->anew));
  return true;
}

bool shared_define(Log *log, const char *definition, bool anew, Error *err) {
  json_t *json = NULL;
  if (!amend(log, redefine, &(Redefinition){definition, anew}, &json, err)) return false;
  bool is_own = !strcmp(text_in(json, "definition"), definition);
  if (is_own) {
    log->revision = number_in(json, "revision");
    journal_of(log)->run = number_in(json, "run");
  }
  json_decref(json);
  return is_own || fail(err, ERROR_CONFLICT, "another node has just changed '%s'", log->name);
}

static bool change_cursor(json_t *json, UNUSED const Log *log, const void *self) {
  const Cursor *cursor = self;
  json_t *cursors = json_object_get(json, "cursors");
  if (!cursor->detail) return !json_object_del(cursors, cursor->name);
  const json_t *listed = json_object_get(cursors, cursor->name);
  if (listed && !strcmp(text_in(listed, "detail"), cursor->detail)) return false;
  return !json_object_set_new(
      cursors, cursor->name,
      json_pack("{ss sI}", "detail", cursor->detail, "start", (json_int_t)cursor->position));
}

bool shared_set_cursor(Log *log, const Cursor *cursor, Error *err) {
  json_t *json = NULL;
  if (!amend(log, change_cursor, cursor, &json, err)) return false;
  json_decref(json);
  return true;
}

bool shared_remove(Log *log, Error *err) {
  Shared *shared = shared_of(log->store);
  Jet jet = shared_jet(log->store, LOOP_PATIENCE);
  json_t *json = NULL;
  if (!log->obsolete && !read_named(jet, log->store, log->name, &json, err)) return false;
  bool is_listed = !strcmp(text_in(json, "incarnation"), log->incarnation);
  json_decref(json);
  if (is_listed && !catalog_put(jet, &shared->catalog, key_of(jet.arena, log->name), STR(""), err))
    return false;
  Error ignored; // the log is deleted, whatever becomes of these
  if (!is_listed ||
      catalog_put(jet, &shared->catalog, arena_printf(jet.arena, LITTER "%s", log->incarnation).ptr,
                  STR(""), &ignored))
    catalog_tidy(jet, &shared->catalog);
  // Every node that had it sweeps again, so that what the holder wrote before it knew goes too.
  vec_push(&shared->litter, mem_strdup(log->incarnation));
  return true;
}
