// Evaluates one partition of a query, on any thread: stored batches in, frames out.
#pragma once

#include "node/cluster/frames.h"
#include "node/queries/feed.h"
#include "query/partition.h"

typedef struct Part Part;

// Takes over the query and the dataset. NULL on failure.
MUST_USE Part *part_new(Query *query, const Job *job, Dataset *dataset, Limits limits, Bus *bus,
                        Error *err);
void part_free(Part *part);

// For the loop's thread to load, between steps.
Feed *part_feed(Part *part, size_t input);
bool part_has_work(const Part *part);
// Makes one report, or takes in one batch.
MUST_USE bool part_step(Part *part, Buf *frames, Error *err);
