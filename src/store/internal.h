// Shared by the files that implement store.h.
#pragma once

#include "store/sql.h"
#include "store/store.h"

// One change to one log, on its way to disk. Without a log, it sweeps up after deleted ones.
typedef struct {
  Log *log;
  Append append;  // with its own copies of the strings
  LogState state; // after it
  Cursor cursor;  // that it moves, if that has a name
  bool failed;
  int64_t bytes; // that it adds; the writing thread works them out
  struct {
    int64_t from, to, forget_to;
  } trim; // removes text in [from, to), and rows before forget_to
} Write;

typedef VEC(Write) Writes;

struct Store {
  int lock_file;
  Logs logs;
  Sql reader;

  uv_mutex_t writing; // guards `writer`
  Sql writer;
  Buf compressed;

  Writes queued;
  Writes committing; // belongs to the thread while `busy`
  Writes settled;    // whose callers have yet to be told
  bool busy, committed, is_failing;
  bool has_litter; // deleted logs' rows remain
  Time swept;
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
// Blocks until all that is queued is on disk or has failed. Callers are told on a later turn.
void commits_wait(Store *store);
// Brackets a change that is made at once, on the calling thread.
Sql *transaction_begin(Store *store);
MUST_USE bool transaction_end(Store *store, Error *err);

// store.c
void store_free(Store *store);

// log.c
void log_release(Log *log);
void log_state_copy(LogState *to, const LogState *from);
void log_notify(Log *log);
void log_keep_in_tail(Log *log, Batch *batch);
// Lets go of the batches that arrived before `time`.
void log_shorten_tail(Log *log, Time time);
uint64_t batch_checksum(Str stamps, Str compressed);

// cursors.c
void cursors_load(Sql *sql, Log *log);
void cursor_free(Cursor *cursor);
