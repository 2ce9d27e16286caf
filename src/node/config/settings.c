#include "node/config/settings.h"

#include "base/utf8.h"
#include "node/consumer/discovery.h"
#include "node/sources/replay.h"
#include "rdf/iri.h"
#include "rdf/repeats.h"
#include "rdf/time.h"
#include "rdf/watermark.h"
#include "reason/rules.h"
#include "store/shared.h"

#define MAX_DEDUP 100000000
#define PARTITION_NEEDS "partition: expected {by: PREDICATE-IRI, count: N}"

Settings settings_default(void) {
  return (Settings){json_object(),     .lateness = LATENESS_AUTO,     .max_skew = DEFAULT_MAX_SKEW,
                    .retain = 7 * DAY, .max_size = 10 * (int64_t)GIB, .dedup = DEFAULT_DEDUP};
}

void settings_free(Settings *settings) {
  json_decref(settings->given);
  *settings = (Settings){0};
}

static bool read_text(Str text, void *field, UNUSED Error *err) {
  *(const char **)field = text.ptr;
  return true;
}

static bool read_iri(Str text, void *field, Error *err) {
  // Every scheme in use for vocabularies has a slash or a second colon; "sosa:resultTime" has
  // neither.
  bool full = iri_is_absolute(text) && (str_find(text, STR("/")) || str_count(text, ':') > 1);
  return (full || fail(err, ERROR_INVALID,
                       "'%.*s' is not a full IRI, such as http://www.w3.org/ns/sosa/resultTime",
                       STR_SHORT(text))) &&
         read_text(text, field, err);
}

static bool read_url(Str text, void *field, Error *err) {
  return url_check(text, err) && read_text(text, field, err);
}

static bool is_path(Str from) { return from.len && !str_find(from, STR("://")); }

bool settings_are_from_file(const Settings *settings) { return is_path(str_of(settings->from)); }

static bool read_speed(Str text, void *field, Error *err) {
  double speed = 0;
  return replay_read_speed(text, &speed, err) && read_text(text, field, err);
}

static bool read_source(Str text, void *field, Error *err) {
  return (is_path(text) || source_check(text, err)) && read_text(text, field, err);
}

static bool read_channel(Str text, void *field, Error *err) {
  return (channel_named(text) ||
          fail(err, ERROR_INVALID, "expected ws, sse, mqtt or http, not '%.*s'",
               STR_SHORT(text))) &&
         read_text(text, field, err);
}

static bool read_flag(Str text, void *field, Error *err) {
  return setting_read_flag(text, field, err);
}

// A flag that is NULL unless it is given.
static bool read_switch(Str text, void *field, Error *err) {
  bool is_set = false;
  return read_flag(text, &is_set, err) &&
         read_text(is_set ? STR("true") : STR("false"), field, err);
}

static bool read_zone(Str text, void *field, Error *err) {
  return (timezone_is_known(text.ptr) ||
          fail(err, ERROR_INVALID, "'%.*s' is not a time zone such as UTC, +01:00 or Europe/Rome",
               STR_SHORT(text))) &&
         read_text(text, field, err);
}

static bool read_start(Str text, void *field, Error *err) {
  return (str_is(text, "start") || str_is(text, "now") ||
          fail(err, ERROR_INVALID, "expected 'start' or 'now', not '%.*s'", STR_SHORT(text))) &&
         read_text(text, field, err);
}

static bool read_span(Str text, void *field, Error *err) {
  return setting_read_span(text, field, err);
}
static bool read_size(Str text, void *field, Error *err) {
  return setting_read_size(text, field, err);
}

static bool read_lateness(Str text, void *field, Error *err) {
  *(Time *)field = LATENESS_AUTO;
  return str_is(text, "auto") || read_span(text, field, err);
}

static bool read_retain(Str text, void *field, Error *err) {
  *(Time *)field = TIME_MAX;
  return str_is(text, "forever") || read_span(text, field, err);
}

static bool read_dedup(Str text, void *field, Error *err) {
  if (str_is(text, "off") || str_is(text, "false")) text = STR("0");
  return (str_to_count(text, field) && *(int64_t *)field <= MAX_DEDUP) ||
         fail(err, ERROR_INVALID, "'%.*s' is not a number of elements from 0 to %d",
              STR_SHORT(text), MAX_DEDUP);
}

static bool read_rules(Str text, void *field, Error *err) {
  CONTAINER_OF(field, Settings, rules)->query = text.ptr;
  return read_text(text, field, err);
}

static bool read_unit(Str text, void *field, Error *err) {
  return rules_read_unit(text, field, err) &&
         (*(Time *)field || fail(err, ERROR_INVALID, "it cannot be zero"));
}

static bool read_partitions(Str text, void *field, Error *err) {
  const int64_t *count = field;
  return (str_to_count(text, field) && *count >= 1 && *count <= MAX_PARTITIONS) ||
         fail(err, ERROR_INVALID, "'%.*s' is not a number from 1 to %d", STR_SHORT(text),
              MAX_PARTITIONS);
}

#define KEY(name, reader)                                                                          \
  { #name, reader, offsetof(Settings, name) }

static const struct {
  const char *name;
  bool (*read)(Str text, void *field, Error *err);
  size_t offset;
} keys[] = {
    KEY(title, read_text),
    KEY(description, read_text),
    KEY(publisher, read_text),
    KEY(license, read_iri),
    KEY(timezone, read_zone),
    KEY(timestamp, read_iri),
    KEY(from, read_source),
    KEY(via, read_channel),
    KEY(poll, read_span),
    KEY(speed, read_speed),
    KEY(loop, read_switch),
    KEY(mapping, read_text),
    KEY(shapes, read_text),
    KEY(webhook, read_url),
    KEY(mqtt, read_switch),
    KEY(vocabulary, read_iri),
    KEY(query, read_text),
    KEY(start, read_start),
    KEY(lateness, read_lateness),
    KEY(max_skew, read_span),
    KEY(retain, read_retain),
    KEY(max_size, read_size),
    KEY(dedup, read_dedup),
    KEY(owner, read_text),
    KEY(aliases, read_text),
    KEY(forecast, read_flag),
    KEY(replaces_graphs, read_flag),
    KEY(rules, read_rules),
    KEY(unit, read_unit),
    KEY(ontology, read_text),
    {PARTITION ".by", read_iri, offsetof(Settings, partition_by)},
    {PARTITION ".count", read_partitions, offsetof(Settings, partitions)},
};

bool settings_set(Settings *settings, Str key, Str value, Error *err) {
  Nearest nearest = {.wanted = key};
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    nearest_offer(&nearest, str_of(keys[i].name));
    if (!str_is(key, keys[i].name)) continue;
    json_t *text =
        str_count(value, '\0') ? NULL : json_stringn(value.ptr ? value.ptr : "", value.len);
    if (!text) error_set(err, ERROR_INVALID, NOT_UTF8);
    if (text &&
        keys[i].read(str_of(json_string_value(text)), (char *)settings + keys[i].offset, err))
      return !json_object_set_new(settings->given, keys[i].name, text);
    json_decref(text);
    error_prefix(err, "%s", keys[i].name);
    return false;
  }
  if (str_is(key, PARTITION)) return fail(err, ERROR_INVALID, PARTITION_NEEDS);
  nearest_offer(&nearest, STR(PARTITION));
  error_set(err, ERROR_INVALID, "a stream has no setting '%.*s'", STR_SHORT(key));
  error_suggest(err, &nearest);
  return false;
}

static bool set_members(Settings *settings, const char *prefix, json_t *object, Error *err) {
  const char *name = NULL;
  json_t *value = NULL;
  json_object_foreach(object, name, value) {
    char *key = mem_printf("%s%s", prefix, name);
    char *spelled = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    bool ok = !strcmp(key, PARTITION) && json_object_size(value)
                  ? set_members(settings, PARTITION ".", value, err)
                  : settings_set(settings, str_of(key),
                                 str_of(spelled ? spelled : json_string_value(value)), err) &&
                        (!(json_is_object(value) || json_is_array(value)) ||
                         fail(err, ERROR_INVALID, "%s: expected a single value", key));
    free(spelled);
    free(key);
    if (!ok) return false;
  }
  return true;
}

bool settings_set_all(Settings *settings, json_t *object, Error *err) {
  return json_is_object(object) ? set_members(settings, "", object, err)
                                : fail(err, ERROR_INVALID, "expected a JSON object of settings");
}

bool settings_check(const Settings *settings, Error *err) {
  static const char *const not_for_queries[] = {
      "from",  "timezone", "timestamp", "lateness", "max_skew",
      "dedup", "mapping",  "shapes",    "forecast", "replaces_graphs"};
  for (size_t i = 0; settings->query && i < COUNT_OF(not_for_queries); i++)
    if (json_object_get(settings->given, not_for_queries[i]))
      return fail(
          err, ERROR_INVALID,
          "'%s' does not apply to a query's stream, whose elements and times come from the query",
          not_for_queries[i]);
  if (!settings->partition_by != !settings->partitions)
    return fail(err, ERROR_INVALID, PARTITION_NEEDS);
  if (settings->partitions && settings->query)
    return fail(err, ERROR_INVALID,
                "a query's stream cannot be partitioned, as each element is a whole report");
  if (settings->rules && json_object_get(settings->given, "query"))
    return fail(err, ERROR_INVALID, "a stream has 'query' or 'rules', not both");
  if (settings->unit && !settings->rules)
    return fail(err, ERROR_INVALID, "'unit' applies only beside 'rules'");
  if (settings->ontology && !settings->query)
    return fail(err, ERROR_INVALID, "'ontology' applies only beside 'query' or 'rules'");
  bool is_fetched = str_starts(str_of(settings->from), STR("http"));
  if ((settings->via || settings->poll) && !is_fetched)
    return fail(err, ERROR_INVALID,
                "'via' and 'poll' apply only where 'from' is an http or https URL");
  if (settings->via && settings->poll)
    return fail(err, ERROR_INVALID,
                "a URL that is polled has no channels for 'via' to choose from");
  if ((settings->speed || settings->loop) && !settings_are_from_file(settings))
    return fail(err, ERROR_INVALID, "'speed' and 'loop' apply only where 'from' is a file");
  return !settings->start || settings->from || settings->query ||
         fail(err, ERROR_INVALID,
              "'start' applies only to a stream that has 'from', 'query' or 'rules'");
}

bool settings_have_same_origin(const Settings *a, const Settings *b) {
  return a->poll == b->poll && a->unit == b->unit && str_eq(str_of(a->owner), str_of(b->owner)) &&
         str_eq(str_of(a->ontology), str_of(b->ontology)) &&
         str_eq(str_of(a->loop), str_of(b->loop)) && str_eq(str_of(a->from), str_of(b->from)) &&
         str_eq(str_of(a->query), str_of(b->query)) && str_eq(str_of(a->start), str_of(b->start));
}

bool setting_is_of_origin(const char *key) {
  static const char *const origin_keys[] = {"from",     "query", "rules", "unit",
                                            "ontology", "owner", "start", "via",
                                            "poll",     "speed", "loop",  "aliases"};
  for (size_t i = 0; i < COUNT_OF(origin_keys); i++)
    if (!strcmp(key, origin_keys[i])) return true;
  return false;
}
