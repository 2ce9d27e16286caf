// Publishes a node's streams to its MQTT broker, each at wesp/NAME.
#pragma once

#include "node/stream.h"

typedef struct Broker Broker;

MUST_USE Broker *broker_new(uv_loop_t *loop, const char *url);
// Stops publishing every stream. NULL is allowed.
void broker_free(Broker *broker);
// Starts or stops publishing a stream. `broker` may be NULL if it is not `wanted`.
MUST_USE bool broker_publish(Broker *broker, Stream *stream, bool wanted, Error *err);
// Where a stream is published, without credentials; absent if it is not.
Str broker_address(const Stream *stream);
const char *broker_topic(const Stream *stream);
bool broker_is_connected(const Broker *broker);
