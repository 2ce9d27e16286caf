// What other workers have defined, changed or deleted takes effect on this one.
#include "node/cluster/cluster.h"

#include "base/log.h"
#include "node/node.h"
#include "node/outlets/outlet.h"
#include "node/queries/task.h"

static void remove_obsolete(Node *node) {
  for (size_t i = node->streams.len; i-- > 0;) {
    Stream *stream = node->streams.items[i];
    Error err;
    if (stream->log->obsolete && !node_remove_stream(node, i, &err)) log_line("%s", err.message);
  }
}

static bool has_stream(const Node *node, const Log *log) {
  VEC_EACH(stream, &node->streams)
    if ((*stream)->log == log) return true;
  return false;
}

static void add_new(Node *node) {
  const Logs *logs = store_logs(node->store);
  for (size_t i = logs->len; node->streams.len < logs->len && i-- > 0;) {
    Error err;
    Stream *stream =
        has_stream(node, logs->items[i]) ? NULL : stream_open(node, logs->items[i], &err);
    if (stream) vec_push(&node->streams, stream);
  }
}

static void close_removed_outlets(Stream *stream) {
  LIST_EACH(link, &stream->outlets) {
    Outlet *outlet = CONTAINER_OF(link, Outlet, link);
    if (!log_find_cursor(stream->log, outlet->name)) outlet->close(outlet);
  }
}

void definitions_follow(Node *node) {
  remove_obsolete(node);
  add_new(node);
  Error err;
  if (!graphs_refresh(&node->graphs, &err)) log_line("%s", err.message);
  for (size_t i = 0; i < node->streams.len; i++) {
    Stream *stream = node->streams.items[i];
    close_removed_outlets(stream);
    if (stream->revision != stream->log->revision) {
      node_stop_origin(stream);
      if (!stream_reopen(stream, &err)) log_line("%s", err.message);
    }
  }
  // Until all the definitions are known, a query may seem to lack its input.
  for (size_t i = 0; !store_is_behind(node->store) && i < node->streams.len; i++)
    if (!node_start_stream(node, node->streams.items[i], &err)) log_line("%s", err.message);
}
