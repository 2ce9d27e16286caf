// A worker of a cluster that has no NATS: what it sends is dropped, and what it fetches is missing.
// It holds `in`, which has two partitions, and follows `out`, the stream of a query on that.
#pragma once

#include "node/cluster/cluster.h"
#include "node/node.h"
#include "node/queries/task.h"
#include "store/jetstream/journal.h"

typedef struct {
  Node node;
  Cluster cluster;
  Shared shared;
  Journal journals[2];
  Log logs[2];
  Stream in, out;
  Task task;
  Worker peer; // the only other one
} LoneWorker;

// Takes over the query. There is one at a time.
LoneWorker *worker_start(Query *query);
void worker_stop(void);
