// Static graphs, which make up the dataset as they do on a node.
#include "api/handle.h"

#include "rdf/iri.h"
#include "syntax/load.h"

static LoadedGraph *find(const WespQuery *handle, Str iri) {
  VEC_EACH(loaded, &handle->graphs)
    if (str_eq(loaded->iri, iri)) return loaded;
  return NULL;
}

static bool lists_graphs(const Query *query) { return query->from.len || query->from_named.len; }

// A graph that FROM leaves out would match nothing, in silence.
static bool check_wanted(const Query *query, Str iri, Error *err) {
  if (!lists_graphs(query)) return true;
  if (!iri.len) return fail(err, ERROR_INVALID, "the query has FROM, so each graph needs its IRI");
  Nearest nearest = {.wanted = iri};
  VEC_EACH(listed, &query->from) nearest_offer(&nearest, listed->iri);
  VEC_EACH(listed, &query->from_named) nearest_offer(&nearest, listed->iri);
  if (str_eq(nearest.best, iri)) return true;
  error_set(err, ERROR_NOT_FOUND, "the query reads no graph <%.*s>", STR_SHORT(iri));
  error_suggest(err, &nearest);
  return false;
}

static bool load(WespQuery *handle, const char *name, Str data, Error *err) {
  Str base = handle->query->base;
  Str iri = name ? iri_resolve(&handle->report_arena, base, str_of(name)) : STR_NONE;
  if (!check_wanted(handle->query, iri, err)) return false;
  Graph *graph = load_graph(&(ParserOptions){.base = base}, data, err);
  if (!graph) return false;
  LoadedGraph *old = find(handle, iri);
  if (old) {
    graph_release(old->graph);
    old->graph = graph;
  } else {
    arena_push(&handle->arena, &handle->graphs,
               (LoadedGraph){name ? arena_str(&handle->arena, iri) : STR_NONE, graph});
  }
  handle->graphs_changed = true;
  return true;
}

bool wesp_load(WespQuery *query, const char *iri, const char *data, size_t size, WespError *error) {
  locale_t host = api_enter();
  Error err;
  bool ok = load(query, iri, (Str){size ? data : "", size}, &err);
  api_drop_report(query);
  return api_leave(host, ok, &err, error);
}

static bool add_listed(const WespQuery *handle, const References *list, bool named,
                       Dataset *dataset, Error *err) {
  VEC_EACH(listed, list) {
    const LoadedGraph *loaded = find(handle, listed->iri);
    if (!loaded)
      return fail(err, ERROR_NOT_FOUND, "the graph <%.*s> has not been given to wesp_load",
                  STR_SHORT(listed->iri));
    dataset_add(dataset, loaded->graph, named ? loaded->iri : STR_NONE, !named);
  }
  return true;
}

bool api_commit_graphs(WespQuery *handle, Error *err) {
  if (!handle->graphs_changed) return true;
  const Query *query = handle->query;
  Dataset dataset = {0};
  if (!lists_graphs(query))
    VEC_EACH(loaded, &handle->graphs) dataset_add(&dataset, loaded->graph, loaded->iri, true);
  bool ok = add_listed(handle, &query->from, false, &dataset, err) &&
            add_listed(handle, &query->from_named, true, &dataset, err);
  if (ok) engine_set_dataset(handle->engine, &dataset);
  dataset_free(&dataset);
  handle->graphs_changed = !ok;
  return ok;
}
