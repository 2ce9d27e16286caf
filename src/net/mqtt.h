// One connection to an MQTT broker, on libmosquitto. Everything goes at QoS 1. It speaks MQTT 5,
// and 3.1.1 to a broker that refuses that.
#pragma once

#include <uv.h>

#include "base/str.h"

typedef struct Mqtt Mqtt;

// A `note` travels beside a payload, in the user property "wesp". Any of these may call mqtt_free.
typedef struct {
  void (*ready)(void *self); // connected and, if there is a topic, subscribed
  void (*message)(void *self, Str payload, Str note);
  void (*acknowledged)(
      void *self, const char *refusal); // the oldest message that was not yet; NULL if it was taken
  void (*broken)(void *self, const char *reason); // nothing follows
} MqttEvents;

// `url` is mqtt[s]://[USER:PASSWORD@]HOST[:PORT]. With a `session`, the broker keeps what comes for
// that name while it is away. `topic` may be NULL.
MUST_USE Mqtt *mqtt_dial(uv_loop_t *loop, Str url, const char *topic, const char *session,
                         const MqttEvents *events, void *self);
// No event follows.
void mqtt_free(Mqtt *mqtt);
// Returns NULL, or why this message can never be sent.
const char *mqtt_publish(Mqtt *mqtt, const char *topic, Str payload, const char *note);
void mqtt_set_reading(Mqtt *mqtt, bool reading);
// While it withholds, no message is acknowledged, so the broker gives them to the session again.
void mqtt_withhold(Mqtt *mqtt, bool withholds);
bool mqtt_is_valid_topic(Str topic, bool wildcards);
