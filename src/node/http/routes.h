// A node's HTTP interface.
#pragma once

#include "net/websocket.h"
#include "node/node.h"

// A request that has been matched to a route.
typedef struct {
  Node *node;
  Request *request;
  const char *name; // the NAME in the path, or NULL
  Str part;         // what a second * in the route stands for
  const char *base; // the node's URL as this caller knows it
  Caller caller;
  bool is_admin;
} Exchange;

// Answers the request, now or later, or returns false for the caller to answer with the error.
typedef bool Handler(const Exchange *x, Error *err);

// A RequestHandler whose `self` is the node.
void routes_handle(void *self, Request *request);
// If a parse has just failed for want of a remote context, routes the request again once that has
// come.
bool routes_retry_for_context(const Exchange *x);

// access.c: refuses callers that must not reach the node, and fills in who they are, and `base`.
MUST_USE bool access_admit(Exchange *x, Error *err);

// replies.c
// Takes over `json`.
void reply_json(Request *request, int status, const char *type, json_t *json);
// A JSON-LD document, which it takes over, in that syntax or the one that the caller prefers.
MUST_USE bool reply_description(Request *request, int status, json_t *document, Error *err);
void reply_graph(Request *request, const Graph *graph);
// By Accept, with the first as the default. The last format goes by the media type `alias`.
Format request_choose_format(Request *request, const Format formats[], size_t count,
                             const char *alias);
Format request_choose_syntax(Request *request, Format usual);
// The syntax of the body; unknown if the caller did not really say, and the bytes must tell.
MUST_USE bool request_format(const Request *request, Format *format, Error *err);
// Leaves `time` as it is if the parameter is not given.
MUST_USE bool request_time(const Request *request, const char *name, const Stream *stream,
                           Time *time, Error *err);

// descriptors.c
json_t *descriptor_of(const Exchange *x, const Stream *stream);
json_t *service_description(const Exchange *x);
Handler get_catalog, get_descriptor;

// streams.c, append.c, queries.c, graphs.c
Handler put_stream, post_stream, delete_stream, get_shapes;
Handler get_queries, put_query, get_query, delete_query;
Handler put_graph, get_graph, delete_graph;
// Checks and defines the stream that the path names, taking over the settings.
MUST_USE Stream *define_stream(const Exchange *x, json_t *given, Error *err);
MUST_USE bool reply_defined(const Exchange *x, const Stream *stream, bool created, Error *err);

MUST_USE Stream *require_query(const Exchange *x, Error *err);
json_t *query_status(const Exchange *x, const Stream *stream);

// dashboard.c
// The path to route a request by: its own, unless it is a browser's for `/`.
Str dashboard_reroute(const Request *request);
Handler get_dashboard_file, get_boards;

// observers.c
Handler post_query, get_observers, get_observer, delete_observer;

// wishes.c
typedef struct {
  int64_t position;
  Time since, until;
  Time begin; // the watermark at the moment that `fill` named
  bool by_time;
} Wishes;

// Reads `from`, or else takes `usual` for it.
MUST_USE bool request_position(const Request *request, Stream *stream, Str usual, int64_t *position,
                               Error *err);
MUST_USE bool request_wishes(const Exchange *x, Stream *stream, Str usual, Wishes *wishes,
                             Error *err);
MUST_USE bool position_check(const Stream *stream, int64_t position, Error *err);

// pull.c and ldes.c
#define LINES_TYPE "application/x-ndjson; charset=utf-8"
typedef struct {
  int64_t position, limit;
  size_t size; // at which it is full
  Time until;
  int64_t end; // a position to stop at, or 0
  int64_t count;
  Buf text;
} Page;

MUST_USE bool page_fill(Page *page, const Caller *caller, const Stream *stream, Error *err);
Handler get_elements, get_element, get_rejects, get_ldes;

// push.c
Handler get_websocket, get_events;
bool subscribers_are_current(const Stream *stream);
void subscribers_dismiss(Stream *stream);
// Dismisses those that have lost their right to read.
void subscribers_review(Stream *stream);

// publisher.c
typedef struct Publisher Publisher;
Handler get_publish;
MUST_USE Publisher *publisher_new(const Caller *caller, Stream *stream, WebSocket *socket);
void publisher_take(Publisher *publisher, Str message);
void publishers_review(Stream *stream);
void publisher_free(Publisher *publisher);
void publishers_dismiss(Stream *stream, const char *reason);

// sparql.c, metrics.c and lineage.c
Handler get_lineage, answer_sparql, get_metrics, get_health;
void answers_cancel(Node *node);
void inquiries_cancel(Node *node);
