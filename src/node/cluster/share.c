#include "node/cluster/share.h"

#include "base/random.h"
#include "node/cluster/part.h"
#include "node/node.h"
#include "node/queries/task.h"
#include "node/queries/watchdog.h"

#define TURN_LENGTH (20 * MILLISECOND)
#define MAX_UNTAKEN (4 * MIB)
#define MAX_SILENCE (10 * SECOND)

typedef struct Share Share;

typedef struct {
  LogWatcher watcher;
  Share *share;
  Stream *stream;
} Watch;

struct Share {
  uv_work_t work;
  Link link;
  Cluster *cluster;
  const Stream *stream;
  int64_t merger, job;
  int64_t run; // tells its output from that of an earlier start of the same job
  Watch inputs[QUERY_MAX_WINDOWS];
  size_t input_count;
  Time asked;
  bool is_wanted, busy, failed;
  Watchdog watchdog; // cancelled once the job has ended
  Buf output;        // from `offset` on
  int64_t offset;

  // These belong to the pool while it is `busy`.
  Part *part;
  Buf frames;
  Error failure;
};

static void share_free(Share *share) {
  part_free(share->part);
  buf_free(&share->output);
  buf_free(&share->frames);
  free(share);
}

static void share_end(Share *share) {
  list_remove(&share->link);
  for (size_t i = 0; i < share->input_count; i++) list_remove(&share->inputs[i].watcher.link);
  share->watchdog.is_cancelled = true;
  if (!share->busy) share_free(share);
}

static void send_frames(const Cluster *cluster, int64_t merger, int64_t job, int64_t run,
                        int64_t offset, Str frames) {
  Buf message = cluster_message(cluster, MESSAGE_FRAMES);
  pack_int(&message, job);
  pack_int(&message, run);
  pack_int(&message, offset);
  buf_add(&message, (Str){frames.ptr, MIN(frames.len, bus_capacity(cluster->bus))});
  cluster_send(cluster, merger, &message);
}

static void take_turn(uv_work_t *work) {
  Share *share = (Share *)work;
  for (Time started = share->watchdog.started = clock_steady();
       part_has_work(share->part) && share->watchdog.started - started < TURN_LENGTH;
       share->watchdog.started = clock_steady()) {
    Error err;
    if (part_step(share->part, &share->frames, &err)) continue;
    share->failure = err;
    return;
  }
}

static void fail_with(Share *share, const Error *err) {
  share->failed = true;
  failure_write(&share->output, err);
}

static void kick(Share *share);

static void end_turn(uv_work_t *work, UNUSED int status) {
  Share *share = (Share *)work;
  share->busy = false;
  if (share->watchdog.is_cancelled) {
    share_free(share);
    return;
  }
  buf_add(&share->output, buf_str(&share->frames));
  share->frames.len = 0;
  if (share->failure.code) fail_with(share, &share->failure);
  kick(share);
}

static void kick(Share *share) {
  Error err;
  for (size_t i = 0; !share->busy && !share->failed && i < share->input_count; i++) {
    const Stream *input = share->inputs[i].stream;
    if (!feed_load(part_feed(share->part, i), NULL, input, input->log->durable.next, &err))
      fail_with(share, &err);
  }
  if (share->is_wanted && share->output.len) {
    share->is_wanted = false;
    send_frames(share->cluster, share->merger, share->job, share->run, share->offset,
                buf_str(&share->output));
  }
  if (share->busy || share->failed || share->output.len > MAX_UNTAKEN ||
      !part_has_work(share->part))
    return;
  share->busy = true;
  uv_queue_work(share->cluster->node->loop, &share->work, take_turn, end_turn);
}

static void on_committed(LogWatcher *watcher) { kick(((Watch *)watcher)->share); }

static bool make_part(Share *share, const Job *job, Error *err) {
  Node *node = share->cluster->node;
  const Settings *settings = &share->stream->settings;
  Query *query = references_parse(node->config, node->base, str_of(settings->query), settings, err);
  Caller caller = caller_behind(share->stream);
  Dataset dataset = {0};
  if (!query || !graphs_dataset(&node->graphs, &caller, query, job->epoch, &dataset, err)) {
    query_free(query);
    return false;
  }
  Limits limits = watchdog_start(&share->watchdog, node->config, "a report");
  share->part = part_new(query, job, &dataset, limits, share->cluster->bus, err);
  return share->part;
}

// NULL if this worker has yet to learn of the query; the merge asks again.
static Share *share_start(Cluster *cluster, int64_t merger, int64_t number, const Job *job) {
  cluster_catch_up(cluster, NULL);
  const Stream *stream = cluster_find_stream(cluster, job->incarnation);
  if (!stream || !stream->task || stream->registered != job->registered ||
      stream->task->inputs.len != job->inputs || cluster->node->graphs.epoch < job->epoch)
    return NULL;
  Share *share = NEW(Share);
  *share = (Share){.cluster = cluster, stream, merger, number, .input_count = job->inputs};
  random_bytes(&share->run, sizeof share->run);
  list_add(&cluster->shares, &share->link);
  for (size_t i = 0; i < job->inputs; i++) {
    Watch *watch = &share->inputs[i];
    *watch = (Watch){{.changed = on_committed}, share, stream->task->inputs.items[i]};
    list_add(&watch->stream->log->watchers, &watch->watcher.link);
  }
  Error err;
  if (!make_part(share, job, &err)) fail_with(share, &err);
  return share;
}

void shares_answer(Cluster *cluster, int64_t sender, Unpacker *in) {
  int64_t number = unpack_int(in);
  int64_t offset = unpack_int(in);
  bool is_wanted = unpack_int(in);
  Share *share = NULL;
  LIST_EACH(link, &cluster->shares) {
    Share *known = CONTAINER_OF(link, Share, link);
    if (known->merger == sender && known->job == number) share = known;
  }
  if (offset == JOB_ENDED) {
    if (share) share_end(share);
    return;
  }
  if (!share && offset) send_frames(cluster, sender, number, 0, JOB_ENDED, STR(""));
  Job job = job_read(in);
  if (!share && !offset && !in->failed) share = share_start(cluster, sender, number, &job);
  if (!share || offset < share->offset || (size_t)(offset - share->offset) > share->output.len)
    return;
  buf_drop(&share->output, (size_t)(offset - share->offset));
  share->offset = offset;
  share->asked = clock_steady();
  share->is_wanted = is_wanted;
  kick(share);
}

void shares_tick(Cluster *cluster) {
  LIST_EACH(link, &cluster->shares) {
    Share *share = CONTAINER_OF(link, Share, link);
    if (clock_steady() - share->asked > MAX_SILENCE) share_end(share);
  }
}

void shares_dismiss(Cluster *cluster, const Stream *stream) {
  LIST_EACH(link, &cluster->shares) {
    Share *share = CONTAINER_OF(link, Share, link);
    bool uses = share->stream == stream;
    for (size_t i = 0; i < share->input_count; i++) uses |= share->inputs[i].stream == stream;
    if (uses) share_end(share);
  }
}

void shares_free(Cluster *cluster) {
  LIST_EACH(link, &cluster->shares) share_end(CONTAINER_OF(link, Share, link));
}

size_t shares_count(const Cluster *cluster, const Stream *stream) {
  size_t count = 0;
  LIST_EACH(link, &cluster->shares) count += CONTAINER_OF(link, Share, link)->stream == stream;
  return count;
}
