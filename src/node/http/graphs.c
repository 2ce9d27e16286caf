#include "node/http/routes.h"

#include "syntax/load.h"

static StaticGraph *require_graph(const Exchange *x, Error *err) {
  StaticGraph *found = graphs_find(&x->node->graphs, str_of(x->name));
  if (found) return found;
  Nearest nearest = {.wanted = str_of(x->name)};
  VEC_EACH(entry, &x->node->graphs.entries)
    if (graph_is_current(entry) && x->is_admin)
      nearest_offer(&nearest, str_of(entry->version.name));
  error_set(err, ERROR_NOT_FOUND, "there is no graph '%s'", x->name);
  error_suggest(err, &nearest);
  return NULL;
}

bool get_graph(const Exchange *x, Error *err) {
  StaticGraph *entry = require_graph(x, err);
  const Graph *graph = entry ? graphs_load(&x->node->graphs, entry, err) : NULL;
  if (graph) reply_graph(x->request, graph);
  return graph != NULL;
}

bool put_graph(const Exchange *x, Error *err) {
  Node *node = x->node;
  ParserOptions options = {
      .base = arena_printf(&x->request->message.arena, "%s/graphs/%s", node->base, x->name),
      .loader = contexts_loader(&node->contexts)};
  if (!request_format(x->request, &options.format, err)) return false;
  Graph *graph = load_graph(&options, buf_str(&x->request->message.body), err);
  if (!graph) return routes_retry_for_context(x);
  bool created = !graphs_find(&node->graphs, str_of(x->name));
  bool ok = graphs_put(&node->graphs, x->name, graph, err);
  graph_release(graph);
  if (ok) reply(x->request, created ? 201 : 204, NULL, STR_NONE);
  return ok;
}

bool delete_graph(const Exchange *x, Error *err) {
  if (!require_graph(x, err) || !graphs_put(&x->node->graphs, x->name, NULL, err)) return false;
  reply(x->request, 204, NULL, STR_NONE);
  return true;
}
