// Group commit. Whatever is appended while one group is being stored goes into the next.
#include "store/backend.h"

#include "base/log.h"

static void write_groups(void *self) {
  Store *store = self;
  for (uv_sem_wait(&store->wake); store->committing.len; uv_sem_wait(&store->wake)) {
    store->backend->commit(store, &store->committing);
    uv_sem_post(&store->done);
    uv_async_send(&store->finished);
  }
}

static void settle(Write *write) {
  Log *log = write->log;
  bool committed = !write->failed;
  VEC_EACH(batch, &write->append.batches) {
    log->unwritten -= (*batch)->text.len;
    if (committed && !(*batch)->cargo.len) log_keep_in_tail(log, *batch);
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

// What was queued behind a write that failed has positions that no longer follow on.
static void fail_followers(Store *store) {
  VEC_EACH(write, &store->committing)
    if (write->log && !write->stages) write->log->is_behind_failure = write->failed;
  size_t kept = 0;
  VEC_EACH(write, &store->queued) {
    write->failed |= write->log && !write->stages && write->log->is_behind_failure;
    if (write->failed)
      vec_push(&store->committing, *write);
    else
      store->queued.items[kept++] = *write;
  }
  store->queued.len = kept;
  VEC_EACH(write, &store->committing)
    if (write->log) write->log->is_behind_failure = false;
}

// Brings the logs up to date with the commit that has ended. Nobody is told yet.
static void take_outcome(Store *store) {
  store->busy = false;
  bool failed = false;
  bool has_elements = false;
  VEC_EACH(write, &store->committing) {
    failed |= write->failed;
    has_elements |= write->append.batches.len > 0;
  }
  if (failed) {
    if (strcmp(store->failure.message, store->last_failure.message) != 0 || !store->is_failing)
      log_line("%s; writes are refused", store->failure.message);
    store->last_failure = store->failure;
    fail_followers(store);
  } else if (store->is_failing && has_elements) {
    log_line("the store takes writes again");
  }
  if (failed || has_elements) store->is_failing = failed;
  VEC_EACH(write, &store->committing) {
    if (write->log && !write->stages) settle(write);
    store->backend->settled(store, write);
    if (write->log) vec_push(&store->settled, *write);
  }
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
    free((char *)write->append.note.ptr);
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
  if (store->backend->queued) store->backend->queued(store, &write);
  vec_push(&store->queued, write);
}

void commits_start(Store *store, uv_loop_t *loop) {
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
  if (store->backend->stop) store->backend->stop(store);
  while (store->busy || store->queued.len || store->settled.len) {
    commits_wait(store);
    announce(store);
  }
  uv_sem_post(&store->wake);
  uv_thread_join(&store->thread);
  uv_sem_destroy(&store->wake);
  uv_sem_destroy(&store->done);
  uv_close((uv_handle_t *)&store->starter, on_first_closed);
}
