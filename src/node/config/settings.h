// A stream's settings, as the configuration and PUT /streams/NAME give them.
#pragma once

#include "node/config/values.h"

#include <jansson.h>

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

// Whether `from` is a path, as only a configuration file may give.
bool settings_are_from_file(const Settings *settings);
