// Group commit. Whatever is appended while one transaction syncs goes into the next.
#include "store/internal.h"

#include "base/log.h"

#include <lz4.h>

#define ROW_OVERHEAD 80
#define LITTER_PER_COMMIT 500

Sql *transaction_begin(Store *store) {
  uv_mutex_lock(&store->writing);
  sql_run(&store->writer, "BEGIN IMMEDIATE", "");
  return &store->writer;
}

bool transaction_end(Store *store, Error *err) {
  Sql *sql = &store->writer;
  sql_run(sql, "COMMIT", "");
  bool ok = sql_check(sql, err);
  if (!ok) sqlite3_exec(sql->db, "ROLLBACK", NULL, NULL, NULL);
  uv_mutex_unlock(&store->writing);
  return ok;
}

static int64_t insert_batch(Store *store, const Log *log, const Batch *batch) {
  int room = LZ4_compressBound((int)batch->text.len);
  char *block = buf_reserve(&store->compressed, (size_t)room);
  Str text = {block,
              (size_t)LZ4_compress_fast(batch->text.ptr, block, (int)batch->text.len, room, 3)};
  Str stamps = {(const char *)batch->stamps.items, batch->stamps.len * sizeof(Stamp)};
  int64_t bytes = (int64_t)(ROW_OVERHEAD + stamps.len + text.len);
  sql_run(&store->writer, "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
          "iiiiiiiiiibb", log->id, batch->position, (int64_t)batch->stamps.len, batch->mark.time,
          batch->mark.live_since, batch->arrival, batch->latest, bytes, (int64_t)batch->text.len,
          (int64_t)batch_checksum(stamps, text), stamps, text);
  return bytes;
}

static void apply(Store *store, Write *write) {
  Sql *sql = &store->writer;
  const Append *append = &write->append;
  const LogState *state = &write->state;
  int64_t id = write->log->id;
  VEC_EACH(batch, &append->batches) write->bytes += insert_batch(store, write->log, *batch);
  if (append->key)
    sql_run(sql, "INSERT OR REPLACE INTO requests VALUES (?, ?, ?, ?)", "itit", id, append->key,
            append->arrival, append->reply);
  if (write->cursor.name)
    sql_run(sql, "UPDATE cursors SET position = ? WHERE log = ? AND name = ?", "iit",
            write->cursor.position, id, write->cursor.name);
  if (write->trim.to) {
    sql_run(sql, "DELETE FROM batches WHERE log = ?1 AND position < ?2 AND position + count <= ?2",
            "ii", id, write->trim.forget_to);
    sql_run(sql, "UPDATE batches SET text = NULL WHERE log = ? AND position >= ? AND position < ?",
            "iii", id, write->trim.from, write->trim.to);
  }
  sql_run(sql,
          "UPDATE logs SET first = ?, next = ?, watermark = ?, live_since = ?, latest = ?, arrival "
          "= ?, bytes = bytes + ?, progress = ? WHERE id = ?",
          "iiiiiiiti", state->first, state->next, state->mark.time, state->mark.live_since,
          state->latest, state->arrival, write->bytes, state->progress, id);
}

// Removes some of what deleted logs and old requests left, and says whether more remains.
static bool sweep(Sql *sql, Time now) {
  sql_run(sql,
          "DELETE FROM batches WHERE rowid IN (SELECT rowid FROM batches WHERE log IN (SELECT id "
          "FROM logs WHERE name IS NULL) LIMIT ?)",
          "i", (int64_t)LITTER_PER_COMMIT);
  if (sqlite3_changes(sql->db)) return true;
  sql_run(sql, "DELETE FROM cursors WHERE log IN (SELECT id FROM logs WHERE name IS NULL)", "");
  sql_run(sql, "DELETE FROM logs WHERE name IS NULL", "");
  sql_run(sql, "DELETE FROM requests WHERE arrival < ?", "i", now - DAY);
  return false;
}

static void write_groups(void *self) {
  Store *store = self;
  for (uv_sem_wait(&store->wake); store->committing.len; uv_sem_wait(&store->wake)) {
    Sql *sql = transaction_begin(store);
    VEC_EACH(write, &store->committing) {
      if (write->log)
        apply(store, write);
      else
        write->bytes = sweep(sql, clock_wall());
    }
    store->committed = transaction_end(store, &store->failure);
    uv_sem_post(&store->done);
    uv_async_send(&store->finished);
  }
}

static void settle(Write *write, bool committed) {
  Log *log = write->log;
  VEC_EACH(batch, &write->append.batches) {
    log->unwritten -= (*batch)->text.len;
    if (committed) log_keep_in_tail(log, *batch);
  }
  int64_t first = log->durable.first; // readers were turned away as soon as retention decided
  if (committed) {
    log_state_copy(&log->durable, &write->state);
    log->durable.first = MAX(first, write->state.first);
    log->bytes += write->bytes;
  } else {
    if (write->trim.to) log->durable.first = MIN(first, write->trim.from);
    log_state_copy(&log->head, &log->durable);
    log->failures++;
  }
  if (write->trim.to) log->trimming = false;
}

// Brings the logs up to date with the commit that has ended. Nobody is told yet.
static void take_outcome(Store *store) {
  store->busy = false;
  if (!store->committed) {
    // What was queued behind it has positions that no longer follow on.
    if (strcmp(store->failure.message, store->last_failure.message) != 0 || !store->is_failing)
      log_line("%s; writes are refused", store->failure.message);
    VEC_EACH(write, &store->queued) vec_push(&store->committing, *write);
    store->queued.len = 0;
  }
  VEC_EACH(write, &store->committing) {
    write->failed = !store->committed;
    if (write->log)
      settle(write, store->committed);
    else
      store->has_litter = store->committed && write->bytes;
    if (write->log) vec_push(&store->settled, *write);
  }
  if (!store->committed) store->last_failure = store->failure;
  bool has_elements = false;
  VEC_EACH(write, &store->committing) has_elements |= write->append.batches.len > 0;
  if (store->is_failing && store->committed && has_elements)
    log_line("the store takes writes again");
  if (!store->committed || has_elements) store->is_failing = !store->committed;
  store->committing.len = 0;
}

static void begin_group(Store *store) {
  if (store->busy || !store->queued.len) return;
  Writes emptied = store->committing;
  store->committing = store->queued;
  store->queued = emptied;
  store->busy = true;
  uv_sem_post(&store->wake);
}

void commits_wait(Store *store) {
  for (begin_group(store); store->busy; begin_group(store)) {
    uv_sem_wait(&store->done);
    take_outcome(store);
  }
}

static void announce(Store *store) {
  Writes writes = store->settled;
  store->settled = (Writes){0};
  VEC_EACH(write, &writes) write->log->changed = true;
  VEC_EACH(write, &writes) {
    if (write->log->changed && !write->log->deleted) log_notify(write->log);
    write->log->changed = false;
    if (write->append.done)
      write->append.done(write->append.self, write->failed ? &store->last_failure : NULL);
    batches_free(&write->append.batches);
    free((char *)write->append.key);
    free((char *)write->append.reply);
    free(write->state.progress);
    cursor_free(&write->cursor);
    log_release(write->log);
  }
  vec_free(&writes);
}

static void on_finished(uv_async_t *handle) {
  Store *store = handle->data;
  if (store->busy && !uv_sem_trywait(&store->done)) take_outcome(store);
  begin_group(store);
  announce(store);
}

// Runs before the loop waits, so that all that one turn appended shares a transaction.
static void on_prepare(uv_prepare_t *handle) { begin_group(handle->data); }

void commits_queue(Store *store, Write write) {
  if (write.log) {
    write.log->references++;
    log_state_copy(&write.state, &write.log->head);
  }
  vec_push(&store->queued, write);
}

void commits_start(Store *store, uv_loop_t *loop) {
  uv_mutex_init(&store->writing);
  uv_sem_init(&store->wake, 0);
  uv_sem_init(&store->done, 0);
  uv_async_init(loop, &store->finished, on_finished);
  uv_prepare_init(loop, &store->starter);
  store->finished.data = store->starter.data = store;
  uv_prepare_start(&store->starter, on_prepare);
  if (uv_thread_create(&store->thread, write_groups, store)) abort();
}

static void on_last_closed(uv_handle_t *handle) { store_free(handle->data); }
static void on_first_closed(uv_handle_t *handle) {
  uv_close((uv_handle_t *)&((Store *)handle->data)->finished, on_last_closed);
}

void commits_stop(Store *store) {
  while (store->busy || store->queued.len || store->settled.len) {
    commits_wait(store);
    announce(store);
  }
  uv_sem_post(&store->wake);
  uv_thread_join(&store->thread);
  uv_sem_destroy(&store->wake);
  uv_sem_destroy(&store->done);
  uv_mutex_destroy(&store->writing);
  uv_close((uv_handle_t *)&store->starter, on_first_closed);
}
