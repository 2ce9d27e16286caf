#include "node/config/config.h"

#include "base/file.h"
#include "net/nats.h"
#include "net/url.h"
#include "node/config/boards.h"
#include "node/config/reading.h"

#include <unistd.h>

static bool read_listen(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  return read_text_value(reading, value, field, err) &&
         listen_check(str_of(*(const char **)field), err);
}

static bool read_url(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  return read_text_value(reading, value, field, err) &&
         url_check(str_of(*(const char **)field), err);
}

static bool read_broker(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  return read_text_value(reading, value, field, err) &&
         broker_check(str_of(*(const char **)field), false, err);
}

static bool read_cluster(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  return read_text_value(reading, value, field, err) &&
         bus_check_urls(str_of(*(const char **)field), err);
}

static bool read_tls(Reading *reading, const yaml_node_t *value, UNUSED void *field, Error *err) {
  static const Key keys[] = {{"certificate", read_path, offsetof(Config, tls.certificate)},
                             {"key", read_path, offsetof(Config, tls.key)},
                             {0}};
  Config *config = reading->config;
  if (!each_member(reading, value, read_section_key, &(Section){keys, config}, err)) return false;
  if (!config->tls.certificate || !config->tls.key)
    return fail(err, ERROR_INVALID, "expected a 'certificate' and a 'key'");
  config->tls.identity = tls_identity_load(config->tls.certificate, config->tls.key, err);
  return config->tls.identity;
}

static bool read_span(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  Str text;
  return read_scalar(reading, value, &text, err) && setting_read_span(text, field, err);
}

static bool read_size(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  Str text;
  return read_scalar(reading, value, &text, err) && setting_read_size(text, field, err);
}

static bool read_partition(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                           void *settings, Error *err) {
  Str name = arena_concat(&reading->config->arena, STR(PARTITION "."), text_of_node(key));
  Str text;
  return read_scalar(reading, value, &text, err) && settings_set(settings, name, text, err);
}

static bool read_setting(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                         void *self, Error *err) {
  StreamConfig *stream = self;
  Str text = STR_NONE;
  Str name = text_of_node(key);
  if (str_is(name, PARTITION) && value->type == YAML_MAPPING_NODE)
    return each_member(reading, value, read_partition, &stream->settings, err);
  if (str_is(name, "ontology")) return read_path(reading, value, &stream->ontology_file, err);
  const char **file = str_is(name, "query") || str_is(name, "rules") ? &stream->query_file
                      : str_is(name, "mapping")                      ? &stream->mapping_file
                      : str_is(name, "shapes")                       ? &stream->shapes_file
                                                                     : NULL;
  bool ok = file ? read_named_file(reading, value, file, &text, err)
                 : read_scalar(reading, value, &text, err);
  if (ok && str_is(name, "from") && !str_find(text, STR("://")) &&
      read_path(reading, value, &text.ptr, err))
    text = str_of(text.ptr);
  if (ok) return settings_set(&stream->settings, text_of_node(key), text, err);
  error_prefix(err, "%.*s", STR_SHORT(text_of_node(key)));
  return false;
}

static bool read_stream(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                        UNUSED void *self, Error *err) {
  Config *config = reading->config;
  if (!name_check(text_of_node(key), err)) return false;
  arena_push(&config->arena, &config->streams,
             (StreamConfig){arena_str(&config->arena, text_of_node(key)).ptr, settings_default(),
                            .line = key->start_mark.line + 1});
  StreamConfig *stream = &vec_last(&config->streams);
  return each_member(reading, value, read_setting, stream, err) &&
         settings_check(&stream->settings, err);
}

static bool read_graph(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                       UNUSED void *self, Error *err) {
  static const Key keys[] = {{"file", read_path, offsetof(GraphConfig, file)},
                             {"iri", read_text_value, offsetof(GraphConfig, iri)},
                             {0}};
  GraphConfig graph = {arena_str(&reading->config->arena, text_of_node(key)).ptr,
                       .line = key->start_mark.line + 1};
  if (!name_check(text_of_node(key), err) ||
      !each_member(reading, value, read_section_key, &(Section){keys, &graph}, err))
    return false;
  arena_push(&reading->config->arena, &reading->config->graphs, graph);
  return graph.file || fail(err, ERROR_INVALID, "the graph '%s' needs a 'file'", graph.name);
}

static bool read_ontologies(Reading *reading, const yaml_node_t *value, UNUSED void *field,
                            Error *err) {
  Config *config = reading->config;
  Names paths = {0};
  bool ok = read_name_list(reading, value, &paths, err);
  VEC_EACH(path, &paths)
    arena_push(
        &config->arena, &config->ontologies,
        (GraphConfig){.file = path_beside(config, *path), .line = value->start_mark.line + 1});
  return ok;
}

static bool read_context(Reading *reading, const yaml_node_t *key, const yaml_node_t *value,
                         UNUSED void *self, Error *err) {
  LocalContext context = {.url = arena_str(&reading->config->arena, text_of_node(key)).ptr};
  const char *path = NULL;
  if (!read_named_file(reading, value, &path, &context.text, err)) return false;
  arena_push(&reading->config->arena, &reading->config->contexts, context);
  return true;
}

static bool read_streams(Reading *reading, const yaml_node_t *value, UNUSED void *field,
                         Error *err) {
  return each_member(reading, value, read_stream, NULL, err);
}
static bool read_graphs(Reading *reading, const yaml_node_t *value, UNUSED void *field,
                        Error *err) {
  return each_member(reading, value, read_graph, NULL, err);
}
static bool read_contexts(Reading *reading, const yaml_node_t *value, UNUSED void *field,
                          Error *err) {
  return each_member(reading, value, read_context, NULL, err);
}

static bool read_boards(Reading *reading, const yaml_node_t *value, void *field, Error *err) {
  const char *path = NULL;
  Str text;
  return read_named_file(reading, value, &path, &text, err) &&
         boards_read(&reading->config->arena, path, text, field, err);
}

#define KEY(name, reader)                                                                          \
  { #name, reader, offsetof(Config, name) }

static const Key top_keys[] = {
    KEY(listen, read_listen),
    KEY(data, read_path),
    KEY(base, read_url),
    KEY(title, read_text_value),
    KEY(origins, read_name_list),
    KEY(context_hosts, read_name_list),
    KEY(boards, read_boards),
    KEY(contexts, read_contexts),
    KEY(query_memory, read_size),
    KEY(query_timeout, read_span),
    KEY(streams, read_streams),
    KEY(graphs, read_graphs),
    KEY(mqtt, read_broker),
    KEY(cluster, read_cluster),
    KEY(tls, read_tls),
    KEY(users, read_users),
    KEY(tokens, read_upstream_tokens),
    {"ontology", read_ontologies, 0},
    {0},
};

void config_read(Config *config, const char *path, Complaints *complaints) {
  Reading reading = {config, .complaints = complaints};
  config->path = arena_str(&config->arena, str_of(path)).ptr;
  config->data = path_beside(config, config->data);

  Buf text = {0};
  Error err;
  if (!file_read(path, MAX_CONFIG_SIZE, &text, &err)) {
    complain(complaints, &err);
  } else if (!yaml_file_load(buf_str(&text), &reading.document, &err)) {
    error_in(&err, path);
    complain(complaints, &err);
  } else {
    const yaml_node_t *root = yaml_document_get_root_node(&reading.document);
    if (root && !each_member(&reading, root, read_section_key, &(Section){top_keys, config}, &err))
      complain_at(&reading, root, &err);
    yaml_document_delete(&reading.document);
  }
  buf_free(&text);
}

Config config_default(void) {
  return (Config){.listen = DEFAULT_LISTEN,
                  .data = "wesp-data",
                  .title = "wesp node",
                  .query_memory = 2 * (int64_t)GIB,
                  .query_timeout = 30 * SECOND};
}

void config_free(Config *config) {
  VEC_EACH(stream, &config->streams) settings_free(&stream->settings);
  VEC_EACH(graph, &config->graphs) graph_release(graph->graph);
  VEC_EACH(graph, &config->ontologies) graph_release(graph->graph);
  users_free(&config->users);
  tls_identity_free(config->tls.identity);
  arena_free(&config->arena);
}

char *config_base(const Config *config, const char *address) {
  if (config->base)
    return str_dup(
        (Str){config->base, strlen(config->base) - str_ends(str_of(config->base), STR("/"))});
  Str port;
  Str host = authority_split(str_of(address), &port);
  char name[256] = "";
  if (!str_is(host, "0.0.0.0") && !str_is(host, "::") && host.len)
    return mem_printf("%s://%s", config_scheme(config), address);
  gethostname(name, sizeof name - 1);
  return mem_printf("%s://%s:%s", config_scheme(config), name, port.ptr);
}
