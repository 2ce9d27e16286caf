#include "node/consumer/discovery.h"

#include "base/log.h"
#include "net/mqtt.h"
#include "net/url.h"
#include "rdf/iri.h"
#include "rdf/time.h"
#include "rdf/vocab.h"
#include "syntax/load.h"

static const char *const names[CHANNEL_KINDS] = {"", "ws", "sse", "mqtt", "http"};

Channel channel_named(Str name) {
  for (Channel channel = CHANNEL_WS; channel < CHANNEL_KINDS; channel++)
    if (str_eq_nocase(name, str_of(names[channel]))) return channel;
  return CHANNEL_ANY;
}

const char *channel_name(Channel channel) { return names[channel]; }

FetchOptions discovery_request(const char *url) {
  return (FetchOptions){url,
                        {"Accept: application/ld+json, text/turtle;q=0.9, application/json;q=0.8"},
                        .deadline = 15 * SECOND};
}

// WeSP's implementations put the same terms in four namespaces, and one leaves dcat: undeclared.
static bool has_local_name(const Term *predicate, const char *name) {
  Str iri = predicate->text;
  size_t len = strlen(name);
  return iri.len > len && str_ends(iri, str_of(name)) &&
         is_one_of(iri.ptr[iri.len - len - 1], "#/:");
}

// Only network schemes are followed, so a descriptor cannot point its reader at a local file.
static Channel channel_of(const Graph *graph, const Triple *access) {
  Str url = access->object->text;
  if (!iri_is_clean(url)) return CHANNEL_ANY;
  Url parts = url_split(url);
  Channel channel =
      channel_named((Str){parts.scheme.ptr, parts.scheme.len - url_is_secure(&parts)});
  if (channel != CHANNEL_HTTP) return channel == CHANNEL_SSE ? CHANNEL_ANY : channel;
  VEC_EACH(triple, &graph->triples) {
    if (triple->subject != access->subject) continue;
    bool says_sse = has_local_name(triple->predicate, "protocol") &&
                    channel_named(triple->object->text) == CHANNEL_SSE;
    if (says_sse || str_ends(triple->object->text, STR("text/event-stream"))) return CHANNEL_SSE;
  }
  return CHANNEL_HTTP;
}

static Str value_of_property(Discovery *discovery, const Graph *graph, Str predicate) {
  const Term *object = graph_object(graph, NULL, predicate);
  return object ? arena_str(&discovery->arena, object->text) : STR_NONE;
}

static bool gives_access(const Term *predicate) {
  return has_local_name(predicate, "accessURL") || has_local_name(predicate, "access") ||
         has_local_name(predicate, "streamLocation");
}

// A topic is the URL's path, unless the descriptor gives it apart.
static void find_topic(Discovery *discovery, const Graph *graph) {
  Str topic = url_split(str_of(discovery->urls[CHANNEL_MQTT])).rest;
  topic = str_from(topic, topic.len > 0);
  for (size_t i = 0; graph && i < graph->triples.len; i++)
    if (has_local_name(graph->triples.items[i].predicate, "mqttTopic"))
      topic = graph->triples.items[i].object->text;
  discovery->topic = arena_str(&discovery->arena, topic).ptr;
  if (!mqtt_is_valid_topic(topic, true)) discovery->urls[CHANNEL_MQTT] = NULL;
}

bool discovery_of_topic(Discovery *discovery, Str url) {
  if (!str_starts(url, STR("mqtt"))) return false;
  discovery_free(discovery);
  discovery->urls[CHANNEL_MQTT] = arena_str(&discovery->arena, url).ptr;
  find_topic(discovery, NULL);
  return true;
}

bool discovery_read(Discovery *discovery, Fetch *fetch, Error *err) {
  discovery_free(discovery);
  ParserOptions options = {format_of_media_type(fetch_header(fetch, "Content-Type")),
                           .base = fetch_url(fetch)};
  Graph *graph = load_graph(&options, buf_str(fetch_body(fetch)), err);
  if (!graph)
    return fail(err, ERROR_INVALID, "this is not a stream's descriptor: %s", error_text(err).text);
  bool is_catalog = graph_object(graph, NULL, STR(DCAT "dataset"));
  bool found = false;
  VEC_EACH(triple, &graph->triples) {
    Channel channel = gives_access(triple->predicate) ? channel_of(graph, triple) : CHANNEL_ANY;
    if (channel && !discovery->urls[channel])
      discovery->urls[channel] = arena_str(&discovery->arena, triple->object->text).ptr;
    found |= channel != CHANNEL_ANY;
  }
  if (discovery->urls[CHANNEL_MQTT]) find_topic(discovery, graph);
  TimeRules *rules = &discovery->time_rules;
  *rules = (TimeRules){value_of_property(discovery, graph, STR(NODE "timestamp")),
                       value_of_property(discovery, graph, STR(NODE "timezone")).ptr};
  if (!span_parse(value_of_property(discovery, graph, STR(NODE "maxSkew")), &discovery->max_skew))
    discovery->max_skew = TIME_MAX;
  if (rules->zone && !timezone_is_known(rules->zone)) rules->zone = NULL;
  if (str_to_count(value_of_property(discovery, graph, STR(NODE "first")), &discovery->first) &&
      str_to_count(value_of_property(discovery, graph, STR(NODE "next")), &discovery->next))
    discovery->incarnation = value_of_property(discovery, graph, STR(NODE "incarnation")).ptr;
  discovery->mapping = value_of_property(discovery, graph, STR(NODE "mapping"));
  discovery->template = shacl_new(graph, err);
  if (!discovery->template)
    log_line("the shapes in %.*s cannot be checked: %s", STR_ARG(fetch_url(fetch)), err->message);
  if (discovery->template && !shacl_has_targets(discovery->template)) {
    shacl_release(discovery->template);
    discovery->template = NULL;
  }
  graph_release(graph);
  if (is_catalog)
    return fail(err, ERROR_INVALID, "this is a catalog; give the URL of one of its streams");
  return found ||
         fail(err, ERROR_INVALID, "the descriptor offers no WebSocket, SSE, MQTT or HTTP channel");
}

void discovery_free(Discovery *discovery) {
  arena_free(&discovery->arena);
  shacl_release(discovery->template);
  *discovery = (Discovery){0};
}
