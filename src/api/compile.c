// Making and freeing queries.
#include "api/handle.h"

#include "rdf/iri.h"
#include "reason/ontology.h"
#include "reason/rules.h"

#define USUAL_BASE "http://localhost/streams/"

static bool parse(WespQuery *handle, Str text, const char *base, bool is_program, Error *err) {
  Str iri = str_of(base ? base : USUAL_BASE);
  if (!iri_is_absolute(iri))
    return fail(err, ERROR_INVALID, "the base '%.*s' is not an absolute IRI", STR_SHORT(iri));
  handle->query =
      is_program ? rules_parse(text, &(RulesOptions){iri}, err) : query_parse(text, iri, err);
  return handle->query != NULL;
}

static bool choose_format(WespQuery *handle, const char *name, Error *err) {
  const Query *query = handle->query;
  bool is_graph = query->form == FORM_CONSTRUCT;
  Format usual = query->unit ? FORMAT_UNKNOWN : FORMAT_JSON;
  Format format = name ? format_named(str_of(name)) : usual;
  if (is_graph && format == FORMAT_JSON) format = FORMAT_JSONLD;
  handle->writer =
      (ReportWriter){query, format, &handle->text, query->output.ptr ? query->output : query->base};
  return !name || format_is_rdf(format) || (format && !is_graph) ||
         fail(err, ERROR_INVALID,
              "expected a format among: %sjsonld trig nquads turtle ntriples; not '%.*s'",
              is_graph ? "" : "table json xml csv tsv ", STR_SHORT(str_of(name)));
}

static bool start(WespQuery *handle, const WespOptions *options, Error *err) {
  static const TimeRules usual_rules = {0};
  const Query *query = handle->query;
  if (options->lateness < 0) return fail(err, ERROR_INVALID, "the lateness cannot be negative");
  handle->lateness = MIN(options->lateness, TIME_MAX);
  VEC_EACH(warning, &query->warnings)
    arena_push(&handle->arena, &handle->warnings, arena_str(&handle->arena, *warning));
  handle->streams = ARENA_ARRAY(&handle->arena, FedStream, query->streams.len);
  for (size_t i = 0; i < query->streams.len; i++)
    handle->streams[i] =
        (FedStream){reader_new(FORMAT_UNKNOWN, query->base, (Loader){0}, &usual_rules),
                    {.horizon = DEFAULT_DEDUP},
                    .mark = TIME_MIN};
  handle->graphs_changed = true;
  handle->engine = engine_new(
      &query, 1,
      &(EngineOptions){{options->memory_limit}, .now = clock_wall(), .every_point = true}, err);
  return handle->engine != NULL;
}

static WespQuery *compile(const char *text, bool is_program, const WespOptions *given,
                          WespError *error) {
  locale_t host = api_enter();
  WespOptions options = given ? *given : (WespOptions){0};
  WespQuery *handle = NEW(WespQuery);
  Error err;
  bool ok = parse(handle, str_of(text ? text : ""), options.base, is_program, &err) &&
            ontology_adopt(handle->query, &(Dataset){0}, FORMAT_UNKNOWN, str_of(options.ontology),
                           &err) &&
            choose_format(handle, options.format, &err) && start(handle, &options, &err);
  if (api_leave(host, ok, &err, error)) return handle;
  wesp_query_free(handle);
  return NULL;
}

WespQuery *wesp_query_new(const char *text, const WespOptions *options, WespError *error) {
  return compile(text, false, options, error);
}

WespQuery *wesp_rules_new(const char *text, const WespOptions *options, WespError *error) {
  return compile(text, true, options, error);
}

void wesp_query_free(WespQuery *query) {
  if (!query) return;
  engine_free(query->engine);
  for (size_t i = 0; query->streams && i < query->query->streams.len; i++) {
    reader_free(query->streams[i].reader);
    repeats_free(&query->streams[i].repeats);
  }
  VEC_EACH(loaded, &query->graphs) graph_release(loaded->graph);
  elements_free(&query->elements);
  report_writer_free(&query->writer);
  buf_free(&query->text);
  query_free(query->query);
  arena_free(&query->report_arena);
  arena_free(&query->arena);
  free(query);
}

const char *wesp_warning(const WespQuery *query, size_t index) {
  return index < query->warnings.len ? query->warnings.items[index].ptr : NULL;
}
