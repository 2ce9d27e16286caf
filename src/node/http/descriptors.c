// WeSP stream descriptors, and the catalog that lists them.

#include "node/http/routes.h"

#include "base/embedded.h"
#include "node/activity.h"
#include "node/consumer/discovery.h"
#include "node/queries/task.h"
#include "rdf/time.h"
#include "rdf/vocab.h"
#include "syntax/writer.h"

static json_t *with_context(json_t *description) {
  static json_t *context; // all descriptions share it
  if (!context) context = json_loads(embedded_file("descriptors/context.jsonld").ptr, 0, NULL);
  json_t *document = json_copy(context);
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

#define MEDIA_TYPES "https://www.iana.org/assignments/media-types/"
#define RECENT_ELEMENTS 10

// Beside WeSP's own terms it has those that C-SPARQL, TripleWave and RSP4J look for.
static json_t *distribution(const Stream *stream, const char *url, Channel channel) {
  static const struct {
    const char *path, *media_type, *vocals;
  } channels[CHANNEL_KINDS] = {{0},
                               {"ws", "application/ld+json", "WebSocket"},
                               {"sse", "text/event-stream"},
                               {"", "application/ld+json"},
                               {"elements", "application/x-ndjson"}};
  const char *name = channel_name(channel);
  json_t *access = channel == CHANNEL_MQTT
                       ? json_sprintf("%s", broker_address(stream).ptr)
                       : json_sprintf("%s%s/%s", channel == CHANNEL_WS ? "ws" : "http",
                                      url + strlen("http"), channels[channel].path);
  json_t *json = json_pack("{so s[ss] ss ss so so}", "@id", json_sprintf("%s#%s", url, name),
                           "@type", "wesp:RDFStreamEndpoint", "dcat:Distribution", "wesp:protocol",
                           name, "rsd:protocol", name, "dcat:accessURL", access, "dcat:mediaType",
                           json_sprintf(MEDIA_TYPES "%s", channels[channel].media_type));
  if (channel == CHANNEL_MQTT)
    json_object_update_new(json, json_pack("{ss ss}", "wesp:mqttTopic", broker_topic(stream),
                                           "rsd:mqttTopic", broker_topic(stream)));
  else
    json_object_set_new(json, "node:timeOrderedURL",
                        json_sprintf("%s?order=time", json_string_value(access)));
  if (!channels[channel].vocals) return json;
  json_array_append_new(json_object_get(json, "@type"), json_string("vocals:StreamEndpoint"));
  json_object_update_new(json,
                         json_pack("{sO ss ss ss}", "dcat:access", access, "dcat:protocol",
                                   channels[channel].vocals, "dcat:format",
                                   "http://www.w3.org/ns/formats/JSON-LD", "dcat:license",
                                   stream->settings.license ? stream->settings.license
                                                            : "urn:wesp:node:NoLicenseGiven"));
  return json;
}

static void describe_channels(json_t *description, const Stream *stream, const char *url) {
  json_t *all = json_array();
  for (Channel channel = CHANNEL_WS; channel < CHANNEL_KINDS; channel++)
    if (channel != CHANNEL_MQTT || broker_address(stream).ptr)
      json_array_append_new(all, distribution(stream, url, channel));
  const json_t *socket = json_array_get(all, 0);
  json_object_update_new(description,
                         json_pack("{so sO sO so}", "dcat:distribution", all, "vocals:hasEndpoint",
                                   json_object_get(socket, "@id"), "sld:streamLocation",
                                   json_object_get(socket, "dcat:accessURL"), "tree:view",
                                   json_sprintf("%s/ldes", url)));
}

static void add_namespace(json_t *namespaces, Str iri) {
  while (iri.len && !is_one_of(iri.ptr[iri.len - 1], "#/")) iri.len--;
  if (iri.len && !str_is(iri, RDF) && json_object_size(namespaces) < 20)
    json_object_setn_new(namespaces, iri.ptr, iri.len, json_true());
}

// The last few elements and, unless the settings say, the vocabularies that they use.
static void describe_recent(json_t *description, const Exchange *x, const Stream *stream) {
  const LogState *state = &stream->log->durable;
  Page page = {MAX(state->first, state->next - RECENT_ELEMENTS), RECENT_ELEMENTS, MIB, TIME_MAX};
  Elements elements = {0};
  Error err;
  if (!page_fill(&page, &x->caller, stream, &err) ||
      !elements_of_lines(buf_str(&page.text), &elements, &err))
    elements.list.len = 0;
  json_t *recent = json_array();
  json_t *namespaces = json_object();
  VEC_EACH(element, &elements.list) {
    json_array_append_new(recent, json_pack("{ss% ss}", "@id", element->name->text.ptr,
                                            element->name->text.len, "prov:generatedAtTime",
                                            timestamp_text(element->time).text));
    for (size_t i = 0; i < element->graph_size; i++)
      add_namespace(namespaces, element->triples[i].predicate->text);
  }
  json_t *vocabularies = json_array();
  for (void *entry = json_object_iter(namespaces); entry;
       entry = json_object_iter_next(namespaces, entry))
    json_array_append_new(vocabularies, json_string(json_object_iter_key(entry)));
  json_object_set_new(description, "sld:contains", json_pack("{so}", "@list", recent));
  if (!stream->settings.vocabulary) json_object_set(description, "void:vocabulary", vocabularies);
  json_decref(vocabularies);
  json_decref(namespaces);
  elements_free(&elements);
  buf_free(&page.text);
}

static void describe_origin(json_t *description, const Exchange *x, const Stream *stream) {
  Error reason = {0};
  const char *status = NULL;
  json_t *sources = json_array();
  if (stream->settings.from) {
    const char *trouble = stream_origin_trouble(stream);
    bool is_file = settings_are_from_file(&stream->settings);
    status = !trouble ? "running" : is_file ? "stopped" : "waiting";
    if (trouble) error_set(&reason, ERROR_SYSTEM, "%s", trouble);
    if (!is_file) json_array_append_new(sources, json_string(stream->source));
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
  json_t *description =
      json_pack("{ss s[sss] ss ss* ss* ss* ss* so so ss ss* ss* ss sI sI}", "@id", url, "@type",
                "wesp:RDFStream", "dcat:Dataset", "vocals:RDFStream", "dcterms:title",
                settings->title ? settings->title : stream_name(stream), "dcterms:description",
                settings->description, "dcterms:license", settings->license, "void:vocabulary",
                settings->vocabulary, "sld:tBoxLocation", settings->vocabulary, "wesp:streamRate",
                json_sprintf("%.3f", activity_rate(stream)), "wesp:queryService",
                json_sprintf("%s/sparql", x->base), "ldes:timestampPath", GENERATED_AT_TIME,
                "node:timestamp", stream->time_rules.predicate.ptr, "node:timezone",
                settings->timezone, "node:incarnation", stream->log->incarnation, "node:first",
                (json_int_t)state->first, "node:next", (json_int_t)state->next);
  if (settings->publisher)
    json_object_set_new(
        description, "dcterms:publisher",
        json_pack("{ss ss}", "@type", "foaf:Agent", "foaf:name", settings->publisher));
  if (!settings->query) put_span(description, "node:maxSkew", settings->max_skew);
  describe_channels(description, stream, url);
  if (stream->template)
    json_object_set_new(description, "wesp:streamTemplate", json_sprintf("%s/shapes", url));
  put_time(description, "dcterms:modified", state->arrival);
  put_time(description, "sld:lastUpdated", state->arrival);
  put_time(description, "node:watermark", state->mark.time);
  describe_origin(description, x, stream);
  // These tell of elements that a row rule hides.
  static const char *const overall[] = {"wesp:streamRate", "dcterms:modified", "sld:lastUpdated"};
  for (size_t i = 0;
       !caller_may(&x->caller, RIGHT_READ_ALL, stream_name(stream)) && i < COUNT_OF(overall); i++)
    json_object_del(description, overall[i]);
  return description;
}

static void include_shapes(json_t *description, const Stream *stream) {
  Buf text = {0};
  write_graph(&text, FORMAT_JSONLD, shacl_graph(stream->template));
  json_t *document = json_loadb(text.ptr, text.len, JSON_ALLOW_NUL, NULL);
  json_object_set(description, "@included", json_object_get(document, "@graph"));
  json_decref(document);
  buf_free(&text);
}

json_t *descriptor_of(const Exchange *x, const Stream *stream) {
  json_t *description = describe(x, stream);
  describe_recent(description, x, stream);
  if (stream->template) include_shapes(description, stream);
  if (stream->settings.mapping && x->is_admin)
    json_object_set_new(description, "node:mapping", json_string(stream->settings.mapping));
  return with_context(description);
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
    if (!stream_is_hidden(*stream) && caller_may(&x->caller, RIGHT_READ, stream_name(*stream)))
      json_array_append_new(datasets, describe(x, *stream));
  json_t *catalog = json_pack("{so ss ss so so}", "@id", json_sprintf("%s/", x->base), "@type",
                              "dcat:Catalog", "dcterms:title", x->node->config->title,
                              "dcat:dataset", datasets, "dcat:service", describe_service(x));
  return reply_description(x->request, 200, with_context(catalog), err);
}
