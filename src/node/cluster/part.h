// Evaluates one partition of a query, on any thread: stored batches in, frames out.
#pragma once

#include "engine/engine.h"
#include "node/cluster/frames.h"
#include "query/partition.h"
#include "store/shared.h"

typedef struct Part Part;

// Takes over the query and the dataset. NULL on failure.
MUST_USE Part *part_new(Query *query, const Job *job, Dataset *dataset, Limits limits, Bus *bus,
                        Error *err);
void part_free(Part *part);

// On the loop's thread: notes some more of an input's batches for it to fetch.
MUST_USE bool part_load(Part *part, size_t input, Log *log, Error *err);
bool part_has_work(const Part *part);
// Makes one report, or takes in one batch.
MUST_USE bool part_step(Part *part, Buf *frames, Error *err);
