// A node: named streams and static graphs, served over HTTP. Everything here runs on one loop;
// only commits and query evaluation use other threads.
#pragma once

#include "net/server.h"
#include "node/access/audit.h"
#include "node/graphs.h"
#include "node/intake/contexts.h"
#include "node/outlets/broker.h"
#include "node/queries/references.h"
#include "node/stream.h"

typedef struct Node {
  uv_loop_t *loop;
  const Config *config;
  char *base; // its URL, without a final slash
  bool on_loopback;
  Store *store;
  struct Cluster *cluster; // or NULL
  Server *server;
  Fetcher *fetcher;
  Broker *broker; // or NULL
  ContextCache contexts;
  Graphs graphs;
  Audit audit;
  VEC(Stream *) streams; // with the hidden ones that mirror queries' remote inputs
  List inquiries;        // after lineage, that wait for other nodes
  List answers;          // to /sparql requests, under way
  List preparers;        // of request bodies, at work
  size_t idle_cores;     // that more of them may have
  uint64_t adoptions;
  uv_timer_t ticker;
  uint64_t ticks;
  bool stopping;
  Time drain_deadline;
} Node;

// Borrows the configuration until the loop has ended. NULL on failure, after which the loop must
// still be run, to free what was started.
MUST_USE Node *node_start(uv_loop_t *loop, const Config *config, Error *err);
// Makes `replacement` the configuration that the node borrows as `config`, and leaves the old one
// in its place. Streams that have not changed are not touched.
MUST_USE bool node_reload(Node *node, Config *config, Config *replacement, Error *err);
// Takes nothing new, and stops once requests, queries and subscribers are done, or after a few
// seconds.
void node_drain(Node *node);
// Finishes the writes under way and closes everything, so that the loop ends.
void node_stop(Node *node);

Stream *node_find_stream(const Node *node, Str name);
// The same for a name that a user gave, with an error that suggests another.
MUST_USE Stream *node_require_stream(const Node *node, Str name, Error *err);
// What someone may query. Both lists are to be freed.
Known node_known(const Caller *caller);

// Creates a stream or changes its settings, which it takes over. A new origin starts afresh.
MUST_USE Stream *node_define_stream(Node *node, const char *name, Settings *settings, Error *err);
// Refuses while a query reads the stream.
MUST_USE bool node_delete_stream(Node *node, Stream *stream, Error *err);

// Shared by node.c and reload.c. A stream is defined, and then started.
MUST_USE Stream *node_define(Node *node, const char *name, Settings *settings, bool configured,
                             Error *err);
MUST_USE bool node_start_stream(Node *node, Stream *stream, Error *err);
MUST_USE bool node_configure(Node *node, Error *err);

// For a cluster.
void node_stop_origin(Stream *stream);
// The queries that read it are stopped too, until node_start_stream.
MUST_USE bool node_remove_stream(Node *node, size_t index, Error *err);
// Removes the copies of remote inputs whose query is no more: a crash came in the middle of its
// replacement, or another worker made them just then.
void node_remove_orphans(Node *node);
// Starts or stops what only the holder of a stream's log does.
void node_change_duty(Stream *stream);
