#include "node/http/routes.h"

#include "rdf/iri.h"

typedef struct {
  const char *method;
  const char *path;       // a * stands for one segment; the first is the NAME
  const char *parameters; // those that it takes, separated by spaces; "*" for any
  enum { PUBLIC, READS, WRITES } access;
  Handler *handle;
} Route;

static const Route routes[] = {
    {"GET", "/", "", READS, get_catalog},
    {"GET", "/streams", "", READS, get_catalog},
    {"GET", "/streams/*", "", READS, get_descriptor},
    {"PUT", "/streams/*", "", WRITES, put_stream},
    {"POST", "/streams/*", "until", WRITES, post_stream},
    {"DELETE", "/streams/*", "", WRITES, delete_stream},
    {"GET", "/streams/*/ws", "from until order fill incarnation", READS, get_websocket},
    {"GET", "/streams/*/sse", "from until order incarnation", READS, get_events},
    {"GET", "/streams/*/elements", "from until order after limit fill incarnation", READS,
     get_elements},
    {"GET", "/streams/*/publish", "", WRITES, get_publish},
    {"GET", "/streams/*/rejects", "from until limit", READS, get_rejects},
    {"GET", "/streams/*/shapes", "", READS, get_shapes},
    {"GET", "/streams/*/ldes", "from incarnation", READS, get_ldes},
    {"GET", "/streams/*/elements/*", "", READS, get_element},
    {"GET", "/queries", "", READS, get_queries},
    {"GET", "/queries/*", "", READS, get_query},
    {"PUT", "/queries/*", "from", WRITES, put_query},
    {"POST", "/queries/*", "action callback callbackUrl url", WRITES, post_query},
    {"DELETE", "/queries/*", "", WRITES, delete_query},
    {"GET", "/queries/*/observers", "", WRITES, get_observers},
    {"GET", "/queries/*/observers/*", "", WRITES, get_observer},
    {"DELETE", "/queries/*/observers/*", "", WRITES, delete_observer},
    {"GET", "/graphs/*", "", READS, get_graph},
    {"PUT", "/graphs/*", "", WRITES, put_graph},
    {"DELETE", "/graphs/*", "", WRITES, delete_graph},
    {"GET", "/sparql", "*", READS, answer_sparql},
    {"POST", "/sparql", "*", READS, answer_sparql},
    {"GET", "/boards", "", READS, get_boards},
    {"GET", "/dashboard/*", "*", PUBLIC, get_dashboard_file},
    {"GET", "/metrics", "*", READS, get_metrics},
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
    for (Str known = str_of(route->parameters); known.len;)
      nearest_offer(&nearest, str_cut(&known, ' '));
    if (str_eq(nearest.best, parameter->name) || str_is(nearest.best, "*") ||
        parameter->name.ptr[0] == '_')
      continue;
    error_set(err, ERROR_INVALID, "this request takes no parameter '%.*s'",
              STR_SHORT(parameter->name));
    error_suggest(err, &nearest);
    return false;
  }
  return true;
}

static bool run(const Route *route, Exchange *x, Str name, Error *err) {
  if (route->access != PUBLIC && !access_admit(x, err)) return false;
  if (route->access == WRITES && !x->is_admin)
    return fail(err, ERROR_FORBIDDEN, "this node listens beyond loopback, and so is read-only");
  if (name.ptr) {
    name = iri_decode(&x->request->message.arena, name);
    x->name = name.ptr;
    if (!name_check(name, err)) {
      if (strcmp(route->method, "PUT") != 0) err->code = ERROR_NOT_FOUND;
      return false;
    }
  }
  return check_parameters(route, x->request, err) && route->handle(x, err);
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
                 "Content-Type, Idempotency-Key, Last-Event-ID");
    reply(request, 204, NULL, STR_NONE);
  } else {
    reply_error(request, 0, &err);
  }
}

void routes_handle(void *self, Request *request) {
  Exchange x = {self, .request = request};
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
  Error err;
  if (route == routes + COUNT_OF(routes))
    answer_otherwise(&x, &methods);
  else if (!run(route, &x, name, &err))
    reply_error(request, 0, &err);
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
