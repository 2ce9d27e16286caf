// The calls of JetStream's API that wesp needs. libnats wraps them too, but one at a time and
// without searches by subject. Each blocks, and tries again until its patience ends, which carries
// it over the election of a leader.
#pragma once

#include "net/nats.h"

// Servers that are starting take a while to find each other.
#define JET_START_PATIENCE (20 * SECOND)

typedef struct {
  Bus *bus;
  Time patience;
  Arena *arena; // for what comes back
} Jet;

typedef struct {
  const char *name, *subjects;
  bool is_bucket; // of keys and values: it keeps the last message on each subject
  Time max_age;   // or 0
} JetStreamSpec;

// Creates it, with three replicas where the servers are a cluster, unless it is there.
MUST_USE bool jet_ensure(Jet jet, const JetStreamSpec *spec, Error *err);
// The sequence number of its last message. ERROR_NOT_FOUND if there is no such stream.
MUST_USE bool jet_find_end(Jet jet, const char *stream, int64_t *sequence, Error *err);
// Removes the messages on some subjects that precede a sequence number, or with 0 all of them.
MUST_USE bool jet_purge(Jet jet, const char *stream, const char *subjects, int64_t before,
                        Error *err);

typedef struct {
  int64_t sequence; // 0 if there is no such message
  Str subject, data;
} JetMessage;

// These two ask the stream's leader, and so see all that has been acknowledged.
MUST_USE bool jet_get_last(Jet jet, const char *stream, const char *subjects, JetMessage *message,
                           Error *err);
MUST_USE bool jet_get_next(Jet jet, const char *stream, const char *subjects, int64_t from,
                           JetMessage *message, Error *err);

typedef struct {
  const char *stream, *subject;
  Str data;
  bool is_fenced; // it may only follow the message numbered `after` on its subject; 0 is none
  int64_t after;
  int64_t sequence; // once it is stored; JET_FENCED_OUT if another message has followed `after`
} JetItem;

#define JET_FENCED_OUT (-1)

// Stores the items side by side. One that is not fenced may be stored twice. On failure, those
// whose sequence is still 0 may or may not have been stored.
bool jet_put(Jet jet, JetItem *items, size_t count, Error *err);
// Fills in the data of items from their stream and sequence, from any replica. One that is gone
// stays absent.
MUST_USE bool jet_fetch(Jet jet, JetItem *items, size_t count, Error *err);
