#include "node/http/routes.h"

#include "node/cluster/cluster.h"
#include "rdf/iri.h"

// Who may use a route. The handler of one that is open to ANYONE shows only what the caller may
// see.
typedef enum {
  PUBLIC,
  ANYONE,
  READS,
  READS_ALL,
  APPENDS,
  REGISTERS,
  OWNS,
  READS_GRAPH,
  WRITES_GRAPH,
  ADMIN
} Access;

typedef struct {
  const char *method;
  const char *path;       // a * stands for one segment; the first is the NAME
  const char *parameters; // those that it takes, separated by spaces; "*" for any
  Access access;
  Handler *handle;
} Route;

static const Route routes[] = {
    {"GET", "/", "", ANYONE, get_catalog},
    {"GET", "/streams", "", ANYONE, get_catalog},
    {"GET", "/streams/*", "", READS, get_descriptor},
    {"PUT", "/streams/*", "", ADMIN, put_stream},
    {"POST", "/streams/*", "until", APPENDS, post_stream},
    {"DELETE", "/streams/*", "", ADMIN, delete_stream},
    {"GET", "/streams/*/ws", "from until order fill incarnation access_token", READS,
     get_websocket},
    {"GET", "/streams/*/sse", "from until order incarnation access_token", READS, get_events},
    {"GET", "/streams/*/elements", "from until order after limit fill incarnation", READS,
     get_elements},
    {"GET", "/streams/*/publish", "access_token", APPENDS, get_publish},
    {"GET", "/streams/*/rejects", "from until limit", READS_ALL, get_rejects},
    {"GET", "/streams/*/lineage", "format of", READS, get_lineage},
    {"GET", "/streams/*/shapes", "", READS, get_shapes},
    {"GET", "/streams/*/ldes", "from incarnation", READS, get_ldes},
    {"GET", "/streams/*/elements/*", "", READS, get_element},
    {"GET", "/queries", "", ANYONE, get_queries},
    {"GET", "/queries/*", "", READS, get_query},
    {"PUT", "/queries/*", "from", REGISTERS, put_query},
    {"POST", "/queries/*", "action callback callbackUrl url", OWNS, post_query},
    {"DELETE", "/queries/*", "", OWNS, delete_query},
    {"GET", "/queries/*/observers", "", ADMIN, get_observers},
    {"GET", "/queries/*/observers/*", "", ADMIN, get_observer},
    {"DELETE", "/queries/*/observers/*", "", ADMIN, delete_observer},
    {"GET", "/graphs/*", "", READS_GRAPH, get_graph},
    {"PUT", "/graphs/*", "", WRITES_GRAPH, put_graph},
    {"DELETE", "/graphs/*", "", WRITES_GRAPH, delete_graph},
    {"GET", "/sparql", "*", ANYONE, answer_sparql},
    {"POST", "/sparql", "*", ANYONE, answer_sparql},
    {"GET", "/metrics", "*", ANYONE, get_metrics},
    {"GET", "/boards", "", ANYONE, get_boards},
    {"GET", "/dashboard/*", "*", PUBLIC, get_dashboard_file},
    {"GET", "/healthz", "*", PUBLIC, get_health},
};

static bool matches(const Route *route, Str path, Str *name, Str *part) {
  *name = STR_NONE;
  if (path.len > 1 && str_ends(path, STR("/"))) path.len--;
  for (Str pattern = str_of(route->path); pattern.ptr || path.ptr;) {
    if (!pattern.ptr || !path.ptr) return false;
    Str wanted = str_cut(&pattern, '/');
    Str segment = str_cut(&path, '/');
    if (str_is(wanted, "*") ? !segment.len : !str_eq(wanted, segment)) return false;
    if (str_is(wanted, "*")) *(name->ptr ? part : name) = segment;
  }
  return true;
}

// An option that is not understood must not be passed over. Names that start with _ are
// cache-busters.
static bool check_parameters(const Route *route, const Request *request, Error *err) {
  VEC_EACH(parameter, &request->parameters) {
    Nearest nearest = {.wanted = parameter->name};
    if (nearest_among(&nearest, route->parameters) || str_is(nearest.best, "*") ||
        parameter->name.ptr[0] == '_')
      continue;
    error_set(err, ERROR_INVALID, "this request takes no parameter '%.*s'",
              STR_SHORT(parameter->name));
    error_suggest(err, &nearest);
    return false;
  }
  return true;
}

static bool authorise(Access access, const Exchange *x, Error *err) {
  const Caller *caller = &x->caller;
  const char *name = x->name;
  const Stream *stream = node_find_stream(x->node, str_of(name));
  if (access <= ANYONE || x->is_admin) return true;
  switch (access) {
  case READS:
    return caller_may(caller, RIGHT_READ, name) || caller_refuse(caller, "read", name, err);
  case READS_ALL:
    return caller_may(caller, RIGHT_READ_ALL, name) ||
           caller_refuse(caller, "read all of", name, err);
  case APPENDS:
    return caller_may(caller, RIGHT_WRITE, name) || caller_refuse(caller, "write to", name, err);
  case REGISTERS:
  case OWNS:
    return caller_owns(caller, stream) ||
           (access == REGISTERS && !stream && !graphs_find(&x->node->graphs, str_of(name)) &&
            caller->kind == CALLER_BEARER) ||
           caller_refuse(caller, "change the query", name, err);
  case READS_GRAPH:
    return caller_may_use_graph(caller, RIGHT_READ, name) ||
           caller_refuse(caller, "read the graph", name, err);
  case WRITES_GRAPH:
    return caller_may_use_graph(caller, RIGHT_WRITE, name) ||
           caller_refuse(caller, "change the graph", name, err);
  default: return caller_refuse(caller, "do what takes an admin", NULL, err);
  }
}

static bool run(const Route *route, Exchange *x, Str name, Error *err) {
  if (route->access != PUBLIC && !access_admit(x, err)) return false;
  if (name.ptr) {
    name = iri_decode(&x->request->message.arena, name);
    x->name = name.ptr;
    if (!name_check(name, err)) {
      if (strcmp(route->method, "PUT") != 0) err->code = ERROR_NOT_FOUND;
      return false;
    }
  }
  // An append to a stream that is known goes by its holder, who is never behind.
  bool is_current =
      route->access == PUBLIC || (route->access == APPENDS && node_find_stream(x->node, name));
  if (x->node->cluster && !is_current) cluster_catch_up(x->node->cluster, x->name);
  return authorise(route->access, x, err) && check_parameters(route, x->request, err) &&
         route->handle(x, err);
}

// The request may be gone once it is answered, so what the audit needs is taken first.
static void run_audited(const Route *route, Exchange *x, Str name) {
  Request *request = x->request;
  bool changes = strcmp(route->method, "GET") != 0 && route->access > APPENDS;
  char *path = changes ? str_dup(request->path) : NULL;
  Address peer = changes ? request_peer(request) : (Address){0};
  Error err;
  if (run(route, x, name, &err)) {
    if (changes) audit_note(&x->caller, peer.text, route->method, str_of(path), NULL);
  } else {
    if (err.code == ERROR_UNAUTHORIZED) reply_header(request, "WWW-Authenticate", "Bearer");
    if (err.code == ERROR_TOO_OFTEN) reply_header(request, "Retry-After", "1");
    if (err.code >= ERROR_UNAUTHORIZED && err.code <= ERROR_TOO_OFTEN)
      audit_note(&x->caller, request_peer(request).text, route->method, request->path, &err);
    reply_error(request, 0, &err);
  }
  free(path);
}

// No route has the method. If any has the path, this says which methods it takes.
static void answer_otherwise(Exchange *x, Buf *methods) {
  Request *request = x->request;
  Error err;
  if (!methods->len) {
    error_set(&err, ERROR_NOT_FOUND, "there is nothing at %.*s; / lists the streams",
              STR_SHORT(request->path));
    reply_error(request, 0, &err);
    return;
  }
  reply_header(request, "Allow", "%s", buf_text(methods));
  if (strcmp(request->method, "OPTIONS") != 0) {
    error_set(&err, ERROR_INVALID, "%.*s takes %s, not %s", STR_SHORT(request->path),
              buf_text(methods), request->method);
    reply_error(request, 405, &err);
  } else if (access_admit(x, &err)) {
    reply_header(request, "Access-Control-Allow-Methods", "%s", buf_text(methods));
    reply_header(request, "Access-Control-Allow-Headers",
                 "Authorization, Content-Type, Idempotency-Key, Last-Event-ID");
    reply(request, 204, NULL, STR_NONE);
  } else {
    reply_error(request, 0, &err);
  }
}

void routes_handle(void *self, Request *request) {
  Exchange x = {self, request, .caller = {self, ANONYMOUS}};
  const char *method = strcmp(request->method, "HEAD") ? request->method : "GET";
  Buf methods = {0};
  const Route *route = routes;
  Str name;
  Str path = dashboard_reroute(request);
  for (; route < routes + COUNT_OF(routes); route++) {
    if (!matches(route, path, &name, &x.part)) continue;
    if (!strcmp(route->method, method)) break;
    buf_printf(&methods, "%s%s", methods.len ? ", " : "", route->method);
  }
  if (route == routes + COUNT_OF(routes))
    answer_otherwise(&x, &methods);
  else
    run_audited(route, &x, name);
  buf_free(&methods);
}

static void retry(void *self) {
  const Exchange *x = self;
  x->request->reply_headers.len = 0;
  routes_handle(x->node, x->request);
}

bool routes_retry_for_context(const Exchange *x) {
  return contexts_retry(&x->node->contexts, retry,
                        arena_copy(&x->request->message.arena, x, sizeof *x));
}
