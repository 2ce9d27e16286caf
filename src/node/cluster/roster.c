#include "node/cluster/roster.h"

#include "base/buf.h"
#include "base/hash.h"
#include "net/jetstream.h"

#include <inttypes.h>

#define BUCKET "KV_wesp-leases"
#define SUBJECT "$KV.wesp-leases."
#define RENEWAL (500 * MILLISECOND)
#define ROUNDS_TO_LAPSE 6
// A loop that has been stuck for this long is doing no work.
#define MAX_STALL (10 * SECOND)

typedef VEC(Worker) Workers;

typedef struct {
  int64_t id, round; // in which it was last seen renewed
  char *notice;
} Lease;

struct Roster {
  uv_async_t news;
  Bus *bus;
  int64_t id;
  void (*changed)(void *self);
  void *self;
  Workers workers;
  int64_t round;
  Time renewed;

  // The thread's.
  uv_thread_t thread;
  VEC(Lease) leases;
  int64_t revision, rounds;

  uv_mutex_t lock; // guards the rest
  uv_cond_t wake;
  bool stopping;
  char *notice;
  Time said;
  Workers found;
  int64_t found_round;
  Time found_at;
};

static void workers_free(Workers *workers) {
  VEC_EACH(worker, workers) json_decref(worker->notice);
  vec_free(workers);
}

static bool put_lease(Jet jet, const Roster *roster, Str notice, Error *err) {
  JetItem lease = {BUCKET, arena_printf(jet.arena, SUBJECT "%" PRId64, roster->id).ptr, notice};
  return jet_put(jet, &lease, 1, err);
}

static void forget_lease(Roster *roster, size_t at) {
  free(roster->leases.items[at].notice);
  vec_remove(&roster->leases, at, 1);
}

static bool read_leases(Jet jet, Roster *roster, Error *err) {
  for (JetMessage next; jet_get_next(jet, BUCKET, SUBJECT "*", roster->revision + 1, &next, err);) {
    if (!next.sequence) return true;
    roster->revision = next.sequence;
    int64_t id = strtoll(next.subject.ptr + strlen(SUBJECT), NULL, 10);
    for (size_t i = roster->leases.len; i-- > 0;)
      if (roster->leases.items[i].id == id) forget_lease(roster, i);
    if (next.data.len) vec_push(&roster->leases, (Lease){id, roster->rounds, str_dup(next.data)});
  }
  return false;
}

static bool renew(Roster *roster, Time patience, Error *err) {
  Arena arena = {0};
  Jet jet = {roster->bus, patience, &arena};
  uv_mutex_lock(&roster->lock);
  Str notice = arena_str(&arena, str_of(roster->notice));
  uv_mutex_unlock(&roster->lock);
  bool ok = put_lease(jet, roster, notice, err) && read_leases(jet, roster, err);
  arena_free(&arena);
  if (!ok) return false;
  roster->rounds++;
  Workers workers = {0};
  for (size_t i = roster->leases.len; i-- > 0;) {
    const Lease *lease = &roster->leases.items[i];
    if (roster->rounds - lease->round > ROUNDS_TO_LAPSE)
      forget_lease(roster, i);
    else
      vec_push(&workers, (Worker){lease->id, json_loads(lease->notice, 0, NULL)});
  }
  uv_mutex_lock(&roster->lock);
  workers_free(&roster->found);
  roster->found = workers;
  roster->found_round = roster->rounds;
  roster->found_at = clock_steady();
  uv_mutex_unlock(&roster->lock);
  return true;
}

static void keep_renewing(void *self) {
  Roster *roster = self;
  for (;;) {
    uv_mutex_lock(&roster->lock);
    if (!roster->stopping) uv_cond_timedwait(&roster->wake, &roster->lock, RENEWAL * 1000);
    bool stopping = roster->stopping;
    bool is_working = clock_steady() - roster->said < MAX_STALL;
    uv_mutex_unlock(&roster->lock);
    if (stopping) return;
    Error err;
    if (is_working && renew(roster, 2 * RENEWAL, &err)) uv_async_send(&roster->news);
  }
}

static void take_found(Roster *roster) {
  uv_mutex_lock(&roster->lock);
  if (roster->found_round > roster->round) {
    workers_free(&roster->workers);
    roster->workers = roster->found;
    roster->found = (Workers){0};
    roster->round = roster->found_round;
    roster->renewed = roster->found_at;
  }
  uv_mutex_unlock(&roster->lock);
}

static void on_news(uv_async_t *handle) {
  Roster *roster = (Roster *)handle;
  take_found(roster);
  roster->changed(roster->self);
}

static void on_closed(uv_handle_t *handle) {
  Roster *roster = (Roster *)handle;
  while (roster->leases.len) forget_lease(roster, 0);
  vec_free(&roster->leases);
  workers_free(&roster->workers);
  workers_free(&roster->found);
  free(roster->notice);
  uv_cond_destroy(&roster->wake);
  uv_mutex_destroy(&roster->lock);
  free(roster);
}

Roster *roster_new(Bus *bus, uv_loop_t *loop, int64_t id, json_t *notice,
                   void (*changed)(void *self), void *self, Error *err) {
  static const JetStreamSpec bucket = {BUCKET, SUBJECT ">", true, 10 * SECOND};
  Roster *roster = NEW(Roster);
  *roster = (Roster){.bus = bus, id, changed, self};
  uv_async_init(loop, &roster->news, on_news);
  uv_mutex_init(&roster->lock);
  uv_cond_init(&roster->wake);
  roster_say(roster, notice);
  Arena arena = {0};
  bool ok = jet_ensure((Jet){bus, JET_START_PATIENCE, &arena}, &bucket, err) &&
            renew(roster, JET_START_PATIENCE, err);
  arena_free(&arena);
  if (!ok) {
    uv_close((uv_handle_t *)&roster->news, on_closed);
    return NULL;
  }
  take_found(roster);
  if (uv_thread_create(&roster->thread, keep_renewing, roster)) abort();
  return roster;
}

void roster_free(Roster *roster) {
  if (!roster) return;
  uv_mutex_lock(&roster->lock);
  roster->stopping = true;
  uv_cond_signal(&roster->wake);
  uv_mutex_unlock(&roster->lock);
  uv_thread_join(&roster->thread);
  Arena arena = {0};
  Error err;
  put_lease((Jet){roster->bus, RENEWAL, &arena}, roster, STR(""), &err); // or else it lapses
  arena_free(&arena);
  uv_close((uv_handle_t *)&roster->news, on_closed);
}

void roster_say(Roster *roster, json_t *notice) {
  char *text = json_dumps(notice, JSON_COMPACT);
  json_decref(notice);
  uv_mutex_lock(&roster->lock);
  free(roster->notice);
  roster->notice = text;
  roster->said = clock_steady();
  uv_mutex_unlock(&roster->lock);
}

int64_t roster_round(const Roster *roster) { return roster->round; }
bool roster_is_fresh(const Roster *roster) {
  return clock_steady() - roster->renewed < 6 * RENEWAL;
}

const Worker *roster_find(const Roster *roster, int64_t id) {
  VEC_EACH(worker, &roster->workers)
    if (worker->id == id) return worker;
  return NULL;
}

void roster_find_urls(const Roster *roster, Str text, Buf *urls) {
  VEC_EACH(worker, &roster->workers) {
    const char *url = json_string_value(json_object_get(worker->notice, "url"));
    if (url && str_find(text, str_of(url))) buf_printf(urls, "%s ", url);
  }
}

// Each job goes to whoever draws the highest hash for it, among those that have the fewest so far.
void roster_deal(const Roster *roster, Str name, size_t count, int64_t *workers) {
  uint64_t seed = hash_bytes(name, 0);
  for (size_t job = 0; job < count; job++) {
    size_t fewest = SIZE_MAX;
    uint64_t highest = 0;
    workers[job] = roster->id;
    VEC_EACH(worker, &roster->workers) {
      size_t held = 0;
      for (size_t i = 0; i < job; i++) held += workers[i] == worker->id;
      uint64_t draw = hash_mix(hash_mix(seed, job), (uint64_t)worker->id);
      if (json_is_true(json_object_get(worker->notice, "leaving")) || held > fewest ||
          (held == fewest && draw < highest))
        continue;
      fewest = held;
      highest = draw;
      workers[job] = worker->id;
    }
  }
}
