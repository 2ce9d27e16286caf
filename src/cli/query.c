// wesp query: matches the options with what the query names, and runs it.
#include "cli/query.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/files.h"
#include "cli/output.h"
#include "cli/printer.h"
#include "node/queries/task.h"
#include "rdf/iri.h"
#include "syntax/load.h"

// The file that an IRI=FILE option gives for an IRI, or NULL.
static const char *file_for(const Arguments *pairs, Files *files, const Query *query, Str iri) {
  VEC_EACH(pair, pairs) {
    Str given;
    const char *path = files_split_pair(*pair, &given);
    if (str_eq(iri_resolve(&files->config.arena, query->base, given), iri)) return path;
  }
  return NULL;
}

static bool check_streams(const Invocation *call, Files *files, const Query *query, Error *err) {
  const Arguments *pairs = &call->values[OPTION_STREAM];
  VEC_EACH(pair, pairs) {
    Str given;
    const char *path = files_split_pair(*pair, &given);
    Nearest nearest = {.wanted = iri_resolve(&files->config.arena, query->base, given)};
    VEC_EACH(stream, &query->streams) nearest_offer(&nearest, stream->iri);
    if (file_for(pairs, files, query, nearest.wanted) != path)
      return fail(err, ERROR_INVALID, "--stream: <%.*s> is given twice; join the files",
                  STR_SHORT(given));
    if (str_eq(nearest.best, nearest.wanted)) continue;
    error_set(err, ERROR_INVALID, "--stream: the query reads no stream <%.*s>", STR_SHORT(given));
    error_suggest(err, &nearest);
    return false;
  }
  return true;
}

static bool add_graph(Run *run, Files *files, const char *path, Str name, bool in_default,
                      Error *err) {
  Graph *graph = files_load_graph(files, path, err);
  if (graph) dataset_add(&run->dataset, graph, name, in_default);
  graph_release(graph);
  return graph != NULL;
}

static bool refuse_reference(const Invocation *call, const Query *query, const Reference *reference,
                             const char *option, Error *err) {
  error_set(err, ERROR_INVALID, "no file is given for <%.*s>; use --%s IRI=FILE",
            STR_SHORT(reference->iri), option);
  if (reference->where) error_locate(err, query->text, reference->where);
  error_in(err, file_label(call->operands.items[0]));
  return false;
}

static bool add_listed(Run *run, const Invocation *call, Files *files, const References *list,
                       Error *err) {
  bool named = list == &run->query->from_named;
  VEC_EACH(reference, list) {
    const char *path = file_for(&call->values[OPTION_GRAPH], files, run->query, reference->iri);
    if (!path) path = iri_to_file(&files->config.arena, reference->iri).ptr;
    if (!path) return refuse_reference(call, run->query, reference, "graph", err);
    if (!add_graph(run, files, path, named ? reference->iri : STR_NONE, !named, err)) return false;
  }
  return true;
}

static bool load_dataset(Run *run, const Invocation *call, Files *files, Error *err) {
  const Query *query = run->query;
  VEC_EACH(path, &call->values[OPTION_DATA]) {
    ParserOptions options = files_parser_options(files, *path);
    if (!load_dataset_file(&options, *path, &run->dataset, err)) return false;
  }
  if (query->from.len || query->from_named.len)
    return add_listed(run, call, files, &query->from, err) &&
           add_listed(run, call, files, &query->from_named, err);
  VEC_EACH(pair, &call->values[OPTION_GRAPH]) {
    Str iri;
    const char *path = files_split_pair(*pair, &iri);
    if (!add_graph(run, files, path, iri_resolve(&files->config.arena, query->base, iri), false,
                   err))
      return false;
  }
  return true;
}

// One that names no stream is for every file that is not plainly RDF.
static const char *mapping_for(const Invocation *call, Files *files, const Query *query, Str iri,
                               const char *path) {
  VEC_EACH(value, &call->values[OPTION_MAPPING]) {
    bool is_pair = strchr(*value, '=') && access(*value, F_OK) != 0;
    const char *own = is_pair             ? file_for(&(Arguments){value, 1, 1}, files, query, iri)
                      : path_is_rdf(path) ? NULL
                                          : *value;
    if (own) return own;
  }
  return NULL;
}

static bool open_supplies(Run *run, const Invocation *call, Files *files, Error *err) {
  const Query *query = run->query;
  Arena *arena = &files->config.arena;
  run->supplies.items = ARENA_ARRAY(arena, Supply, query->streams.len);
  VEC_EACH(stream, &query->streams) {
    const char *path = file_for(&call->values[OPTION_STREAM], files, query, stream->iri);
    if (!path && !source_check(stream->iri, err))
      return refuse_reference(call, query, stream, "stream", err);
    Supply *supply = &run->supplies.items[run->supplies.len];
    *supply = (Supply){run->supplies.len++, .is_remote = !path};
    if (path && !files_open_input(files, &supply->input, path,
                                  mapping_for(call, files, query, stream->iri, path), err))
      return false;
    ConsumerOptions options = {arena_str(arena, stream->iri).ptr, .needs_watermarks = true,
                               .token = call_token(call), .from = call_option(call, OPTION_FROM),
                               .fill = fill_for(query, supply->number, clock_wall())};
    if (!path) remote_open(&supply->remote, files, &options);
  }
  return true;
}

static bool choose_format(const Invocation *call, Run *run, Error *err) {
  bool for_people = output_is_terminal();
  if (run->query->form != FORM_CONSTRUCT)
    run->format = for_people ? FORMAT_TABLE : FORMAT_JSON;
  else
    run->format = for_people ? FORMAT_TRIG : FORMAT_JSONLD;
  return call_format(call,
                     run->query->form == FORM_CONSTRUCT ? RDF_FORMATS
                                                        : "table json xml csv tsv " RDF_FORMATS,
                     &run->format, err);
}

bool query_load_statics(const Invocation *call, Files *files, Query *query, Run *run, Error *err) {
  run->query = query;
  run->memory_limit = (int64_t)uv_get_total_memory();
  const char *memory = call_option(call, OPTION_MEMORY);
  if (memory && !setting_read_size(str_of(memory), &run->memory_limit, err)) return false;
  return files_apply_ontologies(files, call, query, err) && load_dataset(run, call, files, err);
}

int query_run(const Invocation *call, Files *files, Query *query, Run *run) {
  Error err;
  if (!check_streams(call, files, query, &err)) return exit_bad_options(call, &err);
  bool ok = query_load_statics(call, files, query, run, &err) &&
            open_supplies(run, call, files, &err) && run_query(run, &err);
  VEC_EACH(supply, &run->supplies) supply_free(supply);
  return ok ? EXIT_SUCCESS : exit_bad_input(&err);
}

static int run_command(const Invocation *call) {
  Error err;
  Run run = {0};
  if (!call_format(call, "table json xml csv tsv " RDF_FORMATS, &run.format, &err))
    return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  Query *query = files_load_query(&files, call->operands.items[0], &err);
  run.query = query;
  int status = !query                             ? exit_bad_input(&err)
               : !choose_format(call, &run, &err) ? exit_bad_options(call, &err)
                                                  : query_run(call, &files, query, &run);
  dataset_free(&run.dataset);
  query_free(query);
  files_free(&files);
  return status;
}

const Command query_command = {
    "query",
    "FILE",
    "run a query over files or live streams",
    "Runs the SPARQL or RSP-QL query in FILE, and prints its results. A stream that is given no\n"
    "file is followed live at its IRI. A file may be gzipped and in any order; - is standard "
    "input.\n\n"
    "  wesp query mean.rq --stream http://example.org/readings=readings.jsonl --data sensors.ttl",
    1,
    1,
    {{OPTION_FORMAT, "table, json, xml, csv, tsv, jsonld, trig, nquads or turtle"},
     QUERY_INPUT_OPTIONS},
    run_command};
