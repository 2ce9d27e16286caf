// /healthz, and /metrics in Prometheus's text format.
#include "node/http/routes.h"

#include "node/activity.h"
#include "node/cluster/share.h"
#include "node/outlets/outlet.h"
#include "node/queries/runner.h"

#include <math.h>

bool get_health(const Exchange *x, Error *err) {
  if (x->node->cluster && !cluster_is_connected(x->node->cluster))
    return fail(err, ERROR_SYSTEM, "JetStream does not answer");
  reply(x->request, 200, "text/plain", STR("ok\n"));
  return true;
}

static double seconds(Time time) { return time > TIME_MIN ? (double)time / SECOND : NAN; }

static const struct {
  const char *name, *help;
} metrics[] = {
    {"elements_total", "Elements accepted."},
    {"duplicates_total", "Repeats dropped."},
    {"late_total", "Elements that arrived behind the watermark."},
    {"missed_total", "Late elements that missed a window."},
    {"rejected_total", "Requests and messages refused."},
    {"log_bytes", "The size of the log on disk."},
    {"watermark_seconds", "The watermark, as a Unix time."},
    {"last_arrival_seconds", "When the last element arrived, as a Unix time."},
    {"last_arrival_age_seconds", "How long ago that was."},
    {"rate", "Elements a second, over the last minute."},
    {"query_lag_elements", "Elements that the query has yet to read."},
    {"unsent_elements", "Elements that the broker and webhooks have yet to acknowledge."},
    {"subscribers", "WebSocket and SSE subscribers."},
    {"origin_up", "Whether the query is running, or the source connected."},
    {"query_memory_bytes", "The memory of the query's engine."},
    {"held", "Whether this worker of the cluster holds the stream."},
    {"query_partitions", "The query's partitions that this worker runs."},
    {"query_partitions_broken", "Whether the query runs whole because its data broke its plan."},
};

// In the order of `metrics`; NaN where one does not apply.
static void measure(const Stream *stream, double *values) {
  double subscribers = 0;
  LIST_EACH(link, &stream->subscribers) subscribers++;
  double unsent = 0;
  LIST_EACH(link, &stream->outlets)
    unsent += (double)(stream->log->durable.next - CONTAINER_OF(link, Outlet, link)->settled);
  const Task *task = stream->task;
  Error reason = {0};
  if (task) task_status(task, &reason);
  double up = task ? !reason.code : stream->settings.from ? !stream_origin_trouble(stream) : NAN;
  const Cluster *cluster = stream->node->cluster;
  const Receipt *totals = &stream->totals;
  const Log *log = stream->log;
  const double measured[COUNT_OF(metrics)] = {
      (double)log->durable.next,
      (double)totals->duplicates,
      (double)totals->late,
      (double)totals->missed,
      (double)stream->rejected,
      (double)log->bytes,
      seconds(log->durable.mark.time),
      seconds(log->durable.arrival),
      seconds(clock_wall()) - seconds(log->durable.arrival),
      activity_rate(stream),
      task ? (double)activity_lag(stream) : NAN,
      stream->outlets.first ? unsent : NAN,
      subscribers,
      up,
      task && task->runner ? (double)runner_memory(task->runner) : NAN,
      cluster ? (double)log->held : NAN,
      cluster && task ? (double)shares_count(cluster, stream) : NAN,
      cluster && task ? (double)(task->violation.code != 0) : NAN};
  memcpy(values, measured, sizeof measured);
}

bool get_metrics(const Exchange *x, UNUSED Error *err) {
  const Node *node = x->node;
  double(*values)[COUNT_OF(metrics)] =
      arena_alloc(&x->request->message.arena, node->streams.len * sizeof *values);
  for (size_t s = 0; s < node->streams.len; s++) {
    const Stream *stream = node->streams.items[s];
    bool is_shown = caller_may(&x->caller, RIGHT_READ_ALL, stream_name(stream)) &&
                    (!stream_is_hidden(stream) || x->is_admin || !node->config->has_users);
    if (is_shown) measure(stream, values[s]);
    for (size_t m = 0; !is_shown && m < COUNT_OF(metrics); m++) values[s][m] = NAN;
  }
  Buf text = {0};
  for (size_t m = 0; m < COUNT_OF(metrics); m++) {
    const char *name = metrics[m].name;
    buf_printf(&text, "# HELP wesp_%s %s\n# TYPE wesp_%s %s\n", name, metrics[m].help, name,
               str_ends(str_of(name), STR("_total")) ? "counter" : "gauge");
    for (size_t s = 0; s < node->streams.len; s++)
      if (!isnan(values[s][m]))
        buf_printf(&text, "wesp_%s{stream=\"%s\"} %.16g\n", name,
                   stream_name(node->streams.items[s]), values[s][m]);
  }
  if (node->broker)
    buf_printf(&text,
               "# HELP wesp_broker_up Whether the MQTT broker is connected.\n# TYPE wesp_broker_up "
               "gauge\nwesp_broker_up %d\n",
               broker_is_connected(node->broker));
  reply(x->request, 200, "text/plain; version=0.0.4", buf_str(&text));
  buf_free(&text);
  return true;
}
