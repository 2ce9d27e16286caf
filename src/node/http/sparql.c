// The SPARQL 1.1 Protocol, over the static graphs and over windows as they stand now.
#include "node/http/routes.h"

#include "engine/report.h"
#include "node/cluster/cluster.h"
#include "node/queries/feed.h"
#include "node/queries/service.h"
#include "node/queries/task.h"
#include "node/queries/watchdog.h"

#define MAX_ANSWERS 8 // at once, which leaves threads for the registered queries

typedef struct {
  uv_work_t work;
  Link link;
  Node *node; // gone once it is cancelled
  Request *request;
  Caller caller;
  Query *query;
  Engine *engine;
  Format format;
  Watchdog watchdog;
  struct {
    Feed feed;
    int64_t end;
    Str incarnation; // since its stream may be deleted meanwhile
  } inputs[QUERY_MAX_WINDOWS];
  bool loaded, failed;
  Error error;
  Buf text;
} Answer;

static void answer_free(Answer *answer) {
  list_remove(&answer->link);
  engine_free(answer->engine);
  query_free(answer->query);
  for (size_t i = 0; i < COUNT_OF(answer->inputs); i++) feed_free(&answer->inputs[i].feed);
  buf_free(&answer->text);
  free(answer);
}

static bool evaluate(Answer *answer, Error *err) {
  for (size_t i = 0; i < answer->query->streams.len; i++)
    for (Feed *feed = &answer->inputs[i].feed; !feed_is_empty(feed);)
      if (watchdog_must_stop(&answer->watchdog, err) ||
          !feed_give(feed, answer->engine, i, false, err))
        return false;
  if (!answer->loaded) return true;
  engine_finish(answer->engine);
  ReportWriter writer = {answer->query, answer->format, .out = &answer->text};
  bool ok = engine_step(answer->engine, err) != STEP_FAILED &&
            report_write(&writer, engine_solutions(answer->engine, 0), err);
  report_writer_free(&writer);
  return ok;
}

static void take_turn(uv_work_t *work) {
  Answer *answer = work->data;
  answer->failed = !evaluate(answer, &answer->error);
}

static Stream *input_of(const Answer *answer, size_t input, Error *err) {
  Str iri = answer->query->streams.items[input].iri;
  Str name = references_stream_name(answer->node->base, iri);
  if (name.ptr) {
    Stream *stream = node_require_stream(answer->node, name, err);
    if (stream && answer->node->cluster) log_catch_up(stream->log);
    return stream;
  }
  error_set(err, ERROR_INVALID,
            "<%.*s> is not a stream of this node; ask its own node, or copy it here with 'from'",
            STR_SHORT(iri));
  return NULL;
}

static void end_turn(uv_work_t *work, int status);

static bool begin_turn(Answer *answer, Error *err) {
  answer->loaded = true;
  for (size_t i = 0; i < answer->query->streams.len; i++) {
    const Stream *stream = input_of(answer, i, err);
    if (!stream) return false;
    if (!str_is(answer->inputs[i].incarnation, stream->log->incarnation))
      return fail(err, ERROR_CONFLICT, "'%s' was deleted while the query ran", stream_name(stream));
    if (!feed_load(&answer->inputs[i].feed, &answer->caller, stream, answer->inputs[i].end, err))
      return false;
    answer->loaded &= answer->inputs[i].feed.cursor >= answer->inputs[i].end;
  }
  uv_queue_work(answer->node->loop, &answer->work, take_turn, end_turn);
  return true;
}

static void end_turn(uv_work_t *work, UNUSED int status) {
  Answer *answer = work->data;
  Error *err = &answer->error;
  if (!answer->failed && !answer->loaded) {
    if (!watchdog_must_stop(&answer->watchdog, err) && begin_turn(answer, err)) return;
    answer->failed = true;
  }
  if (answer->failed)
    reply_error(answer->request, err->code == ERROR_LIMIT ? 422 : 0, err);
  else
    reply(answer->request, 200,
          arena_printf(&answer->request->message.arena, "%s; charset=utf-8",
                       format_media_type(answer->format))
              .ptr,
          buf_str(&answer->text));
  answer_free(answer);
}

void answers_cancel(Node *node) {
  LIST_EACH(link, &node->answers) {
    CONTAINER_OF(link, Answer, link)->watchdog.is_cancelled = true;
    list_remove(link);
  }
}

static bool read_query_text(Request *request, Str *text, Error *err) {
  Str rest = request_header(request, "Content-Type");
  Str type = str_trim(str_cut(&rest, ';'));
  Str body = buf_str(&request->message.body);
  *text = body;
  bool posted = !strcmp(request->method, "POST");
  if (posted && str_eq_nocase(type, STR("application/sparql-query"))) return true;
  if (posted && !str_eq_nocase(type, STR("application/x-www-form-urlencoded")))
    return fail(err, ERROR_UNSUPPORTED,
                "POST a query as application/sparql-query, or as a form with a 'query' field");
  if (posted) request_add_parameters(request, body);
  size_t count = 0;
  VEC_EACH(parameter, &request->parameters) count += str_is(parameter->name, "query");
  *text = request_parameter(request, "query");
  return count == 1 ||
         fail(err, ERROR_INVALID, "give exactly one 'query'; this endpoint does not update");
}

// The protocol's dataset replaces the query's own.
static void read_dataset(const Request *request, Query *query) {
  References from = {0};
  References named = {0};
  VEC_EACH(parameter, &request->parameters) {
    Reference graph = {arena_str(&query->arena, parameter->value), NULL};
    if (graph.iri.len && str_is(parameter->name, "default-graph-uri"))
      arena_push(&query->arena, &from, graph);
    if (graph.iri.len && str_is(parameter->name, "named-graph-uri"))
      arena_push(&query->arena, &named, graph);
  }
  if (!from.len && !named.len) return;
  query->from = from;
  query->from_named = named;
}

static Format choose_format(Request *request, const Query *query) {
  if (query->form == FORM_CONSTRUCT) return request_choose_syntax(request, FORMAT_TURTLE);
  const Format formats[] = {FORMAT_JSON, FORMAT_XML, FORMAT_CSV, FORMAT_TSV, FORMAT_XML};
  return request_choose_format(request, formats, COUNT_OF(formats), "application/xml");
}

static bool open_inputs(Answer *answer, Time now, Error *err) {
  for (size_t i = 0; i < answer->query->streams.len; i++) {
    Stream *stream = input_of(answer, i, err);
    if (!stream) return false;
    // The newest elements by time are among the last to arrive, or not yet behind the watermark.
    Fill fill = fill_for(answer->query, i, now);
    Time settled = MIN(now, stream->log->durable.mark.time);
    int64_t by_time = 0;
    answer->inputs[i].incarnation =
        arena_str(&answer->query->arena, str_of(stream->log->incarnation));
    answer->inputs[i].end = stream->log->durable.next;
    int64_t *cursor = &answer->inputs[i].feed.cursor;
    if (!stream_find_fill(stream, now, fill, &by_time, err) ||
        !caller_find_fill(&answer->caller, stream, settled, (Fill){.count = fill.count}, cursor,
                          err))
      return false;
    if (!fill.count || by_time < *cursor) *cursor = by_time;
  }
  return true;
}

static bool prepare(const Exchange *x, Answer *answer, Str text, Error *err) {
  Node *node = x->node;
  Query *query = answer->query = references_parse(node->config, node->base, text, NULL, err);
  if (!query) return false;
  Buf aliases = {0};
  if (node->cluster) roster_find_urls(node->cluster->roster, text, &aliases);
  references_resolve_aliases(query, node->base, buf_str(&aliases));
  buf_free(&aliases);
  read_dataset(x->request, query);
  if (!query_is_allowed(&x->caller, query, err)) return false;
  Known known = node_known(&x->caller);
  bool exists = references_check(&known, query, err);
  vec_free(&known.streams);
  vec_free(&known.graphs);
  if (!exists) return false;
  EngineOptions options = {watchdog_start(&answer->watchdog, node->config, "the query"),
                           service_over_http(), .once = true, .now = clock_wall()};
  answer->engine = engine_new((const Query *const *)&query, 1, &options, err);
  Dataset dataset = {0};
  if (!answer->engine ||
      !graphs_dataset(&node->graphs, &x->caller, query, node->graphs.epoch, &dataset, err))
    return false;
  engine_set_dataset(answer->engine, &dataset);
  answer->format = choose_format(x->request, query);
  return open_inputs(answer, options.now, err);
}

bool answer_sparql(const Exchange *x, Error *err) {
  Request *request = x->request;
  if (strcmp(request->method, "POST") != 0 && !request->parameters.len)
    return reply_description(request, 200, service_description(x), err);
  size_t running = 0;
  LIST_EACH(link, &x->node->answers) running++;
  if (running >= MAX_ANSWERS)
    return fail(err, ERROR_SYSTEM, "the node is answering its limit of %d queries; try again",
                MAX_ANSWERS);
  Str text;
  if (!read_query_text(request, &text, err)) return false;
  Answer *answer = NEW(Answer);
  answer->work.data = answer;
  answer->node = x->node;
  answer->request = request;
  answer->caller = x->caller;
  list_add(&x->node->answers, &answer->link);
  if (prepare(x, answer, text, err) && begin_turn(answer, err)) return true;
  answer_free(answer);
  return false;
}
