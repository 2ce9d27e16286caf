#include "worker.h"

#include "targets.h"

static LoneWorker lone;

static Batch *read_nothing(Log *log, int64_t position, Error *err) {
  log_blame(log, position, err);
  return NULL;
}

static bool find_no_reply(UNUSED Log *log, UNUSED const char *key, UNUSED char **reply,
                          UNUSED Error *err) {
  return true;
}

static void open_stream(Stream *stream, size_t index, const char *name) {
  static const Backend backend = {.read = read_nothing, .find_reply = find_no_reply};
  lone.shared.store.backend = &backend;
  Log *log = &lone.logs[index];
  *log = (Log){&lone.shared.store, .name = (char *)name, .incarnation = (char *)name,
               .held = !index, .detail = &lone.journals[index]};
  log->head = log->durable = (LogState){.mark = {HOUR, TIME_MAX}, TIME_MIN, TIME_MIN};
  *stream = (Stream){&lone.node, log, .settings = {.partitions = 2, .partition_by = "urn:key"},
                     .repeats.horizon = 4, .remembers = true};
  stream->keeper =
      timekeeper_start(LATENESS_AUTO, DEFAULT_MAX_SKEW, log->head.mark, TIME_MIN, instant_now());
  vec_push(&lone.node.streams, stream);
  vec_push(&lone.shared.store.logs, log);
}

static void ignore_change(UNUSED void *self) {}

LoneWorker *worker_start(Query *query) {
  static const Config config;
  lone = (LoneWorker){{.config = &config, .cluster = &lone.cluster},
                      {&lone.node, .id = 1},
                      {.events = {ignore_change}, .worker = 1, .wary_until = TIME_MAX},
                      .task = {&lone.out, query, .progress = {checkpoint_starting_at(TIME_MIN)}}};
  open_stream(&lone.in, 0, "in");
  open_stream(&lone.out, 1, "out");
  lone.out.task = &lone.task;
  vec_push(&lone.task.inputs, &lone.in);
  vec_push(&lone.in.readers, &lone.task);
  return &lone;
}

void worker_stop(void) {
  VEC_EACH(entry, &lone.node.streams) {
    Stream *stream = *entry;
    repeats_free(&stream->repeats);
    vec_free(&stream->readers);
    vec_free(&stream->duty.senders);
    free(stream->duty.trouble);
    free(stream->log->head.progress);
    free(stream->log->durable.progress);
    buf_free(&stream->log->notes);
    buf_free(&journal_of(stream->log)->cursors);
    trail_free(&journal_of(stream->log)->trail);
  }
  vec_free(&lone.node.streams);
  vec_free(&lone.shared.store.logs);
  arena_free(&lone.shared.scratch);
  vec_free(&lone.task.inputs);
  query_free(lone.task.query);
  json_decref(lone.peer.notice);
}

// The linker puts these in place of the calls that need NATS.
// NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming)

void __wrap_bus_send(UNUSED Bus *bus, UNUSED const char *subject, UNUSED Str data) {}

Bus *__wrap_bus_retain(Bus *bus) { return bus; }

bool __wrap_jet_fetch(UNUSED Jet jet, UNUSED JetItem *items, UNUSED size_t count, Error *err) {
  return blame_jetstream(err);
}

const Worker *__wrap_roster_find(UNUSED const Roster *roster, UNUSED int64_t id) {
  return &lone.peer;
}

void __wrap_roster_deal(UNUSED const Roster *roster, UNUSED Str name, size_t count,
                        int64_t *workers) {
  for (size_t i = 0; i < count; i++) workers[i] = 2;
}

// What is stored must be read back by every worker.
void __wrap_commits_queue(UNUSED Store *store, Write write) {
  Buf entries = {0};
  VEC_EACH(batch, &write.append.batches) entry_write(&entries, *batch, buf_str(&(*batch)->cargo));
  Unpacker in = {buf_str(&entries)};
  while (unpack_has_more(&in)) entry_read(&in);
  REQUIRE(!in.failed && write.log->head.mark.time <= TIME_MAX);
  buf_free(&entries);
  batches_free(&write.append.batches);
  free((char *)write.append.key);
  free((char *)write.append.reply);
  free((char *)write.append.note.ptr);
}

// NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming)
