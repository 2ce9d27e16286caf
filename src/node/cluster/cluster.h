// A node as one worker of a cluster. Every worker knows every stream and serves it, but only the
// one that holds a stream's log runs its origin and its outlets.
#pragma once

#include "base/pack.h"
#include "node/cluster/roster.h"
#include "node/stream.h"
#include "store/shared.h"

typedef struct Cluster {
  Node *node;
  Bus *bus;
  int64_t id;
  char *url; // at which this worker itself listens
  Roster *roster;
  Listener *listener;
  bool is_running, is_leaving, is_adjusting;
  int64_t jobs; // counts those that this worker's merges have given out
  List teams, shares;
} Cluster;

// What workers send each other. A message may be lost, so whoever needs an answer asks again.
typedef enum { MESSAGE_OFFERS, MESSAGE_ASK, MESSAGE_FRAMES } MessageKind;

// Gives the node its store, and the base URL that the cluster has.
MUST_USE bool cluster_join(Node *node, Error *err);
// Once the node has its streams.
void cluster_start(Cluster *cluster);
// Before a request is answered: makes sure of what other workers have already confirmed, in the
// definitions and in one stream, which may be NULL. Streams may come and go, so it is never called
// from within their work.
void cluster_catch_up(Cluster *cluster, const char *name);
void cluster_tick(Cluster *cluster);
// Whether NATS has been answering.
bool cluster_is_connected(const Cluster *cluster);
// Stops working, before the store is closed; and leaves, after that.
void cluster_stop(Cluster *cluster);
void cluster_free(Cluster *cluster);

// Starts a message. The rest is added with base/pack.h.
Buf cluster_message(const Cluster *cluster, MessageKind kind);
// Frees the message.
void cluster_send(const Cluster *cluster, int64_t worker, Buf *message);
// NULL if there is none such.
Stream *cluster_find_stream(const Cluster *cluster, Str incarnation);
// NULL if its lease has lapsed.
const char *cluster_worker_url(const Cluster *cluster, int64_t id);

// definitions.c: adds, changes and removes streams, as the store's logs now are.
void definitions_follow(Node *node);

// notice.c: how a stream's origin is faring is known to its holder, who tells the rest.
json_t *notice_write(const Cluster *cluster);
void notices_read(const Cluster *cluster);
