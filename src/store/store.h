// What a node keeps: logs and static graphs, in SQLite or, as shared.h has it, in JetStream. All
// calls are made on the loop's thread. Appends are committed in groups on a thread of the store's
// own; other changes are rare, and are stored when their call returns.
#pragma once

#include "base/list.h"
#include "store/batch.h"

#include <uv.h>

typedef struct Store Store;

// Where a log stands. Positions count its elements from 0.
typedef struct {
  int64_t first, next; // those that it holds
  Watermark mark;
  Time latest, arrival; // the greatest timestamp, and when the last element came
  char *progress;       // of whatever writes the log, committed with its elements; or NULL
  Habits habits;
} LogState;

// Told after each commit to a log, and once more when the log is deleted. It may remove itself.
typedef struct LogWatcher {
  Link link;
  void (*changed)(struct LogWatcher *watcher);
} LogWatcher;

typedef struct {
  char *name;
  char *detail; // for the owner
  int64_t position;
} Cursor;

// Read the fields freely; change them only through the functions.
typedef struct {
  Store *store;
  int64_t id;
  char *name;
  char *definition;  // for the owner
  char *incarnation; // tells this log from an earlier one of the same name
  LogState head;     // with the appends that are still on their way to disk
  LogState durable;  // what readers see
  int64_t bytes;     // on disk
  size_t unwritten;  // bytes of text between the two
  size_t failures;   // commits that failed, each of which put `head` back
  bool held;         // this node is the one that writes it, as it always is outside a cluster
  bool deleted;
  VEC(Cursor) cursors;
  List watchers;

  // In a cluster.
  int64_t holder, term; // the worker that writes it, or 0; and which of its holders that is
  int64_t revision;     // of the definition
  bool obsolete;        // another node has deleted it, and so must this one
  bool awaits_notes;    // so it must skip no commit, however far behind it is
  Buf notes;            // for this node, each as pack_str has it; the owner empties it

  void *detail;
  size_t references;
  bool changed, trimming, is_behind_failure;
  Batches tail;
  size_t tail_bytes;
  struct {
    Time at, mark;
  } recent_marks[32]; // what the watermark was before it last moved
  size_t mark_count;
} Log;

typedef VEC(Log *) Logs;

// Creates the folder and the database if need be. Refuses a folder that another process has open,
// and a format that it does not know.
MUST_USE Store *store_open(const char *folder, uv_loop_t *loop, Error *err);
const Logs *store_logs(const Store *store);
// Finishes the appends under way, and frees the store once the loop has run.
void store_close(Store *store);
// To be called a few times a second, for upkeep.
void store_tick(Store *store, Time now);

MUST_USE Log *store_create_log(Store *store, const char *name, const char *definition, Error *err);
// With `anew`, the progress is forgotten in the same commit.
MUST_USE bool log_define(Log *log, const char *definition, bool anew, Error *err);
// Tells the watchers, who must leave. The log is not to be used afterwards.
MUST_USE bool log_delete(Log *log, Error *err);

typedef struct {
  Batches batches;  // taken over; the log sets all but their text, stamps and parsed elements
  Watermark before; // that they arrived behind
  Watermark after;
  Time arrival;
  const char *progress;    // NULL to keep what there is
  const char *key, *reply; // an Idempotency-Key to remember with its reply, or NULL
  Habits habits;           // all zeros to keep what there is
  // In a cluster: a worker, or 0, that gets this note if and when the append is committed.
  int64_t addressee;
  Str note;
  // Called later, once all of it is on disk, or with the reason that none of it is. May be NULL.
  void (*done)(void *self, const Error *failure);
  void *self;
} Append;

void log_append(Log *log, Append *append);

MUST_USE bool log_check_retained(const Log *log, int64_t position, Error *err);
// The durable batch that holds `position`, for the caller to release. ERROR_GONE if it is too old.
MUST_USE Batch *log_read(Log *log, int64_t position, Error *err);
// The position of the first element stamped at or after `time`, or `next`.
MUST_USE bool log_find_time(Log *log, Time time, int64_t *position, Error *err);
// The watermark as it stood at a moment of the wall clock.
MUST_USE bool log_find_mark(Log *log, Time moment, Time *mark, Error *err);
// Adds the stamps of the last elements, including those whose text retention has removed.
MUST_USE bool log_recall(Log *log, Repeats *repeats, Error *err);
// The reply that was given for a key in the last day, for the caller to free; or NULL.
MUST_USE bool log_find_reply(Log *log, const char *key, char **reply, Error *err);

// A cursor's address lasts until one is added or removed.
Cursor *log_find_cursor(const Log *log, const char *name);
// It starts at the end of the log.
MUST_USE bool log_add_cursor(Log *log, const char *name, const char *detail, Error *err);
MUST_USE bool log_remove_cursor(Log *log, Cursor *cursor, Error *err);
// This goes to disk with the next commit.
void log_move_cursor(Log *log, Cursor *cursor, int64_t position);

typedef struct {
  Time arrived_before; // these go,
  int64_t needed_from; // unless a query needs them;
  int64_t max_bytes;   // and the oldest go in any case until the log is this small
  int64_t dedup;       // how many stamps outlive their elements
} Retention;

void log_retain(Log *log, Retention retention);

// Static graphs are kept by epoch: each change to any of them starts a new one.
typedef struct {
  char *name;
  int64_t since, until; // `until` is INT64_MAX for the current version
} GraphVersion;

typedef VEC(GraphVersion) GraphVersions;

// Oldest first.
MUST_USE bool store_list_graphs(Store *store, GraphVersions *versions, int64_t *epoch, Error *err);
MUST_USE bool store_read_graph(Store *store, const GraphVersion *version, Buf *text, Error *err);
// Ends the current version in a new epoch and, unless `text` is absent, starts another.
MUST_USE bool store_write_graph(Store *store, const char *name, Str text, Error *err);
MUST_USE bool store_forget_graph(Store *store, const GraphVersion *version, Error *err);
