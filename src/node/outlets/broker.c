#include "node/outlets/broker.h"

#include "base/log.h"
#include "net/mqtt.h"
#include "net/url.h"
#include "node/outlets/outlet.h"

#define CURSOR_NAME "mqtt"
#define RETRY_MS 1000
#define MAX_IN_FLIGHT 256
#define MAX_BYTES_IN_FLIGHT (16 * MIB)

typedef struct {
  Outlet outlet;
  Link link;
  Broker *broker;
  char *topic;
} Topic;

typedef struct {
  Topic *topic; // NULL once it has closed
  int64_t next;
  size_t size;
} Flight;

struct Broker {
  uv_timer_t timer;
  Arena arena;
  Str url, shown;
  Mqtt *mqtt;
  bool ready;
  const char *trouble; // that was last logged
  List topics;
  Flight flights[MAX_IN_FLIGHT]; // a ring
  size_t sent, acknowledged, bytes;
};

static void complain(Broker *broker, const char *trouble) {
  if (trouble != broker->trouble)
    log_line("the broker at %s: %s", broker->shown.ptr, trouble ? trouble : "connected");
  broker->trouble = trouble;
}

static bool send_one(Topic *topic) {
  Broker *broker = topic->broker;
  Outlet *outlet = &topic->outlet;
  if (!broker->ready || broker->sent - broker->acknowledged == MAX_IN_FLIGHT ||
      broker->bytes > MAX_BYTES_IN_FLIGHT)
    return false;
  bool was_idle = outlet->next == outlet->settled;
  Str line = outlet_take(outlet);
  if (!line.ptr) return false;
  Buf note = {0};
  buf_printf(&note, "%s ", outlet->stream->log->incarnation);
  envelope_write(
      &note, &(Envelope){outlet->next - 1, 1, outlet->batch->mark, outlet->batch->mark, TIME_MIN});
  note.len--; // MQTT allows no line end in a string
  const char *refusal = mqtt_publish(broker->mqtt, topic->topic, line, buf_text(&note));
  buf_free(&note);
  if (refusal) {
    log_line("%s: an element was not sent to the broker: %s", stream_name(outlet->stream), refusal);
    if (was_idle) outlet->settled = outlet->next;
    return true;
  }
  broker->flights[broker->sent++ % MAX_IN_FLIGHT] = (Flight){topic, outlet->next, line.len};
  broker->bytes += line.len;
  return true;
}

// One from each stream in turn, so that a busy one holds up no other.
static void send_all(Broker *broker) {
  for (bool more = true; more;) {
    more = false;
    LIST_EACH(link, &broker->topics) more |= send_one(CONTAINER_OF(link, Topic, link));
  }
}

static void on_committed(LogWatcher *watcher) {
  send_all(CONTAINER_OF(watcher, Topic, outlet.watcher)->broker);
}

static void on_ready(void *self) {
  Broker *broker = self;
  broker->ready = true;
  complain(broker, NULL);
  send_all(broker);
}

static void on_acknowledged(void *self, const char *refusal) {
  Broker *broker = self;
  if (broker->acknowledged == broker->sent) return;
  Flight flight = broker->flights[broker->acknowledged++ % MAX_IN_FLIGHT];
  broker->bytes -= flight.size;
  if (flight.topic) flight.topic->outlet.settled = flight.next;
  if (refusal) complain(broker, refusal);
  if (broker->sent - broker->acknowledged <= MAX_IN_FLIGHT / 2) send_all(broker);
}

static void dial(uv_timer_t *timer);

static void on_broken(void *self, const char *reason) {
  Broker *broker = self;
  complain(broker, reason);
  mqtt_free(broker->mqtt);
  broker->mqtt = NULL;
  broker->ready = false;
  broker->sent = broker->acknowledged = broker->bytes = 0;
  LIST_EACH(link, &broker->topics) outlet_rewind(&CONTAINER_OF(link, Topic, link)->outlet);
  uv_timer_start(&broker->timer, dial, RETRY_MS, 0);
}

static void dial(uv_timer_t *timer) {
  static const MqttEvents events = {on_ready, NULL, on_acknowledged, on_broken};
  Broker *broker = timer->data;
  broker->mqtt = mqtt_dial(timer->loop, broker->url, NULL, NULL, &events, broker);
}

Broker *broker_new(uv_loop_t *loop, const char *url) {
  Broker *broker = NEW(Broker);
  broker->url = arena_str(&broker->arena, str_of(url));
  Url parts = url_split(broker->url);
  broker->shown =
      arena_printf(&broker->arena, "%.*s://%.*s", STR_ARG(parts.scheme), STR_ARG(parts.authority));
  broker->trouble = "";
  uv_timer_init(loop, &broker->timer);
  broker->timer.data = broker;
  dial(&broker->timer);
  return broker;
}

static void close_topic(Outlet *outlet) {
  Topic *topic = (Topic *)outlet;
  for (size_t i = 0; i < MAX_IN_FLIGHT; i++)
    if (topic->broker->flights[i].topic == topic) topic->broker->flights[i].topic = NULL;
  outlet_close(outlet);
  list_remove(&topic->link);
  free(topic->topic);
  free(topic);
}

static void on_closed(uv_handle_t *handle) {
  Broker *broker = handle->data;
  arena_free(&broker->arena);
  free(broker);
}

void broker_free(Broker *broker) {
  if (!broker) return;
  LIST_EACH(link, &broker->topics) close_topic(&CONTAINER_OF(link, Topic, link)->outlet);
  mqtt_free(broker->mqtt);
  uv_close((uv_handle_t *)&broker->timer, on_closed);
}

bool broker_publish(Broker *broker, Stream *stream, bool wanted, Error *err) {
  Outlet *outlet = outlet_find(stream, CURSOR_NAME);
  Cursor *cursor = log_find_cursor(stream->log, CURSOR_NAME);
  // Only a log's holder decides, or workers that disagree would undo each other without end.
  if (!stream->log->held && (outlet || !cursor || !wanted)) return true;
  if (outlet) return wanted || outlet_remove(outlet, err);
  if (!wanted) return !cursor || log_remove_cursor(stream->log, cursor, err);
  Topic *topic = NEW(Topic);
  if (!outlet_open(&topic->outlet, stream, CURSOR_NAME, "", on_committed, err)) {
    free(topic);
    return false;
  }
  topic->outlet.close = close_topic;
  topic->broker = broker;
  Str path = url_split(broker->url).rest;
  path = path.len > 1 ? str_from(path, 1) : STR("wesp");
  topic->topic = mem_printf("%.*s/%s", (int)path.len - str_ends(path, STR("/")), path.ptr,
                            stream_name(stream));
  list_add(&broker->topics, &topic->link);
  return true;
}

Str broker_address(const Stream *stream) {
  const Topic *topic = (Topic *)outlet_find(stream, CURSOR_NAME);
  return topic ? topic->broker->shown : STR_NONE;
}

const char *broker_topic(const Stream *stream) {
  return ((Topic *)outlet_find(stream, CURSOR_NAME))->topic;
}

bool broker_is_connected(const Broker *broker) { return broker->ready; }
