#include "node/cluster/cluster.h"

#include "base/random.h"
#include "node/cluster/forward.h"
#include "node/cluster/share.h"
#include "node/cluster/team.h"
#include "node/node.h"
#include "node/outlets/outlet.h"
#include "node/queries/task.h"

#include <inttypes.h>
#include <stdio.h>

// A holder that is not on the roster may only have joined since it was read.
#define ROUNDS_TO_APPEAR 2

Buf cluster_message(const Cluster *cluster, MessageKind kind) {
  Buf message = {0};
  pack_int(&message, kind);
  pack_int(&message, cluster->id);
  return message;
}

typedef struct {
  char text[48];
} Subject;

static Subject subject_of(int64_t worker) {
  Subject subject;
  snprintf(subject.text, sizeof subject.text, "wesp.worker.%" PRId64, worker);
  return subject;
}

void cluster_send(const Cluster *cluster, int64_t worker, Buf *message) {
  bus_send(cluster->bus, subject_of(worker).text, buf_str(message));
  buf_free(message);
}

static void on_message(void *self, UNUSED Str subject, Str data) {
  Cluster *cluster = self;
  Unpacker in = {data};
  int64_t kind = unpack_int(&in);
  int64_t sender = unpack_int(&in);
  if (!cluster->is_running) return;
  if (kind == MESSAGE_OFFERS) offers_take(cluster, sender, &in);
  if (kind == MESSAGE_ASK) shares_answer(cluster, sender, &in);
  if (kind == MESSAGE_FRAMES) teams_take(cluster, &in);
}

Stream *cluster_find_stream(const Cluster *cluster, Str incarnation) {
  VEC_EACH(stream, &cluster->node->streams)
    if (str_is(incarnation, (*stream)->log->incarnation)) return *stream;
  return NULL;
}

const char *cluster_worker_url(const Cluster *cluster, int64_t id) {
  const Worker *worker = roster_find(cluster->roster, id);
  return worker ? json_string_value(json_object_get(worker->notice, "url")) : NULL;
}

bool cluster_is_connected(const Cluster *cluster) { return roster_is_fresh(cluster->roster); }

// A query's copies of remote inputs go wherever it does.
static bool is_dealt_here(const Cluster *cluster, const Stream *stream) {
  Str name = str_of(stream_name(stream));
  int64_t worker = 0;
  roster_deal(cluster->roster, str_cut(&name, '/'), 1, &worker);
  return worker == cluster->id;
}

static bool is_free(const Cluster *cluster, Stream *stream) {
  int64_t holder = stream->log->holder;
  int64_t round = roster_round(cluster->roster);
  if (stream->duty.holder != holder) {
    stream->duty.holder = holder;
    stream->duty.round = round;
  }
  return !holder || holder == cluster->id ||
         (!roster_find(cluster->roster, holder) && round - stream->duty.round >= ROUNDS_TO_APPEAR);
}

static void yield(Stream *stream) {
  node_stop_origin(stream);
  outlets_save(stream);
  log_yield(stream->log);
}

static void balance(Cluster *cluster) {
  Node *node = cluster->node;
  bool may_claim = roster_is_fresh(cluster->roster) && !cluster->is_leaving;
  for (size_t i = 0; i < node->streams.len; i++) {
    Stream *stream = node->streams.items[i];
    Log *log = stream->log;
    bool is_own = is_dealt_here(cluster, stream);
    if (log->held && !is_own) yield(stream);
    if (stream->duty.is_own && !log->held) node_change_duty(stream);
    Error err = {0};
    if (is_free(cluster, stream) && is_own && may_claim && !log->held && log_claim(log, &err))
      node_change_duty(stream);
    may_claim &= !err.code; // or each log would wait for NATS in turn
  }
}

// Brings the node in line with the cluster's definitions, and takes or yields logs. Short of
// `is_due`, it stops once it has made sure that the definitions are as they were.
static void adjust(Cluster *cluster, bool is_due) {
  if (!cluster->is_running || cluster->is_adjusting) return;
  cluster->is_adjusting = true;
  Node *node = cluster->node;
  bool is_new = (!is_due || store_is_behind(node->store)) && store_sync(node->store);
  if (is_new) definitions_follow(node);
  if (is_new || is_due) {
    if (!store_is_behind(node->store)) node_remove_orphans(node);
    balance(cluster);
    tasks_schedule(node);
  }
  cluster->is_adjusting = false;
}

static void on_changed(void *self) { adjust(self, true); }

static void on_roster(void *self) {
  Cluster *cluster = self;
  if (!cluster->is_running) return;
  adjust(cluster, true);
  notices_read(cluster);
}

void cluster_catch_up(Cluster *cluster, const char *name) {
  adjust(cluster, false);
  const Stream *stream = node_find_stream(cluster->node, str_of(name));
  if (stream) log_catch_up(stream->log);
}

void cluster_tick(Cluster *cluster) {
  adjust(cluster, true);
  VEC_EACH(stream, &cluster->node->streams) forwarder_tick((*stream)->forwarder);
  teams_tick(cluster);
  shares_tick(cluster);
  roster_say(cluster->roster, notice_write(cluster));
}

bool cluster_join(Node *node, Error *err) {
  Cluster *cluster = node->cluster = NEW(Cluster);
  *cluster =
      (Cluster){node, bus_connect(node->config->cluster, err), .url = mem_strdup(node->base)};
  random_bytes(&cluster->id, sizeof cluster->id);
  cluster->id = (cluster->id & INT64_MAX) | 1;
  if (!cluster->bus) return false;
  node->store = store_join(cluster->bus, node->loop, cluster->id, &node->base,
                           (SharedEvents){on_changed, cluster}, err);
  if (!node->store) return false;
  // Streams' IRIs must not depend on the worker that happens to write them.
  if (node->config->base) mem_replace(&node->base, cluster->url);
  cluster->listener =
      bus_listen(cluster->bus, node->loop, subject_of(cluster->id).text, on_message, cluster);
  cluster->roster = roster_new(cluster->bus, node->loop, cluster->id, notice_write(cluster),
                               on_roster, cluster, err);
  return cluster->roster;
}

void cluster_start(Cluster *cluster) {
  cluster->is_running = true;
  adjust(cluster, false); // which is always news, the first time
}

void cluster_stop(Cluster *cluster) {
  cluster->is_running = false;
  shares_free(cluster);
  VEC_EACH(stream, &cluster->node->streams) {
    forwarder_free((*stream)->forwarder, "the node is stopping");
    (*stream)->forwarder = NULL;
    if ((*stream)->log->held) yield(*stream);
  }
}

void cluster_free(Cluster *cluster) {
  roster_free(cluster->roster);
  listener_free(cluster->listener);
  if (cluster->bus) bus_close(cluster->bus);
  bus_release(cluster->bus);
  free(cluster->url);
  free(cluster);
}
