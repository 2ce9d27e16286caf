#include "node/queries/references.h"

#include "engine/engine.h"
#include "node/config/settings.h"
#include "node/queries/service.h"
#include "reason/ontology.h"
#include "reason/rules.h"
#include "syntax/parser.h"

static bool apply_ontologies(const Config *config, const char *own, Query *query, Error *err) {
  Dataset graphs = {0};
  VEC_EACH(entry, &config->ontologies) dataset_add(&graphs, entry->graph, STR_NONE, true);
  bool ok = ontology_adopt(query, &graphs, FORMAT_TURTLE, str_of(own), err);
  dataset_free(&graphs);
  return ok;
}

void references_resolve_aliases(Query *query, const char *base, Str aliases) {
  while (aliases.len) {
    const char *alias = arena_str(&query->arena, str_cut(&aliases, ' ')).ptr;
    VEC_EACH(stream, &query->streams) {
      Str name = references_stream_name(alias, stream->iri);
      if (name.ptr)
        stream->iri = arena_printf(&query->arena, "%s/streams/%.*s", base, STR_ARG(name));
    }
  }
}

Query *references_parse(const Config *config, const char *base, Str text, const Settings *settings,
                        Error *err) {
  char *streams = mem_printf("%s/streams/", base);
  Query *query = settings && settings->rules
                     ? rules_parse(text, &(RulesOptions){str_of(streams), settings->unit}, err)
                     : query_parse(text, str_of(streams), err);
  free(streams);
  if (query && settings) references_resolve_aliases(query, base, str_of(settings->aliases));
  if (!query || apply_ontologies(config, settings ? settings->ontology : NULL, query, err))
    return query;
  query_free(query);
  return NULL;
}

RowRule *references_row_rule(const Config *config, const char *base, const char *pattern,
                             Error *err) {
  char *text = row_rule_text(pattern);
  RowRule *rule = row_rule_new(references_parse(config, base, str_of(text), NULL, err), err);
  free(text);
  if (!rule) error_prefix(err, "in the row rule");
  if (!rule) err->column = 0;
  return rule;
}

static Str name_under(const char *base, Str folder, Str iri) {
  if (!str_starts(iri, str_of(base)) || !str_starts(str_from(iri, strlen(base)), folder))
    return STR_NONE;
  return str_from(iri, strlen(base) + folder.len);
}

Str references_stream_name(const char *base, Str iri) {
  return name_under(base, STR("/streams/"), iri);
}

bool references_is_graph(const char *base, Str iri, KnownGraph graph) {
  return str_is(name_under(base, STR("/graphs/"), iri), graph.name) ||
         str_is(references_stream_name(base, iri), graph.name) ||
         (graph.iri && str_is(iri, graph.iri));
}

static const KnownStream *find_stream(const Known *known, Str name) {
  VEC_EACH(stream, &known->streams)
    if (str_is(name, stream->name)) return stream;
  return NULL;
}

static bool refuse_unknown(const char *kind, const Nearest *nearest, Error *err) {
  error_set(err, ERROR_INVALID, "this node has no %s '%.*s'", kind, STR_SHORT(nearest->wanted));
  error_suggest(err, nearest);
  return false;
}

static bool check_stream(const Known *known, Str iri, Error *err) {
  Nearest nearest = {.wanted = references_stream_name(known->base, iri)};
  if (!nearest.wanted.ptr) return url_check(iri, err);
  if (find_stream(known, nearest.wanted)) return true;
  VEC_EACH(stream, &known->streams) nearest_offer(&nearest, str_of(stream->name));
  return refuse_unknown("stream", &nearest, err);
}

static bool check_graph(const Known *known, Str iri, Error *err) {
  const char *slash = str_starts(iri, str_of(known->base)) ? memrchr(iri.ptr, '/', iri.len) : NULL;
  Nearest nearest = {.wanted = slash ? str_between(slash + 1, str_end(iri)) : iri};
  VEC_EACH(graph, &known->graphs) {
    if (references_is_graph(known->base, iri, *graph)) return true;
    nearest_offer(&nearest, str_of(graph->name));
  }
  return refuse_unknown("graph", &nearest, err);
}

bool references_check(const Known *known, const Query *query, Error *err) {
  const References *lists[] = {&query->streams, &query->from, &query->from_named};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    VEC_EACH(reference, lists[i]) {
      if ((i ? check_graph : check_stream)(known, reference->iri, err)) continue;
      if (reference->where) error_locate(err, query->text, reference->where);
      return false;
    }
  }
  return true;
}

static bool reads(const Known *known, const Query *query, const char *name, bool *visited) {
  VEC_EACH(input, &query->streams) {
    Str local = references_stream_name(known->base, input->iri);
    if (str_is(local, name)) return true;
    const KnownStream *stream = find_stream(known, local);
    if (!stream || !stream->query || visited[stream - known->streams.items]) continue;
    visited[stream - known->streams.items] = true;
    if (reads(known, stream->query, name, visited)) return true;
  }
  return false;
}

bool references_check_standing(const Known *known, const char *name, const Query *query,
                               Error *err) {
  if (!query_is_continuous(query))
    return fail(err, ERROR_INVALID,
                query->unit
                    ? "the program reads no stream; add #input p(X) from <stream> { ... }."
                    : "the query has no window; add FROM NAMED WINDOW <w> ON <stream> [RANGE ...]");
  bool *visited = mem_zeroed(known->streams.len, sizeof *visited);
  bool circular = reads(known, query, name, visited);
  free(visited);
  if (circular) return fail(err, ERROR_INVALID, "the query would read its own output, '%s'", name);
  Engine *trial = engine_new(&query, 1, &(EngineOptions){.service = service_over_http()}, err);
  engine_free(trial);
  return trial && references_check(known, query, err);
}
