// Registering queries, and asking after them.
#include "node/http/routes.h"

#include "node/cluster/cluster.h"
#include "node/queries/runner.h"

#define MAX_OWNED 100

Stream *require_query(const Exchange *x, Error *err) {
  Nearest nearest = {.wanted = str_of(x->name)};
  VEC_EACH(stream, &x->node->streams) {
    if (!(*stream)->task) continue;
    if (!strcmp(stream_name(*stream), x->name)) return *stream;
    if (x->is_admin) nearest_offer(&nearest, str_of(stream_name(*stream)));
  }
  error_set(err, ERROR_NOT_FOUND, "there is no query '%s'", x->name);
  error_suggest(err, &nearest);
  return NULL;
}

static json_t *placement(const Exchange *x, const Task *task) {
  const Cluster *cluster = x->node->cluster;
  if (!cluster || !task->query) return NULL;
  Arena arena = {0};
  Split split = task_split(task, task->query, &arena);
  json_t *json =
      json_pack("{ss ss ss*}", "plan", spread_name(split.spread), "why", split.why, "worker",
                x->is_admin ? cluster_worker_url(cluster, task->output->log->holder) : NULL);
  arena_free(&arena);
  return json;
}

json_t *query_status(const Exchange *x, const Stream *stream) {
  Error reason;
  const char *status = task_status(stream->task, &reason);
  const Runner *runner = stream->task->runner;
  json_t *warnings = json_array();
  if (stream->task->query)
    VEC_EACH(warning, &stream->task->query->warnings)
      json_array_append_new(warnings, json_stringn(warning->ptr, warning->len));
  if (stream->task->violation.code)
    json_array_append_new(warnings, json_string(stream->task->violation.message));
  return json_pack("{ss so* sI so so ss ss* sI sI ss}", "name", stream_name(stream), "cluster",
                   placement(x, stream->task), "invalid_geometries",
                   (json_int_t)(runner ? runner_invalid_geometries(runner) : 0), "warnings",
                   warnings, "stream", json_sprintf("%s/streams/%s", x->base, stream_name(stream)),
                   "status", status, "reason", reason.code ? reason.message : NULL, "memory",
                   (json_int_t)(runner ? runner_memory(runner) : 0), "shares_with",
                   (json_int_t)(runner ? runner_task_count(runner) - 1 : 0), "query",
                   stream->settings.query);
}

bool get_queries(const Exchange *x, UNUSED Error *err) {
  json_t *list = json_array();
  VEC_EACH(stream, &x->node->streams)
    if ((*stream)->task && caller_may(&x->caller, RIGHT_READ, stream_name(*stream)))
      json_array_append_new(list, query_status(x, *stream));
  reply_json(x->request, 200, "application/json", list);
  return true;
}

bool get_query(const Exchange *x, Error *err) {
  static const char *const types[] = {"application/sparql-query", "application/json"};
  const Stream *stream = require_query(x, err);
  if (!stream) return false;
  reply_header(x->request, "Vary", "Accept");
  if (request_choose(x->request, types, COUNT_OF(types)))
    reply_json(x->request, 200, types[1], query_status(x, stream));
  else
    reply(x->request, 200, stream->settings.rules ? "text/plain; charset=utf-8" : types[0],
          str_of(stream->settings.query));
  return true;
}

bool put_query(const Exchange *x, Error *err) {
  Str text = buf_str(&x->request->message.body);
  Query *query = query_parse(text, str_of(x->base), err); // for errors that have their place
  query_free(query);
  Str from = request_parameter(x->request, "from");
  if (!query) return false;
  if (from.ptr && !str_is(from, "start") && !str_is(from, "now"))
    return fail(err, ERROR_INVALID, "a query starts 'from' start or now, not '%.*s'",
                STR_SHORT(from));

  // What describes the stream and bounds its log outlasts a change of query.
  static const char *const kept[] = {"title",  "description", "publisher", "license", "vocabulary",
                                     "retain", "max_size",    "webhook",   "mqtt",    "ontology"};
  const Stream *old = node_find_stream(x->node, str_of(x->name));
  bool created = !old || !old->task;
  size_t owned = 0;
  VEC_EACH(other, &x->node->streams) owned += caller_owns(&x->caller, *other);
  if (created && owned >= MAX_OWNED)
    return fail(err, ERROR_FORBIDDEN, "a user may have %d queries; delete one first", MAX_OWNED);
  json_t *given = json_pack("{ss* ss% ss*}", "owner", x->is_admin ? NULL : x->caller.name, "query",
                            text.ptr, text.len, "start", str_is(from, "start") ? from.ptr : NULL);
  for (size_t i = 0; old && i < COUNT_OF(kept); i++)
    json_object_set(given, kept[i], json_object_get(old->settings.given, kept[i]));
  if (old && str_eq(text, str_of(old->settings.query)))
    json_object_set(given, "aliases", json_object_get(old->settings.given, "aliases"));
  const Stream *stream = define_stream(x, given, err);
  return stream && reply_defined(x, stream, created, err);
}

bool delete_query(const Exchange *x, Error *err) {
  return require_query(x, err) && delete_stream(x, err);
}
