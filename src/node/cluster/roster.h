// Who is at work in a cluster. Each worker renews a lease in a key-value bucket twice a second, on
// a thread of its own. Another's lease has lapsed when this one has been renewed several times and
// that one has not, so no clocks need agree, and none lapses while NATS itself is in trouble.
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "net/nats.h"

#include <jansson.h>

typedef struct {
  int64_t id;
  json_t *notice; // what it last said of itself
} Worker;

typedef struct Roster Roster;

// Returns with the first list of workers, and calls `changed` with each later one.
MUST_USE Roster *roster_new(Bus *bus, uv_loop_t *loop, int64_t id, json_t *notice,
                            void (*changed)(void *self), void *self, Error *err);
// Gives up the lease.
void roster_free(Roster *roster);

// Takes over the notice for the coming renewals. They cease if this is not called for some seconds.
// A worker whose notice has "leaving" is given no work.
void roster_say(Roster *roster, json_t *notice);
// Counts this worker's renewals.
int64_t roster_round(const Roster *roster);
// Whether the last of them was just now.
bool roster_is_fresh(const Roster *roster);
// NULL if its lease has lapsed. It lasts until `changed` is next called.
const Worker *roster_find(const Roster *roster, int64_t id);

// Adds, each with a space after it, the workers' URLs that occur in a text.
void roster_find_urls(const Roster *roster, Str text, Buf *urls);

// Deals `count` jobs evenly among the workers, in a way that moves few of them when one comes or
// goes, and that all who have the same list agree on.
void roster_deal(const Roster *roster, Str name, size_t count, int64_t *workers);
