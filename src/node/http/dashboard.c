// The dashboard's files, which hold no data and so are public, and its boards.
#include "node/http/routes.h"

#include "base/embedded.h"

#define PAGE "index.html"

// Only the node's own files run or style the page. It may connect anywhere, to read other nodes.
#define POLICY                                                                                     \
  "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "                \
  "connect-src http: https: ws: wss:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

static bool wants_page(const Request *request) {
  static const char *const types[] = {"application/ld+json", "application/json", "text/turtle",
                                      "text/html"};
  return str_is(request->path, "/") &&
         request_choose(request, types, COUNT_OF(types)) == COUNT_OF(types) - 1;
}

Str dashboard_reroute(const Request *request) {
  return wants_page(request) ? STR("/dashboard/" PAGE) : request->path;
}

static const char *media_type_of(Str name) {
  static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                         {".js", "text/javascript; charset=utf-8"},
                                         {".css", "text/css; charset=utf-8"},
                                         {".svg", "image/svg+xml"}};
  for (size_t i = 0; i < COUNT_OF(types); i++)
    if (str_ends(name, str_of(types[i][0]))) return types[i][1];
  return NULL;
}

bool get_dashboard_file(const Exchange *x, Error *err) {
  Request *request = x->request;
  Arena *arena = &request->message.arena;
  Str content = embedded_file(arena_printf(arena, "src/web/%s", x->name).ptr);
  if (!content.ptr) content = embedded_file(arena_printf(arena, "system/%s", x->name).ptr);
  const char *type = media_type_of(str_of(x->name));
  bool is_page = !strcmp(x->name, PAGE); // whose relative links hold only at /
  if (!content.ptr || !type || (is_page && !wants_page(request)))
    return fail(err, ERROR_NOT_FOUND, "there is no such file; the dashboard is at /");
  if (is_page) reply_header(request, "Vary", "Accept");
  reply_header(request, "Content-Security-Policy", POLICY);
  reply_header(request, "X-Content-Type-Options", "nosniff");
  reply_header(request, "Referrer-Policy", "strict-origin");
  reply_header(request, "Cache-Control", "no-cache");
  reply(request, 200, type, content);
  return true;
}

// Whether the caller may read each local stream that some part of a board names.
static bool may_show(const Exchange *x, json_t *part) {
  const char *stream = json_string_value(json_object_get(part, "stream"));
  bool may = !stream || strchr(stream, ':') || caller_may(&x->caller, RIGHT_READ, stream);
  for (size_t i = 0; i < json_array_size(part); i++)
    may = may && may_show(x, json_array_get(part, i));
  return may && (!json_is_object(part) || (may_show(x, json_object_get(part, "panels")) &&
                                           may_show(x, json_object_get(part, "layers"))));
}

bool get_boards(const Exchange *x, UNUSED Error *err) {
  json_t *all = json_loads(x->node->config->boards ? x->node->config->boards : "{}", 0, NULL);
  json_t *shown = json_object();
  const char *name = NULL;
  json_t *board = NULL;
  json_object_foreach(caller_user(&x->caller) || !x->node->config->has_users ? all : NULL, name,
                      board)
    if (may_show(x, board)) json_object_set(shown, name, board);
  json_decref(all);
  reply_json(x->request, 200, "application/json", shown);
  return true;
}
