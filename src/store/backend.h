// What the parts of the store share, and what SQLite and JetStream each provide.
#pragma once

#include "store/store.h"

// One change to one log, on its way to be stored. Without a log, it sweeps up after deleted ones.
typedef struct {
  Log *log;
  Append append;  // with its own copies of the strings
  LogState state; // after it
  Cursor cursor;  // that it moves, if that has a name
  bool stages;    // it only stores its batches' text, and leaves the log as it is
  bool failed;
  int64_t bytes; // that it adds; the writing thread works them out
  struct {
    int64_t from, to, forget_to;
  } trim;       // removes text in [from, to), and stamps before forget_to
  void *detail; // for the backend
} Write;

typedef VEC(Write) Writes;

// Both never fall from one batch to the next.
typedef enum { BY_LATEST, BY_ARRIVAL } SearchKey;

// Those that have no comment are as their namesakes in store.h, but leave the Log as it is.
typedef struct {
  // On the writing thread. It marks those that failed, and says why in the store's `failure`. A
  // log's writes stand or fall together.
  void (*commit)(Store *store, Writes *group);
  // On the loop's thread, before and after that.
  void (*queued)(Store *store, Write *write);
  void (*settled)(Store *store, Write *write);

  Log *(*create)(Store *store, const char *name, const char *definition, Error *err);
  bool (*define)(Log *log, const char *definition, bool anew, Error *err);
  bool (*remove)(Log *log, Error *err);
  // Adds a cursor or, if it has no detail, removes it.
  bool (*set_cursor)(Log *log, const Cursor *cursor, Error *err);
  void (*retain)(Log *log, Retention retention);

  void (*forget)(Log *log); // frees its `detail`; may be NULL

  Batch *(*read)(Log *log, int64_t position, Error *err);
  // The first batch whose key is at least `value`. Without one, the results stay as they are.
  bool (*search)(Log *log, SearchKey key, Time value, int64_t *position, Time *mark, Error *err);
  bool (*recall)(Log *log, Repeats *repeats, Error *err);
  bool (*find_reply)(Log *log, const char *key, char **reply, Error *err);

  bool (*list_graphs)(Store *store, GraphVersions *versions, int64_t *epoch, Error *err);
  bool (*read_graph)(Store *store, const GraphVersion *version, Buf *text, Error *err);
  bool (*write_graph)(Store *store, const char *name, Str text, Error *err);
  bool (*forget_graph)(Store *store, const GraphVersion *version, Error *err);

  void (*tick)(Store *store, Time now);
  // Closes what it has on the loop; may be NULL.
  void (*stop)(Store *store);
  // Frees what the store is the first member of.
  void (*close)(Store *store);
} Backend;

struct Store {
  const Backend *backend;
  Logs logs;

  Writes queued;
  Writes committing; // belongs to the thread while `busy`
  Writes settled;    // whose callers have yet to be told
  bool busy, is_failing;
  Error failure, last_failure; // the first belongs to the thread
  uv_thread_t thread;
  uv_sem_t wake, done;
  uv_async_t finished;
  uv_prepare_t starter;
};

// commit.c
void commits_start(Store *store, uv_loop_t *loop);
// Finishes every write, and has the loop free the store.
void commits_stop(Store *store);
void commits_queue(Store *store, Write write);
// Blocks until all that is queued is stored or has failed. Callers are told on a later turn.
void commits_wait(Store *store);

// store.c
void store_free(Store *store);
// Takes over the strings.
Log *store_add_log(Store *store, char *name, char *definition, char *incarnation);
void log_forget_progress(Log *log);

// log.c
void log_release(Log *log);
void log_state_copy(LogState *to, const LogState *from);
// To be called before the watermark moves.
void log_note_mark(Log *log, Time at, Time mark);
void log_notify(Log *log);
void log_keep_in_tail(Log *log, Batch *batch);
// Lets go of the batches that arrived before `time`.
void log_shorten_tail(Log *log, Time time);
// Turns readers away from what precedes `write.trim.to` at once, and queues the write.
void log_trim(Log *log, Write write);
// Sets the error, and is false.
bool log_blame(const Log *log, int64_t position, Error *err);

// cursors.c
void cursor_free(Cursor *cursor);
