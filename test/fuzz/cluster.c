// What workers send each other. The first byte chooses a query, and the rest is a run of messages.
#include "reading.h"
#include "targets.h"
#include "worker.h"

#include "engine/report.h"
#include "node/cluster/forward.h"
#include "node/cluster/merge.h"
#include "node/cluster/part.h"
#include "node/cluster/team.h"

enum { MAX_STEPS = 12, MAX_POLLS = 3 };

static const char *const queries[][2] = {
    {"?v ?k (UCASE(?v) AS ?u) (REGEX(?v, '.a') AS ?r) (-?v AS ?n)", "ORDER BY ?v"},
    {"(COUNT(*) AS ?n) (MAX(?v) AS ?most)", ""},
    {"(SUM(?v) AS ?sum) (AVG(?v) AS ?mean)", ""},
    {"?v (STDEV(?v) AS ?spread)", "GROUP BY ?v"},
};

static Query *query_numbered(size_t number) {
  const char *const *parts = queries[number % COUNT_OF(queries)];
  char *text = mem_printf("SELECT %s FROM NAMED WINDOW <w> ON <in> [RANGE PT2S STEP PT1S] "
                          "{ WINDOW <w> { ?s <urn:key> ?k ; <urn:value> ?v } } %s",
                          parts[0], parts[1]);
  Error err;
  Query *query = query_parse(str_of(text), BASE, &err);
  free(text);
  REQUIRE(query);
  return query;
}

typedef struct {
  size_t query;
  LoneWorker *worker;
  Merge *merge;
  Engine *engine; // NULL once it has failed
  int polls;
} Trial;

static bool should_stop(void *self, Error *reason) {
  return ++((Trial *)self)->polls > MAX_POLLS && !fail(reason, ERROR_LIMIT, "that is enough");
}

// What the merge reports goes to a log, so it must read back.
static bool make_reports(Trial *trial, Error *err) {
  if (!merge_load(trial->merge, false, err)) return false;
  merge_give(trial->merge, trial->engine);
  StepResult step = STEP_REPORTED;
  for (int i = 0; i < MAX_STEPS && (step = engine_step(trial->engine, err)) == STEP_REPORTED; i++) {
    Elements elements = {0};
    report_to_elements(trial->worker->task.query, engine_solutions(trial->engine, 0), BASE,
                       &elements);
    check_round_trip(&elements);
    elements_free(&elements);
  }
  Checkpoint checkpoint = *engine_checkpoint(trial->engine);
  merge_settle(trial->merge, &checkpoint, step == STEP_WAITING);
  return step != STEP_FAILED;
}

static void on_frames(void *self) {
  Trial *trial = self;
  Error err = {0};
  if (!trial->engine || succeeded(make_reports(trial, &err), &err)) return;
  REQUIRE(err.code <= ERROR_SYSTEM);
  engine_free(trial->engine);
  trial->engine = NULL;
}

static void take_frames(Trial *trial, Str data) {
  teams_take(&trial->worker->cluster, &(Unpacker){data});
}

// Lengths are nested in a frame, so its rows are also tried alone, from both partitions.
static void take_rows(Trial *trial, Str rows) {
  const Team *team = CONTAINER_OF(trial->worker->cluster.teams.first, Team, link);
  VEC_EACH(hand, &team->hands) {
    Buf message = {0};
    Time close = MAX(hand->latest.mark.time, SECOND);
    pack_int(&message, hand->job);
    pack_int(&message, hand->run);
    pack_int(&message, hand->offset);
    step_write(&message, &(Step){close, {close + SECOND, TIME_MAX}, true, .rows = rows}, 1);
    take_frames(trial, buf_str(&message));
    buf_free(&message);
  }
}

static void take_job(Trial *trial, Str data) {
  Unpacker in = {data};
  Job job = job_read(&in);
  if (in.failed) return;
  REQUIRE(job.part < job.parts && job.parts <= MAX_PARTITIONS);
  Error err = {0};
  Buf frames = {0};
  Part *part =
      part_new(query_numbered(trial->query), &job, &(Dataset){0}, (Limits){16 * MIB}, NULL, &err);
  bool ok = part && feed_load(part_feed(part, 0), NULL, &trial->worker->in, 0, &err);
  for (int i = 0; ok && i < MAX_STEPS && part_has_work(part); i++)
    ok = part_step(part, &frames, &err);
  succeeded(ok, &err);
  part_free(part);
  buf_free(&frames);
}

static void take_offers(Trial *trial, Str data) {
  offers_take(&trial->worker->cluster, 2, &(Unpacker){data});
}

static void take_notice(Trial *trial, Str data) {
  LoneWorker *worker = trial->worker;
  json_decref(worker->peer.notice);
  worker->peer.notice = json_loadb(data.ptr, data.len, 0, NULL);
  notices_read(&worker->cluster);
  REQUIRE(worker->task.error.code <= ERROR_SYSTEM);
}

static void take_news(Trial *trial, Str data) {
  LoneWorker *worker = trial->worker;
  shared_hear(&worker->shared, STR(NEWS "out"), data);
  Draft next = draft_after(worker->out.log);
  REQUIRE(next.ledger.first <= next.ledger.next && (uint64_t)next.ledger.lanes <= LANES);
}

void fuzz_cluster(Str input) {
  static void (*const takers[])(Trial *, Str) = {take_frames, take_rows,   take_job,
                                                 take_offers, take_notice, take_news};
  if (!input.len) return;
  Trial trial = {(uint8_t)*input.ptr};
  trial.worker = worker_start(query_numbered(trial.query));
  Task *task = &trial.worker->task;
  trial.merge = merge_new(task, task->query, on_frames, &trial);
  const Query *merging = merge_query(trial.merge);
  Error err;
  EngineOptions options = {{16 * MIB, should_stop, &trial},
                           .supplier = merge_supplier(trial.merge)};
  REQUIRE(merging && (trial.engine = engine_new(&merging, 1, &options, &err)));
  engine_resume(trial.engine, &task->progress.checkpoint, &(Dataset){0});
  for (Unpacker in = {str_from(input, 1)}; unpack_has_more(&in);) {
    size_t kind = (size_t)unpack_int(&in) % COUNT_OF(takers);
    Str rest = in.rest;
    Str data = unpack_str(&in);
    takers[kind](&trial, in.failed ? rest : data);
  }
  engine_free(trial.engine);
  merge_close(trial.merge);
  merge_free(trial.merge);
  worker_stop();
}
