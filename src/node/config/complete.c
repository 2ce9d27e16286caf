// What a configuration's files must hold: graphs that load, and queries that can run.
#include "node/config/config.h"

#include "base/file.h"
#include "base/log.h"
#include "node/intake/contexts.h"
#include "node/intake/template.h"
#include "node/queries/references.h"
#include "rdf/iri.h"
#include "syntax/load.h"
#include "syntax/writer.h"

static bool load(Config *config, GraphConfig *entry, Error *err) {
  ContextCache contexts = {.config = config, .may_block = true};
  ParserOptions options = {format_of_path(entry->file), iri_of_file(&config->arena, entry->file),
                           .loader = contexts_loader(&contexts)};
  entry->graph = load_graph_file(&options, entry->file, err);
  contexts_free(&contexts);
  return entry->graph != NULL;
}

// A stream keeps its ontology as Turtle, whatever the file's syntax.
static bool load_own_ontology(Config *config, StreamConfig *stream, Error *err) {
  GraphConfig entry = {.file = stream->ontology_file};
  if (!load(config, &entry, err)) return false;
  Buf text = {0};
  write_graph(&text, FORMAT_TURTLE, entry.graph);
  bool ok = settings_set(&stream->settings, STR("ontology"), buf_str(&text), err) &&
            settings_check(&stream->settings, err);
  buf_free(&text);
  graph_release(entry.graph);
  return ok;
}

static void load_ontologies(Config *config, Complaints *complaints) {
  Error err;
  for (size_t i = config->ontologies.len; i-- > 0;) {
    if (load(config, &config->ontologies.items[i], &err)) continue;
    complain_about(config, config->ontologies.items[i].line, &err, complaints);
    vec_remove(&config->ontologies, i, 1);
  }
  VEC_EACH(stream, &config->streams)
    if (stream->ontology_file && !load_own_ontology(config, stream, &err))
      complain_about(config, stream->line, &err, complaints);
}

// What the node's ontologies leave out is said once, and not for each query.
static void log_warnings(const Config *config, const Known *known) {
  Error err;
  Query *any = references_parse(config, known->base, STR("ASK {}"), NULL, &err);
  if (!any) return;
  VEC_EACH(warning, &any->warnings) log_line("%.*s", STR_ARG(*warning));
  VEC_EACH(stream, &known->streams) {
    for (size_t i = 0; stream->query && i < stream->query->warnings.len; i++) {
      Str warning = stream->query->warnings.items[i];
      bool is_said = false;
      VEC_EACH(said, &any->warnings) is_said = is_said || str_eq(*said, warning);
      if (!is_said) log_line("%s: %.*s", stream->name, STR_ARG(warning));
    }
  }
  query_free(any);
}

static void check_row_rules(const Config *config, const char *base, Complaints *complaints) {
  VEC_EACH(user, &config->users) {
    VEC_EACH(grant, &user->reads) {
      Error err;
      RowRule *rule =
          grant->pattern ? references_row_rule(config, base, grant->pattern, &err) : NULL;
      if (grant->pattern && !rule) complain_about(config, grant->line, &err, complaints);
      row_rule_free(rule);
    }
  }
}

static void list_known(Config *config, const char *base, Known *known, Complaints *complaints) {
  Arena *arena = &config->arena;
  VEC_EACH(graph, &config->graphs)
    arena_push(arena, &known->graphs, (KnownGraph){graph->name, graph->iri});
  VEC_EACH(stream, &config->streams) {
    Error err;
    Query *query = stream->settings.query
                       ? references_parse(config, base, str_of(stream->settings.query),
                                          &stream->settings, &err)
                       : NULL;
    arena_push(arena, &known->streams, (KnownStream){stream->name, query});
    if (query || !stream->settings.query) continue;
    error_in(&err, stream->query_file);
    complain(complaints, &err);
  }
}

static bool check_readable(const char *path, Error *err) {
  int fd = file_open(path, err);
  return fd >= 0 && !close(fd);
}

static void check_files(const Config *config, const StreamConfig *stream, const char *base,
                        Complaints *complaints) {
  Error err;
  const Settings *settings = &stream->settings;
  if (settings->mapping &&
      !mapping_check(str_of(settings->mapping),
                     &(MappingOptions){stream->mapping_file, str_of(base)}, &err))
    complain_about(config, stream->line, &err, complaints);
  if (settings->shapes && !template_is_valid(str_of(settings->shapes), str_of(base), &err)) {
    error_in(&err, stream->shapes_file);
    complain(complaints, &err);
  }
  if (settings_are_from_file(settings) && !check_readable(settings->from, &err))
    complain_about(config, stream->line, &err, complaints);
}

void config_complete(Config *config, Complaints *complaints) {
  Error err;
  VEC_EACH(graph, &config->graphs)
    if (graph->file && !load(config, graph, &err))
      complain_about(config, graph->line, &err, complaints);

  load_ontologies(config, complaints);
  char *base = config_base(config, config->listen);
  VEC_EACH(stream, &config->streams) check_files(config, stream, base, complaints);
  Known known = {.base = base};
  list_known(config, base, &known, complaints);
  log_warnings(config, &known);
  check_row_rules(config, base, complaints);
  for (size_t i = 0; i < known.streams.len; i++) {
    const KnownStream *stream = &known.streams.items[i];
    if (!stream->query || references_check_standing(&known, stream->name, stream->query, &err))
      continue;
    error_in(&err, config->streams.items[i].query_file);
    complain(complaints, &err);
  }
  VEC_EACH(stream, &known.streams) query_free((Query *)stream->query);
  free(base);
}
