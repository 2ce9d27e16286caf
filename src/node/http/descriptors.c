// WeSP stream descriptors, and the catalog that lists them.
#include "node/http/routes.h"

#include "base/embedded.h"
#include "node/discovery.h"
#include "node/mirror.h"
#include "node/task.h"
#include "rdf/time.h"
#include "rdf/vocab.h"

static json_t *with_context(json_t *description) {
  json_t *document = json_loads(embedded_file("descriptors/context.jsonld").ptr, 0, NULL);
  json_object_update_new(document, description);
  return document;
}

static void put_time(json_t *object, const char *key, Time time) {
  if (time > TIME_MIN) json_object_set_new(object, key, json_string(timestamp_text(time).text));
}

static void put_span(json_t *object, const char *key, Time span) {
  Buf text = {0};
  duration_write(&text, (Duration){.micros = span});
  json_object_set_new(object, key, json_string(buf_text(&text)));
  buf_free(&text);
}

static json_t *distribution(const char *url, Channel channel) {
  static const struct {
    const char *path, *media_type;
  } channels[CHANNEL_KINDS] = {{0},
                               {"ws", "application/ld+json"},
                               {"sse", "text/event-stream"},
                               {"elements", "application/x-ndjson"}};
  return json_pack("{so s[ss] ss so so}", "@id", json_sprintf("%s#%s", url, channel_name(channel)),
                   "@type", "wesp:RDFStreamEndpoint", "dcat:Distribution", "wesp:protocol",
                   channel_name(channel), "dcat:accessURL",
                   json_sprintf("%s%s/%s", channel == CHANNEL_WS ? "ws" : "http",
                                url + strlen("http"), channels[channel].path),
                   "dcat:mediaType",
                   json_sprintf("https://www.iana.org/assignments/media-types/%s",
                                channels[channel].media_type));
}

static void describe_origin(json_t *description, const Exchange *x, const Stream *stream) {
  Error reason = {0};
  const char *status = NULL;
  json_t *sources = json_array();
  if (stream->mirror) {
    const char *trouble = mirror_trouble(stream->mirror);
    status = trouble ? "waiting" : "running";
    if (trouble) error_set(&reason, ERROR_SYSTEM, "%s", trouble);
    json_array_append_new(sources, json_string(stream->settings.from));
  }
  if (stream->task) {
    status = task_status(stream->task, &reason);
    if (stream->task->query)
      VEC_EACH(input, &stream->task->query->streams)
        json_array_append_new(sources, json_stringn(input->iri.ptr, input->iri.len));
    json_object_set_new(description, "prov:wasGeneratedBy",
                        json_pack("{so ss ss}", "@id",
                                  json_sprintf("%s/queries/%s", x->base, stream_name(stream)),
                                  "@type", "prov:Activity", "node:query", stream->settings.query));
  }
  if (status)
    json_object_update_new(description,
                           json_pack("{sO ss ss*}", "prov:wasDerivedFrom", sources, "node:status",
                                     status, "node:reason", reason.code ? reason.message : NULL));
  json_decref(sources);
}

static json_t *describe(const Exchange *x, const Stream *stream) {
  const Settings *settings = &stream->settings;
  const LogState *state = &stream->log->durable;
  const char *url =
      arena_printf(&x->request->message.arena, "%s/streams/%s", x->base, stream_name(stream)).ptr;
  json_t *description = json_pack(
      "{ss s[ss] ss ss* ss* s[ooo] so ss ss* ss* ss sI sI}", "@id", url, "@type", "wesp:RDFStream",
      "dcat:Dataset", "dcterms:title", settings->title ? settings->title : stream_name(stream),
      "dcterms:description", settings->description, "dcterms:license", settings->license,
      "dcat:distribution", distribution(url, CHANNEL_WS), distribution(url, CHANNEL_SSE),
      distribution(url, CHANNEL_HTTP), "wesp:queryService", json_sprintf("%s/sparql", x->base),
      "ldes:timestampPath", GENERATED_AT_TIME, "node:timestamp", stream->time_rules.predicate.ptr,
      "node:timezone", settings->timezone, "node:incarnation", stream->log->incarnation,
      "node:first", (json_int_t)state->first, "node:next", (json_int_t)state->next);
  if (settings->publisher)
    json_object_set_new(
        description, "dcterms:publisher",
        json_pack("{ss ss}", "@type", "foaf:Agent", "foaf:name", settings->publisher));
  if (!settings->query) put_span(description, "node:maxSkew", settings->max_skew);
  put_time(description, "dcterms:modified", state->arrival);
  put_time(description, "node:watermark", state->mark.time);
  describe_origin(description, x, stream);
  return description;
}

json_t *descriptor_of(const Exchange *x, const Stream *stream) {
  return with_context(describe(x, stream));
}

bool get_descriptor(const Exchange *x, Error *err) {
  const Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  return stream && reply_description(x->request, 200, descriptor_of(x, stream), err);
}

static json_t *describe_service(const Exchange *x) {
  const char *url = arena_printf(&x->request->message.arena, "%s/sparql", x->base).ptr;
  json_t *service = json_loads(embedded_file("descriptors/service.jsonld").ptr, 0, NULL);
  json_object_update_new(
      service, json_pack("{ss ss ss}", "@id", url, "sd:endpoint", url, "dcat:endpointURL", url));
  return service;
}

json_t *service_description(const Exchange *x) { return with_context(describe_service(x)); }

bool get_catalog(const Exchange *x, Error *err) {
  json_t *datasets = json_array();
  VEC_EACH(stream, &x->node->streams)
    if (!stream_is_hidden(*stream)) json_array_append_new(datasets, describe(x, *stream));
  json_t *catalog = json_pack("{so ss ss so so}", "@id", json_sprintf("%s/", x->base), "@type",
                              "dcat:Catalog", "dcterms:title", x->node->config->title,
                              "dcat:dataset", datasets, "dcat:service", describe_service(x));
  return reply_description(x->request, 200, with_context(catalog), err);
}
