// Creating and deleting streams.
#include "node/http/routes.h"

#include "base/utf8.h"
#include "node/cluster/cluster.h"
#include "node/intake/template.h"
#include "node/queries/task.h"

static bool check_changeable(const Stream *stream, Error *err) {
  return !stream || !stream->configured ||
         fail(err, ERROR_CONFLICT, "'%s' is in this node's configuration file; change it there",
              stream_name(stream));
}

static bool check_query(const Exchange *x, const Settings *settings, Error *err) {
  Known known = node_known(&x->caller);
  Query *query =
      references_parse(x->node->config, x->node->base, str_of(settings->query), settings, err);
  bool ok = query && query_is_allowed(&x->caller, query, err) &&
            references_check_standing(&known, x->name, query, err);
  query_free(query);
  vec_free(&known.streams);
  vec_free(&known.graphs);
  return ok;
}

static bool check_texts(const Exchange *x, const Settings *settings, Error *err) {
  Str base = str_of(x->node->base);
  if (settings_are_from_file(settings)) return url_check(str_of(settings->from), err);
  bool maps = !settings->mapping ||
              mapping_check(str_of(settings->mapping), &(MappingOptions){.base = base}, err);
  if (maps && (!settings->shapes || template_is_valid(str_of(settings->shapes), base, err)))
    return !settings->query || check_query(x, settings, err);
  error_prefix(err, "in the text of '%s'", maps ? "shapes" : "mapping");
  return false;
}

// They are kept with the query, which must mean the same once those workers have gone.
static bool note_aliases(const Exchange *x, Settings *settings, Error *err) {
  Buf urls = {0};
  if (x->node->cluster && settings->query && !settings->aliases)
    roster_find_urls(x->node->cluster->roster, str_of(settings->query), &urls);
  bool ok = !urls.len || settings_set(settings, STR("aliases"), buf_str(&urls), err);
  buf_free(&urls);
  return ok;
}

Stream *define_stream(const Exchange *x, json_t *given, Error *err) {
  const Stream *old = node_find_stream(x->node, str_of(x->name));
  Settings settings = settings_default();
  bool ok = check_changeable(old, err) && settings_set_all(&settings, given, err) &&
            settings_check(&settings, err) && note_aliases(x, &settings, err) &&
            check_texts(x, &settings, err);
  if (ok && old && old->log->head.next && !old->settings.query != !settings.query)
    ok = fail(err, ERROR_CONFLICT,
              "'%s' already holds elements of another origin; delete it, or choose another name",
              x->name);
  Stream *stream = ok ? node_define_stream(x->node, x->name, &settings, err) : NULL;
  settings_free(&settings);
  json_decref(given);
  if (stream) tasks_schedule(x->node);
  return stream;
}

bool reply_defined(const Exchange *x, const Stream *stream, bool created, Error *err) {
  if (created) reply_header(x->request, "Location", "%s/streams/%s", x->base, x->name);
  return reply_description(x->request, created ? 201 : 200, descriptor_of(x, stream), err);
}

static json_t *read_settings(Str body, Error *err) {
  json_error_t problem;
  json_t *given =
      body.len ? json_loadb(body.ptr, body.len, JSON_REJECT_DUPLICATES, &problem) : json_object();
  if (given) return given;
  error_set(err, ERROR_INVALID, "the settings are not valid JSON: %s", problem.text);
  err->line = (size_t)MAX(problem.line, 0);
  err->column = (size_t)MAX(problem.column, 0);
  return NULL;
}

bool put_stream(const Exchange *x, Error *err) {
  const Stream *stream = node_find_stream(x->node, str_of(x->name));
  Str body = utf8_skip_bom(buf_str(&x->request->message.body));
  if (stream && !str_trim(body).len) return reply_defined(x, stream, false, err);
  json_t *given = read_settings(str_trim(body).len ? body : STR_NONE, err);
  if (!given) return false;
  // Settings that name no origin leave the present one running.
  bool keeps_origin = stream && !json_object_get(given, "from") &&
                      !json_object_get(given, "query") && !json_object_get(given, "rules");
  const char *key = NULL;
  json_t *value = NULL;
  json_object_foreach(keeps_origin ? stream->settings.given : NULL, key, value)
    if (setting_is_of_origin(key) && !json_object_get(given, key))
      json_object_set(given, key, value);
  const Stream *defined = define_stream(x, given, err);
  return defined && reply_defined(x, defined, !stream, err);
}

bool delete_stream(const Exchange *x, Error *err) {
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream || !check_changeable(stream, err) || !node_delete_stream(x->node, stream, err))
    return false;
  tasks_schedule(x->node);
  reply(x->request, 204, NULL, STR_NONE);
  return true;
}

bool get_shapes(const Exchange *x, Error *err) {
  const Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream) return false;
  if (!stream->template) return fail(err, ERROR_NOT_FOUND, "'%s' has no shapes", x->name);
  reply_graph(x->request, shacl_graph(stream->template));
  return true;
}
