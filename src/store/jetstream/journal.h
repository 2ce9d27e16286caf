// Shared by the files that keep a store in JetStream.
#pragma once

#include "store/backend.h"
#include "store/jetstream/catalog.h"
#include "store/jetstream/record.h"

// Plain NATS messages, which spare the nodes from polling. Nothing rests on their arriving.
#define NEWS "wesp.news."
#define NEWS_OF_CATALOG NEWS "catalog"

// How long the loop waits for what it needs, and for what it can do without.
#define LOOP_PATIENCE (3 * SECOND)
#define SHORT_PATIENCE (500 * MILLISECOND)

// What retention has passed is removed in rounds this far apart, so nobody who is about to use it
// finds it gone.
#define ROUND (30 * SECOND)
// A trim has been purged in full after this many.
#define ROUNDS_TO_PURGE 5

// What may be purged of a log.
typedef struct {
  int64_t floor, head_low;
  int64_t low[LANES];
} Passed;

typedef struct {
  int64_t end, sequence;
} Memo;

// What a node knows of one log in JetStream.
typedef struct {
  Ledger ledger;
  int64_t last, head; // the sequence numbers of its last kept record and of its head
  Buf cursors;        // their positions, as the ledger's record has them
  int64_t run;        // of its definition
  Trail trail;
  bool is_behind;
  size_t unsettled; // writes
  Draft draft;      // belongs to the writing thread while the store is busy

  // For its holder's upkeep.
  Retention retention;
  bool has_retention, has_oldest;
  Ledger oldest;        // of the first retained record
  size_t unremembered;  // records since a memo was last thought of,
  int64_t counted_from; // which was at this position
  VEC(Memo) memos;
  Passed passed;
  int64_t low[LANES]; // for the next commit to publish
  int rounds_to_purge;
} Journal;

typedef struct Upkeep Upkeep;

typedef struct {
  Store store;
  uv_loop_t *loop;
  Bus *bus;
  Listener *listener;
  SharedEvents events;
  int64_t worker;
  Catalog catalog;
  int64_t synced; // the revision that the logs are as of
  bool is_behind;
  size_t lanes;    // that are known to exist
  Time wary_until; // after NATS failed to answer, by the steady clock
  Arena scratch;

  Upkeep *upkeep; // that is under way, or NULL
  Time last_upkeep, last_round;
  int64_t lane_ends[LANES]; // in the last round
  VEC(char *) litter;       // the incarnations of deleted logs
} Shared;

// What a write does beyond what SQLite's do.
typedef struct {
  bool yields;
  int64_t run;
  Buf cursors;
  int64_t floor, trimmed, remembered; // or 0
  int64_t low[LANES];
} Extra;

static inline Shared *shared_of(Store *store) { return (Shared *)store; }
static inline Journal *journal_of(const Log *log) { return log->detail; }

// join.c. What the last call gave is freed, so this is for the start of a call from the node.
Jet shared_jet(Store *store, Time patience);

// write.c
void shared_commit(Store *store, Writes *group);
void shared_on_queued(Store *store, Write *write);
void shared_on_settled(Store *store, Write *write);
// A commit that changes nothing yet.
Draft draft_after(const Log *log);
// Adopts a draft that has been stored, and tells the other nodes.
void draft_publish(Log *log, const Draft *draft);

// follow.c
void shared_hear(void *self, Str subject, Str data);
MUST_USE bool journal_catch_up(Jet jet, Log *log, Error *err);
// Makes the record the latest, and takes it over.
void journal_advance(Log *log, Record *record, bool is_kept, Str cursors, Str notes);
// For a while after NATS has failed to answer, the loop does not wait for what it can do without.
bool shared_is_wary(const Shared *shared);
void shared_be_wary(Shared *shared);
void journal_announce(const Log *log, int64_t sequence, Str record);
// Puts the cursors where the ledger's record has them.
void journal_place_cursors(Log *log);

// read.c
MUST_USE bool journal_find(Jet jet, Trail *trail, const char *owner, const Ledger *ledger,
                           int64_t last, int64_t position, const Entry **entry, Error *err);
Batch *shared_read(Log *log, int64_t position, Error *err);
bool shared_search(Log *log, SearchKey key, Time value, int64_t *position, Time *mark, Error *err);
bool shared_recall(Log *log, Repeats *repeats, Error *err);
bool shared_find_reply(Log *log, const char *key, char **reply, Error *err);

// definitions.c
MUST_USE bool definitions_apply(Jet jet, Store *store, Error *err);
Log *shared_create(Store *store, const char *name, const char *definition, Error *err);
bool shared_define(Log *log, const char *definition, bool anew, Error *err);
bool shared_remove(Log *log, Error *err);
bool shared_set_cursor(Log *log, const Cursor *cursor, Error *err);

// graphs.c
bool shared_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, Error *err);
bool shared_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err);
bool shared_write_graph(Store *store, const char *name, Str text, Error *err);
bool shared_forget_graph(Store *store, const GraphVersion *version, Error *err);

// upkeep.c
void upkeep_start(Shared *shared);
// It then frees itself, and touches nothing else.
void upkeep_abandon(Upkeep *upkeep);
// For a log that has just been claimed.
void upkeep_reset(Journal *journal);
