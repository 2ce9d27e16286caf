#include "node/node.h"

#include "base/log.h"
#include "node/cluster/forward.h"
#include "node/cluster/share.h"
#include "node/http/routes.h"
#include "node/intake/inlet.h"
#include "node/intake/preparer.h"
#include "node/intake/rejects.h"
#include "node/outlets/observer.h"
#include "node/queries/runner.h"
#include "node/queries/task.h"
#include "node/sources/mirror.h"
#include "node/sources/player.h"

#define DRAIN_DEADLINE (5 * SECOND)
#define TICK_MS 200
#define TICKS_PER_SECOND (1000 / TICK_MS)

Stream *node_find_stream(const Node *node, Str name) {
  VEC_EACH(stream, &node->streams)
    if (str_is(name, stream_name(*stream))) return *stream;
  return NULL;
}

Stream *node_require_stream(const Node *node, Str name, Error *err) {
  Stream *found = node_find_stream(node, name);
  if (found && !stream_is_hidden(found)) return found;
  Nearest nearest = {.wanted = name};
  // With users, another stream's name may be a secret.
  VEC_EACH(stream, &node->streams)
    if (!stream_is_hidden(*stream) && !node->config->has_users)
      nearest_offer(&nearest, str_of(stream_name(*stream)));
  error_set(err, ERROR_NOT_FOUND, "there is no stream '%.*s' (PUT to its URL creates it)",
            STR_SHORT(name));
  error_suggest(err, &nearest);
  return NULL;
}

Known node_known(const Caller *caller) {
  const Node *node = caller->node;
  Known known = {.base = node->base};
  VEC_EACH(stream, &node->streams)
    if (!stream_is_hidden(*stream) && caller_may(caller, RIGHT_QUERY, stream_name(*stream)))
      vec_push(&known.streams, (KnownStream){stream_name(*stream),
                                             (*stream)->task ? (*stream)->task->query : NULL});
  VEC_EACH(entry, &node->graphs.entries)
    if (graph_is_current(entry) && caller_may_use_graph(caller, RIGHT_QUERY, entry->version.name))
      vec_push(&known.graphs, graphs_known(&node->graphs, entry));
  return known;
}

bool node_start_stream(Node *node, Stream *stream, Error *err) {
  if (stream_is_hidden(stream)) return true;
  bool to_broker =
      node->broker && (stream->settings.mqtt ? str_is(str_of(stream->settings.mqtt), "true")
                                             : caller_may(&(Caller){node, ANONYMOUS},
                                                          RIGHT_READ_ALL, stream_name(stream)));
  bool ok = broker_publish(node->broker, stream, to_broker, err) && observers_start(stream, err);
  if (stream->settings.query && !stream->task) task_start(stream);
  if (stream->settings.from && stream->log->held && !stream->mirror && !stream->player) {
    if (settings_are_from_file(&stream->settings))
      player_start(stream);
    else
      mirror_start(stream, NULL);
  }
  return ok;
}

void node_stop_origin(Stream *stream) {
  task_free(stream->task);
  mirror_free(stream->mirror);
  player_free(stream->player);
}

void node_change_duty(Stream *stream) {
  Node *node = stream->node;
  stream->duty.is_own = stream->log->held;
  stream->duty.senders.len = 0;
  mem_replace(&stream->duty.trouble, NULL);
  node_stop_origin(stream);
  stream_start_afresh(stream);
  outlets_resume(stream);
  // It is its query that starts a copy of a remote input.
  if (stream_is_hidden(stream) && stream->readers.len) {
    stream = stream->readers.items[0]->output;
    task_free(stream->task);
  }
  Error err;
  if (!node_start_stream(node, stream, &err)) log_line("%s: %s", stream_name(stream), err.message);
}

static void close_outlets(Stream *stream) {
  LIST_EACH(link, &stream->outlets)
    CONTAINER_OF(link, Outlet, link)->close(CONTAINER_OF(link, Outlet, link));
}

bool node_remove_stream(Node *node, size_t index, Error *err) {
  Stream *stream = node->streams.items[index];
  node_stop_origin(stream);
  while (stream->readers.len) task_free(stream->readers.items[0]);
  if (node->cluster) shares_dismiss(node->cluster, stream);
  forwarder_free(stream->forwarder, "the stream was deleted");
  stream->forwarder = NULL;
  close_outlets(stream);
  publishers_dismiss(stream, "the stream was deleted");
  if (!log_delete(stream->log, err)) return false;
  vec_remove(&node->streams, index, 1);
  stream_free(stream);
  return true;
}

// A query's state goes with it, and that includes its copies of remote inputs.
static bool remove_hidden(Node *node, const char *owner, bool even_rejects, Error *err) {
  for (size_t i = node->streams.len; i-- > 0;) {
    Str name = str_of(stream_name(node->streams.items[i]));
    if (!even_rejects && str_ends(name, STR(REJECTS_SUFFIX))) continue;
    if (str_is(str_cut(&name, '/'), owner) && name.ptr && !node_remove_stream(node, i, err))
      return false;
  }
  return true;
}

void node_remove_orphans(Node *node) {
  for (size_t i = node->streams.len; i-- > 0;) {
    const Stream *stream = node->streams.items[i];
    if (!stream_is_hidden(stream) || !stream->settings.from || !stream->log->held) continue;
    Str name = str_of(stream_name(stream));
    const Stream *owner = node_find_stream(node, str_cut(&name, '/'));
    Error err;
    if ((!owner || !stream_is_copy_for(stream, owner)) && !node_remove_stream(node, i, &err))
      return;
  }
}

Stream *node_define(Node *node, const char *name, Settings *settings, bool configured, Error *err) {
  if (node->cluster && !store_provide(node->store, (size_t)settings->partitions, err)) return NULL;
  Stream *stream = node_find_stream(node, str_of(name));
  bool anew = !stream || !settings_have_same_origin(&stream->settings, settings) ||
              (stream->task && stream->task->stopped);
  if (stream &&
      (anew || (stream->settings.from && !json_equal(stream->settings.given, settings->given))))
    node_stop_origin(stream);
  // The old query needs its copies for as long as it is the one that is stored.
  if (stream && !stream_redefine(stream, settings, configured, anew, err)) return NULL;
  if (anew && !remove_hidden(node, name, false, err)) return NULL;
  if (stream) return stream;

  stream = stream_create(node, name, settings, configured, err);
  if (!stream) return NULL;
  vec_push(&node->streams, stream);
  stream->configured = configured;
  // Another worker may just have made it, differently.
  return json_equal(stream->settings.given, settings->given)
             ? stream
             : node_define(node, name, settings, configured, err);
}

Stream *node_define_stream(Node *node, const char *name, Settings *settings, Error *err) {
  Stream *defined = node_define(node, name, settings, false, err);
  settings_free(settings);
  Stream *stream = node_find_stream(node, str_of(name));
  // It is the old one that starts, if the store refused the new.
  return stream && node_start_stream(node, stream, err) ? defined : NULL;
}

bool node_delete_stream(Node *node, Stream *stream, Error *err) {
  if (stream->readers.len)
    return fail(err, ERROR_CONFLICT, "the query '%s' reads '%s'; delete that first",
                stream_name(stream->readers.items[0]->output), stream_name(stream));
  size_t index = 0;
  while (node->streams.items[index] != stream) index++;
  char *name = mem_strdup(stream_name(stream));
  bool ok = node_remove_stream(node, index, err);
  // If the store refuses, it goes on as it was; and for that a query needs its copies.
  Error trouble;
  if (!(ok ? remove_hidden(node, name, true, &trouble) : node_start_stream(node, stream, &trouble)))
    log_line("%s: %s", name, trouble.message);
  free(name);
  return ok;
}

static void on_tick(uv_timer_t *timer) {
  Node *node = timer->data;
  Instant now = instant_now();
  bool whole_second = ++node->ticks % TICKS_PER_SECOND == 0;
  if (node->cluster) cluster_tick(node->cluster);
  for (size_t i = 0; i < node->streams.len; i++)
    stream_tick(node->streams.items[i], now, whole_second);
  tasks_tick(node, now, whole_second);
  store_tick(node->store, now.wall);
}

static bool open_streams(Node *node, Error *err) {
  bool ok = node->config->cluster
                ? cluster_join(node, err)
                : (node->store = store_open(node->config->data, node->loop, err)) != NULL;
  for (size_t i = 0; ok && i < store_logs(node->store)->len; i++) {
    Stream *stream = stream_open(node, store_logs(node->store)->items[i], err);
    if (stream) vec_push(&node->streams, stream);
    ok = stream != NULL;
  }
  if (ok && !node->cluster) node_remove_orphans(node);
  return ok && graphs_open(&node->graphs, node->store, node->config, node->base, err) &&
         node_configure(node, err);
}

Node *node_start(uv_loop_t *loop, const Config *config, Error *err) {
  Node *node = NEW(Node);
  *node = (Node){loop, config, .fetcher = fetcher_new(loop),
                 .idle_cores = uv_available_parallelism() - 1};
  node->contexts = (ContextCache){config, .fetcher = node->fetcher};
  uv_timer_init(loop, &node->ticker);
  node->ticker.data = node;
  node->server = server_start(loop, config->listen, routes_handle, node, err);
  if (node->server) {
    Address address = server_address(node->server);
    Str port;
    Str wanted = authority_split(str_of(config->listen), &port);
    node->on_loopback = host_is_loopback(authority_split(str_of(address.text), &port));
    char *named = mem_printf("%.*s:%s", STR_ARG(wanted), port.ptr);
    node->base = config_base(config, config->listen[0] == '[' ? address.text : named);
    free(named);
  }
  if (!node->server || !open_streams(node, err)) {
    node_stop(node);
    return NULL;
  }

  if (node->cluster) cluster_start(node->cluster);
  uv_timer_start(&node->ticker, on_tick, TICK_MS, TICK_MS);
  return node;
}

static void on_stopped(uv_handle_t *handle) {
  Node *node = handle->data;
  fetcher_free(node->fetcher);
  free(node->base);
  free(node);
}

static bool is_drained(const Stream *stream) {
  LIST_EACH(link, &stream->outlets) {
    const Outlet *outlet = CONTAINER_OF(link, Outlet, link);
    if (outlet->settled != outlet->next) return false;
  }
  const Log *log = stream->log;
  bool is_busy = stream->task && stream->task->runner && runner_is_busy(stream->task->runner);
  return !is_busy && !forwarder_is_busy(stream->forwarder) && log->head.next == log->durable.next &&
         watermark_eq(log->head.mark, log->durable.mark) && subscribers_are_current(stream);
}

static void on_draining(uv_timer_t *timer) {
  Node *node = timer->data;
  if (node->cluster) cluster_tick(node->cluster);
  bool drained = server_drain(node->server);
  VEC_EACH(stream, &node->streams) drained = drained && is_drained(*stream);
  if (drained || clock_steady() > node->drain_deadline) node_stop(node);
}

void node_drain(Node *node) {
  node->drain_deadline = clock_steady() + DRAIN_DEADLINE;
  if (node->cluster) node->cluster->is_leaving = true;
  VEC_EACH(stream, &node->streams)
    if ((*stream)->mirror) mirror_pause((*stream)->mirror);
  uv_timer_start(&node->ticker, on_draining, 0, 10);
}

void node_stop(Node *node) {
  node->stopping = true;
  // Handles close in reverse order, so consumers are done with the fetcher by the time this is.
  uv_close((uv_handle_t *)&node->ticker, on_stopped);
  VEC_EACH(stream, &node->streams) node_stop_origin(*stream);
  VEC_EACH(stream, &node->streams) {
    inlets_abandon(*stream);
    close_outlets(*stream);
  }
  if (node->cluster) cluster_stop(node->cluster);
  broker_free(node->broker);
  contexts_free(&node->contexts);
  answers_cancel(node);
  preparers_cancel(node);
  inquiries_cancel(node);
  if (node->store) store_close(node->store);
  VEC_EACH(stream, &node->streams) {
    subscribers_dismiss(*stream);
    publishers_dismiss(*stream, "the node is stopping");
  }
  if (node->server) server_stop(node->server);
  VEC_EACH(stream, &node->streams) stream_free(*stream);
  vec_free(&node->streams);
  graphs_free(&node->graphs);
  if (node->cluster) cluster_free(node->cluster);
}
