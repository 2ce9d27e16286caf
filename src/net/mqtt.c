#include "net/mqtt.h"

#include <errno.h>
#include <mosquitto.h>
#include <mqtt_protocol.h>

#include "base/clock.h"
#include "base/memory.h"
#include "net/tls.h"
#include "net/url.h"
#include "rdf/iri.h"

#define KEEPALIVE_SECONDS 20
#define SESSION_SECONDS (7 * 24 * 3600)
#define READY_DEADLINE (10 * SECOND)
#define PACKETS_PER_TURN 1000
#define READ_AHEAD (100 * MILLISECOND)

struct Mqtt {
  Arena arena;
  Url url;
  const char *topic, *session;
  const MqttEvents *events; // NULL once it is broken or freed
  void *self;

  struct mosquitto *client;
  uv_work_t dialling; // since libmosquitto looks up the host while it waits
  uv_timer_t timer;
  uv_poll_t *poll;
  int watched, status, holds;
  const char *refusal; // by the broker
  bool is_ready, paused, is_legacy, needs_legacy, withholds;
  Time deadline, withheld_since;
};

static void let_go(Mqtt *mqtt) {
  if (--mqtt->holds) return;
  mosquitto_destroy(mqtt->client);
  arena_free(&mqtt->arena);
  free(mqtt);
}

static void on_poll_closed(uv_handle_t *handle) {
  let_go(handle->data);
  free(handle);
}

static void stop_polling(Mqtt *mqtt) {
  if (mqtt->poll) uv_close((uv_handle_t *)mqtt->poll, on_poll_closed);
  mqtt->poll = NULL;
  mqtt->watched = 0;
}

static void dial(Mqtt *mqtt);

static void break_off(Mqtt *mqtt, const char *reason) {
  stop_polling(mqtt);
  const MqttEvents *events = mqtt->events;
  if (events && mqtt->needs_legacy && !mqtt->is_legacy) {
    mqtt->is_legacy = true;
    mqtt->refusal = NULL;
    dial(mqtt);
    return;
  }
  mqtt->events = NULL;
  if (events) events->broken(mqtt->self, mqtt->refusal ? mqtt->refusal : reason);
}

static void on_socket(uv_poll_t *poll, int status, int events);

// libmosquitto queues an acknowledgement on receipt, and sends all of its queue or none. So they
// are withheld by not writing, and reading stops now and then for the owner to catch up.
static bool wants_to_write(const Mqtt *mqtt) {
  return !mqtt->withholds && mosquitto_want_write(mqtt->client);
}

static bool wants_to_read(const Mqtt *mqtt) {
  return !mqtt->paused && (!mqtt->withholds || clock_steady() - mqtt->withheld_since < READ_AHEAD);
}

// Follows each call that does the client's input and output.
static void settle(Mqtt *mqtt, int status) {
  if (!mqtt->poll) return;
  if (status || mqtt->refusal || mosquitto_socket(mqtt->client) < 0) {
    break_off(mqtt, mosquitto_strerror(status ? status : MOSQ_ERR_CONN_LOST));
    return;
  }
  int wanted = UV_DISCONNECT | (wants_to_read(mqtt) ? UV_READABLE : 0) |
               (wants_to_write(mqtt) ? UV_WRITABLE : 0);
  if (wanted != mqtt->watched) uv_poll_start(mqtt->poll, mqtt->watched = wanted, on_socket);
}

// The library writes each packet by itself, so the kernel is told to gather them.
static int write_packets(const Mqtt *mqtt) {
  if (!wants_to_write(mqtt)) return 0;
  setsockopt(mosquitto_socket(mqtt->client), IPPROTO_TCP, TCP_CORK, &(int){true}, sizeof(int));
  int outcome = mosquitto_loop_write(mqtt->client, 1);
  if (!outcome)
    setsockopt(mosquitto_socket(mqtt->client), IPPROTO_TCP, TCP_CORK, &(int){false}, sizeof(int));
  return outcome;
}

static void on_socket(uv_poll_t *poll, int status, int events) {
  Mqtt *mqtt = poll->data;
  bool is_ending = status < 0 || events & UV_DISCONNECT;
  int outcome = is_ending ? 0 : write_packets(mqtt); // before the next message withholds them
  bool reads = is_ending || (events & UV_READABLE && wants_to_read(mqtt));
  for (int i = 0; reads && i < PACKETS_PER_TURN && mqtt->poll && !outcome; i++) {
    errno = 0;
    outcome = mosquitto_loop_read(mqtt->client, 1);
    if (errno == EAGAIN || mqtt->paused) break;
  }
  if (!outcome && mqtt->poll) outcome = write_packets(mqtt);
  if (!outcome && status < 0) outcome = MOSQ_ERR_CONN_LOST;
  settle(mqtt, outcome);
}

static void become_ready(Mqtt *mqtt) {
  mqtt->is_ready = true;
  if (mqtt->events) mqtt->events->ready(mqtt->self);
}

static void on_connect(struct mosquitto *client, void *self, int code) {
  Mqtt *mqtt = self;
  mqtt->needs_legacy = code == MQTT_RC_UNSUPPORTED_PROTOCOL_VERSION;
  if (code)
    mqtt->refusal = (mqtt->is_legacy ? mosquitto_connack_string : mosquitto_reason_string)(code);
  // A retained message would otherwise come again each time that a session is resumed.
  else if (mqtt->topic)
    mosquitto_subscribe_v5(client, NULL, mqtt->topic, 1, MQTT_SUB_OPT_SEND_RETAIN_NEW, NULL);
  else
    become_ready(mqtt);
}

static void on_subscribe(UNUSED struct mosquitto *client, void *self, UNUSED int id, int count,
                         const int *granted) {
  if (count && granted[0] < MQTT_RC_UNSPECIFIED)
    become_ready(self);
  else
    ((Mqtt *)self)->refusal = "the broker refused the subscription";
}

static void on_message(UNUSED struct mosquitto *client, void *self,
                       const struct mosquitto_message *message,
                       const mosquitto_property *properties) {
  const Mqtt *mqtt = self;
  char *name = NULL;
  char *note = NULL;
  mosquitto_property_read_string_pair(properties, MQTT_PROP_USER_PROPERTY, &name, &note, false);
  if (mqtt->events && mqtt->events->message)
    mqtt->events->message(mqtt->self, (Str){message->payload, (size_t)message->payloadlen},
                          str_is(str_of(name), "wesp") ? str_of(note) : STR_NONE);
  free(name);
  free(note);
}

static void on_publish(UNUSED struct mosquitto *client, void *self, UNUSED int id, int code,
                       UNUSED const mosquitto_property *properties) {
  const Mqtt *mqtt = self;
  if (mqtt->events)
    mqtt->events->acknowledged(mqtt->self,
                               code < MQTT_RC_UNSPECIFIED ? NULL : mosquitto_reason_string(code));
}

static void configure(Mqtt *mqtt) {
  mosquitto_destroy(mqtt->client);
  struct mosquitto *client = mqtt->client = mosquitto_new(mqtt->session, !mqtt->session, mqtt);
  mosquitto_int_option(client, MOSQ_OPT_PROTOCOL_VERSION,
                       mqtt->is_legacy ? MQTT_PROTOCOL_V311 : MQTT_PROTOCOL_V5);
  mosquitto_int_option(client, MOSQ_OPT_TCP_NODELAY, true);
  mosquitto_int_option(client, MOSQ_OPT_RECEIVE_MAXIMUM, UINT16_MAX);
  mosquitto_threaded_set(client, true); // so that it writes only when it is told to
  mosquitto_connect_callback_set(client, on_connect);
  mosquitto_subscribe_callback_set(client, on_subscribe);
  mosquitto_message_v5_callback_set(client, on_message);
  mosquitto_publish_v5_callback_set(client, on_publish);
  Str password = mqtt->url.credentials;
  Str user = iri_decode(&mqtt->arena, str_cut(&password, ':'));
  if (user.len)
    mosquitto_username_pw_set(client, user.ptr,
                              password.ptr ? iri_decode(&mqtt->arena, password).ptr : NULL);
  if (!url_is_secure(&mqtt->url)) return;
  const char *trusted = getenv(TRUST_VARIABLE);
  if (!trusted || mosquitto_tls_set(client, trusted, NULL, NULL, NULL, NULL))
    mosquitto_int_option(client, MOSQ_OPT_TLS_USE_OS_CERTS, true);
}

static void connect_client(uv_work_t *work) {
  Mqtt *mqtt = work->data;
  int64_t port = 0;
  if (!str_to_count(mqtt->url.port, &port)) port = url_is_secure(&mqtt->url) ? 8883 : 1883;
  mosquitto_property *properties = NULL;
  if (mqtt->session && !mqtt->is_legacy)
    mosquitto_property_add_int32(&properties, MQTT_PROP_SESSION_EXPIRY_INTERVAL, SESSION_SECONDS);
  char *host = str_dup(mqtt->url.host);
  // Only the blocking call takes properties. It keeps them even if it fails, as it does at once
  // without a host.
  if (properties) mosquitto_connect_bind_v5(mqtt->client, NULL, 0, 0, NULL, properties);
  mqtt->status = mosquitto_connect_async(mqtt->client, host, (int)port, KEEPALIVE_SECONDS);
  if (mqtt->status) mqtt->refusal = mosquitto_strerror(mqtt->status);
  mosquitto_property_free_all(&properties);
  free(host);
}

static void on_dialled(uv_work_t *work, UNUSED int status) {
  Mqtt *mqtt = work->data;
  if (mqtt->status) {
    break_off(mqtt, NULL);
  } else if (mqtt->events) {
    mqtt->poll = NEW(uv_poll_t);
    uv_poll_init_socket(work->loop, mqtt->poll, mosquitto_socket(mqtt->client));
    mqtt->poll->data = mqtt;
    mqtt->holds++;
    mqtt->deadline = clock_steady() + READY_DEADLINE;
    settle(mqtt, 0);
  }
  let_go(mqtt);
}

static void dial(Mqtt *mqtt) {
  configure(mqtt);
  mqtt->holds++;
  uv_queue_work(mqtt->timer.loop, &mqtt->dialling, connect_client, on_dialled);
}

static void on_second(uv_timer_t *timer) {
  Mqtt *mqtt = timer->data;
  if (mqtt->poll && !mqtt->is_ready && clock_steady() > mqtt->deadline)
    break_off(mqtt, "timed out");
  if (mqtt->poll) settle(mqtt, mosquitto_loop_misc(mqtt->client));
}

static void start_library(void) { mosquitto_lib_init(); }

Mqtt *mqtt_dial(uv_loop_t *loop, Str url, const char *topic, const char *session,
                const MqttEvents *events, void *self) {
  static uv_once_t once = UV_ONCE_INIT;
  uv_once(&once, start_library);
  Mqtt *mqtt = NEW(Mqtt);
  *mqtt = (Mqtt){.events = events, .self = self, .holds = 1};
  mqtt->url = url_split(arena_str(&mqtt->arena, url));
  mqtt->topic = topic ? arena_str(&mqtt->arena, str_of(topic)).ptr : NULL;
  mqtt->session = session ? arena_str(&mqtt->arena, str_of(session)).ptr : NULL;
  uv_timer_init(loop, &mqtt->timer);
  mqtt->timer.data = mqtt->dialling.data = mqtt;
  uv_timer_start(&mqtt->timer, on_second, 1000, 1000);
  dial(mqtt);
  return mqtt;
}

static void on_timer_closed(uv_handle_t *handle) {
  Mqtt *mqtt = handle->data;
  if (mqtt->is_ready && !mqtt->withholds && !mosquitto_disconnect(mqtt->client))
    mosquitto_loop_write(mqtt->client, 1);
  let_go(mqtt);
}

void mqtt_free(Mqtt *mqtt) {
  if (!mqtt) return;
  mqtt->events = NULL;
  stop_polling(mqtt);
  uv_close((uv_handle_t *)&mqtt->timer, on_timer_closed);
}

static void wake(Mqtt *mqtt) {
  if (mqtt->poll && !(mqtt->watched & UV_WRITABLE))
    uv_poll_start(mqtt->poll, mqtt->watched |= UV_WRITABLE, on_socket);
}

const char *mqtt_publish(Mqtt *mqtt, const char *topic, Str payload, const char *note) {
  mosquitto_property *properties = NULL;
  if (!mqtt->is_legacy)
    mosquitto_property_add_string_pair(&properties, MQTT_PROP_USER_PROPERTY, "wesp", note);
  int status = mosquitto_publish_v5(mqtt->client, NULL, topic, (int)payload.len, payload.ptr, 1,
                                    false, properties);
  mosquitto_property_free_all(&properties);
  wake(mqtt);
  return status && status != MOSQ_ERR_NO_CONN ? mosquitto_strerror(status) : NULL;
}

void mqtt_set_reading(Mqtt *mqtt, bool reading) {
  mqtt->paused = !reading;
  wake(mqtt);
}

void mqtt_withhold(Mqtt *mqtt, bool withholds) {
  if (mqtt->withholds == withholds) return;
  mqtt->withholds = withholds;
  mqtt->withheld_since = clock_steady();
  if (!withholds) wake(mqtt);
}

bool mqtt_is_valid_topic(Str topic, bool wildcards) {
  return topic.len && !(wildcards ? mosquitto_sub_topic_check2
                                  : mosquitto_pub_topic_check2)(topic.ptr, topic.len);
}
