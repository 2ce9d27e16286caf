// A stream's settings, as the configuration and PUT /streams/NAME give them.
#pragma once

#include "base/clock.h"
#include "base/error.h"

#include <jansson.h>

#define MAX_NAME 100
// Its members are set as "partition.by" and "partition.count".
#define PARTITION "partition"

// The strings belong to `given`, and are NULL where not set.
typedef struct {
  json_t *given; // an object of strings, which is how settings are stored
  const char *title, *description, *publisher, *license, *vocabulary;
  const char *timezone, *timestamp;
  const char *from, *query; // the origin, if the stream is not pushed; a query is its text
  const char *rules;        // the same as `query`, if that is a rule program
  const char *aliases; // workers' URLs by which its query names the cluster, with spaces between
  const char *owner;   // the user whose rights its query has
  const char *start, *via, *speed, *loop;
  bool forecast, replaces_graphs;
  const char *mapping, *shapes, *ontology; // as text
  const char *webhook, *mqtt;              // where else it goes
  Time unit, poll, lateness, max_skew, retain;
  int64_t max_size, dedup;
  const char *partition_by;
  int64_t partitions; // or 0
} Settings;

Settings settings_default(void);
void settings_free(Settings *settings);

MUST_USE bool settings_set(Settings *settings, Str key, Str value, Error *err);
// Sets each member of a JSON object.
MUST_USE bool settings_set_all(Settings *settings, json_t *object, Error *err);
// Checks the settings against each other.
MUST_USE bool settings_check(const Settings *settings, Error *err);
bool settings_have_same_origin(const Settings *a, const Settings *b);

// Whether a key names the origin, or has a meaning only beside one.
bool setting_is_of_origin(const char *key);

MUST_USE bool name_check(Str name, Error *err);
// A duration such as "2s", and a size such as "500MB" or "1GiB".
MUST_USE bool setting_read_span(Str text, Time *span, Error *err);
MUST_USE bool setting_read_size(Str text, int64_t *size, Error *err);
MUST_USE bool setting_read_flag(Str text, void *field, Error *err);
MUST_USE bool url_check(Str url, Error *err);
// Also takes the URL of an MQTT topic.
MUST_USE bool source_check(Str url, Error *err);
MUST_USE bool broker_check(Str url, bool needs_topic, Error *err);
// Whether `from` is a path, as only a configuration file may give.
bool settings_are_from_file(const Settings *settings);
