#include "cli/files.h"

#include "base/file.h"
#include "base/log.h"
#include "rdf/iri.h"
#include "reason/ontology.h"
#include "syntax/load.h"

#include <pthread.h>
#include <unistd.h>

const char *files_split_pair(const char *pair, Str *iri) {
  // Either half may hold an equals sign, so the file is the longest ending that exists.
  const char *equals = strchr(pair, '=');
  while (access(equals + 1, F_OK) != 0 && strchr(equals + 1, '=')) equals = strchr(equals + 1, '=');
  *iri = str_between(pair, equals);
  if (str_starts(*iri, STR("<")) && str_ends(*iri, STR(">")))
    *iri = str_between(pair + 1, equals - 1);
  return equals + 1;
}

void files_init(Files *files, const Invocation *call) {
  *files =
      (Files){config_default(),
              {&files->config, .trusting = true, .may_block = true},
              call_option(call, OPTION_BASE),
              {str_of(call_option(call, OPTION_TIMESTAMP)), call_option(call, OPTION_TIMEZONE)},
              {call_option(call, OPTION_ENCODING), call_option(call, OPTION_DATE_ORDER),
               call_option(call, OPTION_DECIMAL_MARK), call_option(call, OPTION_TIMEZONE)}};
  Arena *arena = &files->config.arena;
  VEC_EACH(pair, &call->values[OPTION_CONTEXT]) {
    Str url;
    const char *path = files_split_pair(*pair, &url);
    arena_push(arena, &files->config.contexts,
               (LocalContext){arena_str(arena, url).ptr, .path = path});
  }
}

void files_free(Files *files) {
  contexts_free(&files->contexts);
  config_free(&files->config);
}

static Str base_of(Files *files, const char *path) {
  return files->base ? str_of(files->base)
                     : iri_of_file(&files->config.arena, strcmp(path, "-") ? path : "stdin");
}

// Files are parsed on several threads.
static bool load_context(void *contexts, Str url, Buf *document, Error *err) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  Loader loader = contexts_loader(contexts);
  pthread_mutex_lock(&lock);
  bool ok = loader.load(loader.self, url, document, err);
  pthread_mutex_unlock(&lock);
  return ok;
}

ParserOptions files_parser_options(Files *files, const char *path) {
  return (ParserOptions){
      format_of_path(path), base_of(files, path), {load_context, &files->contexts}};
}

// `rules` is NULL for a query.
static Query *load_text(Files *files, const char *path, const RulesOptions *rules, Error *err) {
  Buf text = {0};
  Query *query = NULL;
  if (file_read(path, rules ? RULES_MAX_SIZE : QUERY_MAX_SIZE, &text, err)) {
    query = rules ? rules_parse(buf_str(&text), rules, err)
                  : query_parse(buf_str(&text), base_of(files, path), err);
    if (!query) error_in(err, file_label(path));
  }
  buf_free(&text);
  return query;
}

Query *files_load_program(Files *files, const char *path, RulesOptions options, Error *err) {
  options.base = base_of(files, path);
  return load_text(files, path, &options, err);
}

Query *files_load_query(Files *files, const char *path, Error *err) {
  static const char *const endings[] = {".rules", ".idlvsr", ".lp", ".asp"};
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (str_ends(str_of(path), str_of(endings[i])))
      return files_load_program(files, path, (RulesOptions){0}, err);
  return load_text(files, path, NULL, err);
}

Graph *files_load_graph(Files *files, const char *path, Error *err) {
  ParserOptions options = files_parser_options(files, path);
  return load_graph_file(&options, path, err);
}

Mapping *files_load_mapping(const Files *files, const char *path, Error *err) {
  return mapping_load(&(MappingOptions){path, str_of(files->base), files->conventions}, err);
}

bool files_open_input(Files *files, Input *input, const char *path, const char *mapping,
                      Error *err) {
  ParserOptions options = files_parser_options(files, path);
  Mapping *compiled = mapping ? files_load_mapping(files, mapping, err) : NULL;
  bool ok = (compiled || !mapping) &&
            input_open(input, path, &options, &files->time_rules, compiled, 0, err);
  mapping_release(compiled);
  return ok;
}

static bool is_among(Files *files, const Arguments *paths, const char *path) {
  VEC_EACH(other, paths)
    if (str_eq(iri_of_file(&files->config.arena, *other), iri_of_file(&files->config.arena, path)))
      return true;
  return false;
}

bool files_apply_ontologies(Files *files, const Invocation *call, Query *query, Error *err) {
  Dataset graphs = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < call->values[OPTION_ONTOLOGY].len; i++) {
    const char *path = call->values[OPTION_ONTOLOGY].items[i];
    Graph *graph = files_load_graph(files, path, err);
    ok = graph != NULL;
    if (ok) dataset_add(&graphs, graph, STR_NONE, true);
    // Its triples are static data too, but a second copy would double its blank nodes.
    if (ok && !is_among(files, &call->values[OPTION_DATA], path))
      dataset_add(&query->background, graph, STR_NONE, true);
    graph_release(graph);
  }
  ok = ok && ontology_apply(query, &graphs, err);
  dataset_free(&graphs);
  VEC_EACH(warning, &query->warnings) log_line("%.*s", STR_ARG(*warning));
  return ok;
}
