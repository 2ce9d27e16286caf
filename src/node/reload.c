// Brings a node in line with its configuration, when it starts and when that has changed.
#include "base/log.h"
#include "node/http/routes.h"
#include "node/node.h"
#include "node/queries/task.h"
#include "node/sources/mirror.h"

// A stream that has left the configuration keeps its elements, but its origin stops.
static bool release_from_config(Stream *stream, Error *err) {
  log_line("'%s' is no longer in the configuration; its elements are kept until it is deleted",
           stream_name(stream));
  json_t *given = json_copy(stream->settings.given);
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(stream->settings.given, key, value)
    if (setting_is_of_origin(key)) json_object_del(given, key);
  Settings settings = settings_default();
  bool ok = settings_set_all(&settings, given, err) &&
            node_define(stream->node, stream_name(stream), &settings, false, err);
  settings_free(&settings);
  json_decref(given);
  return ok;
}

static bool configure_streams(Node *node, Error *err) {
  for (size_t i = node->streams.len; i-- > 0;) {
    Stream *stream = node->streams.items[i]; // its hidden streams come after it, so they can go
    bool listed = false;
    VEC_EACH(entry, &node->config->streams) listed |= !strcmp(entry->name, stream_name(stream));
    if (stream->configured && !listed && !release_from_config(stream, err)) return false;
  }
  VEC_EACH(entry, &node->config->streams) {
    Settings settings = settings_default();
    bool ok = settings_set_all(&settings, entry->settings.given, err) &&
              node_define(node, entry->name, &settings, true, err);
    // Workers that start together all bring the change, and the first has its way.
    Stream *stream = node_find_stream(node, str_of(entry->name));
    if (!ok && err->code == ERROR_CONFLICT && stream) ok = stream->configured = true;
    settings_free(&settings);
    if (!ok) return false;
  }
  return true;
}

bool node_configure(Node *node, Error *err) {
  server_set_identity(node->server, node->config->tls.identity);
  if (!node->broker && node->config->mqtt)
    node->broker = broker_new(node->loop, node->config->mqtt);
  bool ok = configure_streams(node, err);
  for (size_t i = 0; i < node->streams.len; i++)
    ok = node_start_stream(node, node->streams.items[i], err) && ok;
  tasks_tick(node, instant_now(), true);
  return ok;
}

static bool check_fixed(const char *key, const char *before, const char *after, Error *err) {
  return str_eq(str_of(before), str_of(after)) ||
         fail(err, ERROR_CONFLICT, "changing '%s' needs a restart", key);
}

bool node_reload(Node *node, Config *config, Config *replacement, Error *err) {
  if (!check_fixed("listen", config->listen, replacement->listen, err) ||
      !check_fixed("data", config->data, replacement->data, err) ||
      !check_fixed("cluster", config->cluster, replacement->cluster, err) ||
      !check_fixed("base", config->base, replacement->base, err) ||
      !check_fixed("tls", config_scheme(config), config_scheme(replacement), err))
    return false;
  if (!str_eq(str_of(config->mqtt), str_of(replacement->mqtt))) {
    broker_free(node->broker);
    node->broker = NULL;
  }
  Config old = *config;
  *config = *replacement;
  *replacement = old;
  // Queries go on from where they were, under the ontologies, limits and rights as they now are.
  bool affects_all = config->ontologies.len || old.ontologies.len ||
                     config->query_memory != old.query_memory ||
                     config->query_timeout != old.query_timeout;
  VEC_EACH(stream, &node->streams)
    if (affects_all || (*stream)->settings.owner) task_free((*stream)->task);
  VEC_EACH(stream, &node->streams) {
    if (config->tokens.len || old.tokens.len) mirror_renew(*stream);
    reader_free((*stream)->reader); // with the contexts that it has processed
    (*stream)->reader = NULL;
    subscribers_review(*stream);
    publishers_review(*stream);
  }
  audit_note(&(Caller){node, .kind = CALLER_NODE}, NULL, "reload", str_of(config->path), NULL);
  bool has_graphs = graphs_configure(&node->graphs, err);
  return node_configure(node, err) && has_graphs;
}
