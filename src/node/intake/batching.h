// Turning a request's elements into the batches of a stream's log. Any thread may do it.
#pragma once

#include "store/batch.h"

// It borrows its text.
typedef struct {
  Str url; // under which names are minted
  bool dedups;
  size_t partitions; // or 0
  Term key;
} Batching;

// They live with the elements. One that has no time is given `arrival`.
Stamp *batching_stamp(const Batching *batching, Elements *elements, Time arrival);
// An element without a name gets that of its position, counting from `first`; or if that is a
// `placeholder`, that number itself. False if one is too large.
MUST_USE bool batching_write(const Batching *batching, Parsed *parsed, const Stamp *stamps,
                             int64_t first, bool is_placeholder, Batches *batches);
// Lets those who read the batches at once have the elements as they were parsed.
void batches_share(const Batches *batches, Parsed *parsed);
