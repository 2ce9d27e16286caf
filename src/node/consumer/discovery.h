// Reading another node's descriptor: the first phase of WeSP.
#pragma once

#include "net/fetch.h"
#include "shacl/shacl.h"
#include "syntax/assemble.h"

// In order of preference.
typedef enum {
  CHANNEL_ANY,
  CHANNEL_WS,
  CHANNEL_SSE,
  CHANNEL_MQTT,
  CHANNEL_HTTP,
  CHANNEL_KINDS
} Channel;

// CHANNEL_ANY for a name that is none of them.
Channel channel_named(Str name);
const char *channel_name(Channel channel);

// All zeros is empty. Its strings live in its arena.
typedef struct {
  Arena arena;
  const char *urls[CHANNEL_KINDS]; // NULL for a channel that it does not offer
  const char *topic;
  Shacl *template; // or NULL
  Str mapping;
  TimeRules time_rules;
  Time max_skew; // TIME_MAX if it does not say
  // From a wesp node, whose channels take positions; otherwise NULL.
  const char *incarnation;
  int64_t first, next;
} Discovery;

FetchOptions discovery_request(const char *url);
// Replaces what it holds with what a fetched descriptor says.
MUST_USE bool discovery_read(Discovery *discovery, Fetch *fetch, Error *err);
// The same for the URL of a bare MQTT topic, which needs no descriptor. False for any other.
bool discovery_of_topic(Discovery *discovery, Str url);
void discovery_free(Discovery *discovery);
