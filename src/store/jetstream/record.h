// One commit to a log. It is stored only if it follows the one that its writer knew of, which is
// what keeps out a worker that has lost the log. One that adds elements or changes the holder is
// kept in the stream of records; any other only replaces the log's head in a bucket.
#pragma once

#include "store/jetstream/cargo.h"

#define RECORDS "wesp-records"
#define HEADS "KV_wesp-heads"
#define REQUESTS "wesp-requests"

// Where a log stands after a commit. It holds nothing but int64_t.
typedef struct {
  int64_t version;  // counts commits
  int64_t previous; // the sequence number of the last kept record before it
  Time at;
  int64_t holder, term;       // the version at which the holder took it
  int64_t run;                // of the definition, to which the progress belongs
  int64_t start, first, next; // the first is that of the commit's own elements
  Watermark mark;
  Time latest, arrival;
  Habits habits;
  int64_t size, written, trimmed; // bytes: of this commit, of all, and of those before `floor`
  int64_t floor;                  // no retained record has a lower sequence number
  int64_t remembered;             // the stamps before this position are in memos
  int64_t lanes;                  // that it has used
  int64_t low[LANES];             // its parcels, and all later ones, have higher sequence numbers
} Ledger;

typedef struct {
  Arena arena;
  int64_t sequence;
  Ledger ledger;
  Parcel news;     // for every node: the progress, the cursors and the notes
  Parcel contents; // the entries and the Idempotency-Keys
  bool is_open;
  VEC(Entry) entries;
  Str keys;
} Record;

// A record in the making.
typedef struct {
  const char *owner; // the log's incarnation
  bool is_kept;
  int64_t after; // the sequence number of the record or the head that it must follow
  Ledger ledger;
  const char *progress;
  Str cursors;
  Buf notes, entries, keys;
  Buf packed;
  int64_t sequence; // as in JetItem
  bool has_spilled; // its news went to a lane
} Draft;

typedef VEC(Draft *) Drafts;

const char *record_subject(Arena *arena, const char *owner);
const char *head_subject(Arena *arena, const char *owner);
const char *request_subject(Arena *arena, const char *owner, Str key);

// Stores them, and then their keys.
MUST_USE bool drafts_store(Jet jet, const Drafts *drafts, Error *err);
void draft_free(Draft *draft);
// Makes the replies to a record's keys findable.
MUST_USE bool keys_store(Jet jet, const char *owner, Str keys, Error *err);

// Copies the bytes. NULL if they are damaged.
MUST_USE Record *record_read(Str packed, int64_t sequence, Error *err);
void record_free(Record *record);
// Fills in the entries and the keys.
MUST_USE bool record_open(Jet jet, Record *record, Error *err);

// The kept records of one log that were last heard of or fetched.
typedef struct {
  VEC(Record *) records;
} Trail;

// Below 0 for a record before the one that is sought, 0 if it is sure to be that one, and above 0
// if it is that one or a later.
typedef int Bearing(const Ledger *ledger, const void *goal);

// Takes over the record. Others may be freed.
void trail_add(Trail *trail, Record *record);
// Searches from the ledger's floor to `last`. `*found` is NULL if all are before the goal, and
// lasts until the trail is next used.
MUST_USE bool trail_find(Jet jet, Trail *trail, const char *owner, int64_t floor, int64_t last,
                         Bearing *bearing, const void *goal, Record **found, Error *err);
void trail_free(Trail *trail);
