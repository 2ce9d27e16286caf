// The partitions that this worker runs for other workers' queries, or its own.
#pragma once

#include "node/cluster/cluster.h"

// Starts a job, or passes on its output.
void shares_answer(Cluster *cluster, int64_t sender, Unpacker *in);
// Ends the jobs that nobody asks after.
void shares_tick(Cluster *cluster);
// Ends those that read or write a stream, which is going.
void shares_dismiss(Cluster *cluster, const Stream *stream);
void shares_free(Cluster *cluster);
// How many of a query's partitions run here.
size_t shares_count(const Cluster *cluster, const Stream *stream);

// In place of an offset, in a request and in an answer.
#define JOB_ENDED (-1)
