#include "node/graphs.h"

#include <inttypes.h>

#include "syntax/load.h"
#include "syntax/writer.h"

// A stored graph that came from the configuration starts with this, and goes when it leaves there.
#define CONFIGURED_MARK "# configured\n"
// One that came from an element starts with a line of this and its timestamp.
#define STAMP_MARK "# stamped "

StaticGraph *graphs_find(const Graphs *graphs, Str name) {
  VEC_EACH(entry, &graphs->entries)
    if (graph_is_current(entry) && str_is(name, entry->version.name)) return entry;
  return NULL;
}

static const GraphConfig *find_configured(const Graphs *graphs, Str name) {
  VEC_EACH(entry, &graphs->config->graphs)
    if (str_is(name, entry->name)) return entry;
  return NULL;
}

KnownGraph graphs_known(const Graphs *graphs, const StaticGraph *entry) {
  const GraphConfig *configured = find_configured(graphs, str_of(entry->version.name));
  return (KnownGraph){entry->version.name, configured ? configured->iri : NULL};
}

Graph *graphs_load(Graphs *graphs, StaticGraph *entry, Error *err) {
  Buf text = {0};
  if (!entry->graph && store_read_graph(graphs->store, &entry->version, &text, err))
    entry->graph = load_graph(&(ParserOptions){.format = FORMAT_NTRIPLES}, buf_str(&text), err);
  buf_free(&text);
  return entry->graph;
}

static void serialise(const Graphs *graphs, const char *name, const Graph *graph, Buf *text) {
  if (find_configured(graphs, str_of(name))) buf_add_text(text, CONFIGURED_MARK);
  write_graph(text, FORMAT_NTRIPLES, graph);
}

static void entry_free(StaticGraph *entry) {
  free(entry->version.name);
  graph_release(entry->graph);
}

bool graphs_refresh(Graphs *graphs, Error *err) {
  GraphVersions versions = {0};
  int64_t epoch = 0;
  bool ok = store_list_graphs(graphs->store, &versions, &epoch, err);
  size_t at = 0;
  for (size_t i = 0; ok && i < graphs->entries.len; i++) {
    StaticGraph *entry = &graphs->entries.items[i];
    while (at < versions.len && versions.items[at].since < entry->version.since) at++;
    // One that is not listed was deleted while this worker was cut off from its cluster.
    bool is_listed = at < versions.len && versions.items[at].since == entry->version.since;
    int64_t until = is_listed ? versions.items[at].until : MIN(entry->version.until, epoch);
    if (until == entry->version.until) continue;
    entry->version.until = until;
    graph_release(entry->graph);
    entry->graph = NULL;
  }
  VEC_EACH(version, &versions) {
    if (ok && version->since > graphs->epoch)
      vec_push(&graphs->entries, (StaticGraph){*version, NULL, NO_TIME});
    else
      free(version->name);
  }
  vec_free(&versions);
  if (ok) graphs->epoch = MAX(graphs->epoch, epoch);
  return ok;
}

static bool put_text(Graphs *graphs, const char *name, Graph *graph, Str text, Error *err) {
  bool ok = store_write_graph(graphs->store, name, text, err) && graphs_refresh(graphs, err);
  // Workers all load the stored text, so that they agree on its blank nodes.
  StaticGraph *entry =
      ok && graph && !graphs->config->cluster ? graphs_find(graphs, str_of(name)) : NULL;
  if (entry) entry->graph = graph_retain(graph);
  return ok;
}

bool graphs_put(Graphs *graphs, const char *name, Graph *graph, Error *err) {
  Buf text = {0};
  if (graph) serialise(graphs, name, graph, &text);
  bool ok = put_text(graphs, name, graph, graph ? buf_str(&text) : STR_NONE, err);
  buf_free(&text);
  return ok;
}

// Stores, replaces or deletes one graph, as the configuration now has it.
static bool reconcile(Graphs *graphs, const char *name, Error *err) {
  const GraphConfig *wanted = find_configured(graphs, str_of(name));
  StaticGraph *entry = graphs_find(graphs, str_of(name));
  Buf stored = {0};
  Buf text = {0};
  bool ok = !entry || store_read_graph(graphs->store, &entry->version, &stored, err);
  if (wanted) serialise(graphs, name, wanted->graph, &text);
  bool changed =
      wanted ? !str_eq(buf_str(&stored), buf_str(&text))
             : !graphs->config->cluster && str_starts(buf_str(&stored), STR(CONFIGURED_MARK));
  if (ok && changed)
    ok = graphs_put(graphs, name, wanted ? wanted->graph : NULL, err);
  else if (wanted && entry && !entry->graph && !graphs->config->cluster)
    entry->graph = graph_retain(wanted->graph);
  buf_free(&stored);
  buf_free(&text);
  return ok;
}

static char *name_after(const char *stream, const Term *element) {
  Str tail = {str_end(element->text), 0};
  while (element->kind == TERM_IRI && tail.len < MIN(element->text.len, 60) &&
         (is_alnum(tail.ptr[-1]) || is_one_of(tail.ptr[-1], "-_.")))
    tail = (Str){tail.ptr - 1, tail.len + 1};
  return mem_printf("%s%s%.*s", stream, tail.len ? "." : "", STR_ARG(tail));
}

// Removes it from the text. NO_TIME if there is none.
static Time cut_stamp(Str *text) {
  if (!str_starts(*text, STR(STAMP_MARK))) return NO_TIME;
  return strtoll(str_cut(text, '\n').ptr + strlen(STAMP_MARK), NULL, 10);
}

// A map that is broadcast every second seldom changes, and queries start anew when it does. An
// older one that comes late, or again, must not undo the change.
static bool put_if_news(Graphs *graphs, const char *name, Graph *graph, Time time, Error *err) {
  StaticGraph *entry = graphs_find(graphs, str_of(name));
  if (find_configured(graphs, str_of(name)))
    return fail(err, ERROR_CONFLICT, "the graph '%s' is in the configuration", name);
  Buf stored = {0};
  Buf text = {0};
  bool ok = !entry || store_read_graph(graphs->store, &entry->version, &stored, err);
  Str old = buf_str(&stored);
  Time newest = cut_stamp(&old);
  if (entry) newest = MAX(newest, entry->restated);
  if (time == NO_TIME) time = MAX(clock_wall(), newest);
  buf_printf(&text, STAMP_MARK "%" PRId64 "\n", time);
  size_t start = text.len;
  serialise(graphs, name, graph, &text);
  if (entry && str_eq(old, str_from(buf_str(&text), start)))
    entry->restated = MAX(time, newest);
  else if (ok && time >= newest)
    ok = put_text(graphs, name, graph, buf_str(&text), err);
  buf_free(&stored);
  buf_free(&text);
  return ok;
}

bool graphs_take(Graphs *graphs, const char *stream, const Elements *elements, Error *err) {
  bool ok = true;
  for (size_t i = 0; ok && i < elements->list.len; i++) {
    const Element *element = &elements->list.items[i];
    Graph *graph = graph_new();
    for (size_t t = 0; t < element->graph_size; t++) graph_add(graph, &element->triples[t]);
    char *name = name_after(stream, element->name);
    ok = put_if_news(graphs, name, graph, element->time, err);
    free(name);
    graph_release(graph);
  }
  return ok;
}

bool graphs_open(Graphs *graphs, Store *store, const Config *config, const char *base, Error *err) {
  *graphs = (Graphs){store, config, .base = base};
  return graphs_refresh(graphs, err) && graphs_configure(graphs, err);
}

bool graphs_configure(Graphs *graphs, Error *err) {
  bool ok = true;
  for (size_t i = 0; ok && i < graphs->entries.len; i++) {
    const StaticGraph *entry = &graphs->entries.items[i];
    ok = !graph_is_current(entry) || find_configured(graphs, str_of(entry->version.name)) ||
         reconcile(graphs, entry->version.name, err);
  }
  VEC_EACH(entry, &graphs->config->graphs) ok = ok && reconcile(graphs, entry->name, err);
  return ok;
}

void graphs_free(Graphs *graphs) {
  VEC_EACH(entry, &graphs->entries) entry_free(entry);
  vec_free(&graphs->entries);
}

static bool was_current(const StaticGraph *entry, int64_t epoch) {
  return entry->version.since <= epoch && epoch < entry->version.until;
}

static bool add(Graphs *graphs, StaticGraph *entry, Str name, bool in_default, Dataset *dataset,
                Error *err) {
  Graph *graph = graphs_load(graphs, entry, err);
  if (graph) dataset_add(dataset, graph, name, in_default);
  return graph != NULL;
}

bool graphs_dataset(Graphs *graphs, const Caller *caller, const Query *query, int64_t epoch,
                    Dataset *dataset, Error *err) {
  bool ok = true;
  VEC_EACH(entry, &graphs->entries) {
    if (!was_current(entry, epoch) ||
        !caller_may_use_graph(caller, RIGHT_QUERY, entry->version.name))
      continue;
    KnownGraph known = graphs_known(graphs, entry);
    VEC_EACH(from, &query->from)
      ok = ok && (!references_is_graph(graphs->base, from->iri, known) ||
                  add(graphs, entry, STR_NONE, true, dataset, err));
    VEC_EACH(from, &query->from_named)
      ok = ok && (!references_is_graph(graphs->base, from->iri, known) ||
                  add(graphs, entry, from->iri, false, dataset, err));
    if (query->from.len || query->from_named.len) continue;
    char *url = mem_printf("%s/graphs/%s", graphs->base, known.name);
    Str name = str_of(known.iri ? known.iri : url);
    VEC_EACH(used, &query->graph_names)
      if (references_is_graph(graphs->base, *used, known)) name = *used;
    ok = ok && add(graphs, entry, name, true, dataset, err);
    free(url);
  }
  if (!ok) dataset_free(dataset);
  return ok;
}

bool graphs_have_old(const Graphs *graphs) {
  VEC_EACH(entry, &graphs->entries)
    if (!graph_is_current(entry)) return true;
  return false;
}

void graphs_prune(Graphs *graphs, const int64_t *epochs, size_t count) {
  // Another worker's query may be moving to a later epoch, and it may not have said so yet.
  bool is_shared = graphs->config->cluster;
  if (is_shared && clock_steady() - graphs->pruned < MINUTE) return;
  int64_t settled = is_shared ? graphs->settled : INT64_MAX - 1;
  graphs->pruned = clock_steady();
  graphs->settled = graphs->epoch;
  for (size_t i = graphs->entries.len; i-- > 0;) {
    StaticGraph *entry = &graphs->entries.items[i];
    bool needed = entry->version.until > settled;
    for (size_t e = 0; e < count; e++)
      needed |= is_shared ? entry->version.until > epochs[e] : was_current(entry, epochs[e]);
    Error err;
    if (needed || !store_forget_graph(graphs->store, &entry->version, &err)) continue;
    entry_free(entry);
    vec_remove(&graphs->entries, i, 1);
  }
}
