// The routes by which subscribers come: WebSocket and SSE.
#include "node/http/subscriber.h"

#include <inttypes.h>

#define HEARTBEAT (15 * SECOND)

static void on_message(void *self, Str message, UNUSED bool binary) {
  Subscriber *subscriber = self;
  if (!subscriber->stream) return;
  if (!subscriber->publisher &&
      caller_may(&subscriber->caller, RIGHT_WRITE, stream_name(subscriber->stream)))
    subscriber->publisher =
        publisher_new(&subscriber->caller, subscriber->stream, subscriber->socket);
  if (subscriber->publisher)
    publisher_take(subscriber->publisher, message);
  else
    subscriber_dismiss(subscriber, 1008, "you may not write to this stream");
}

static void on_socket_closed(void *self, UNUSED int code, const char *reason) {
  subscriber_free(self, reason);
}

bool get_websocket(const Exchange *x, Error *err) {
  static const WebSocketEvents events = {
      .message = on_message, .drained = subscriber_pump, .closed = on_socket_closed};
  Wishes wishes;
  Subscriber *subscriber = subscriber_new(x, &wishes, err);
  if (!subscriber) return false;
  bool negotiated =
      header_lists(request_header(x->request, "Sec-WebSocket-Protocol"), PROTOCOL_NAME) &&
      wishes.until == TIME_MAX && !wishes.by_time;
  subscriber->socket =
      websocket_accept(x->request, negotiated ? PROTOCOL_NAME : NULL, &events, subscriber);
  if (!subscriber->socket) {
    subscriber_free(subscriber, NULL);
    return true;
  }
  if (!caller_may(&x->caller, RIGHT_WRITE, stream_name(subscriber->stream)))
    websocket_expect_nothing(subscriber->socket);
  subscriber->connection = websocket_connection(subscriber->socket);
  subscriber->framing = negotiated ? AS_ENVELOPES : AS_FRAMES;
  if (negotiated) subscriber_greet(subscriber, wishes.begin);
  subscriber_attach(subscriber);
  return true;
}

static void ignore(UNUSED void *self, UNUSED Str bytes) {}

static void beat(void *self) {
  const Subscriber *subscriber = self;
  if (!connection_is_blocked(subscriber->connection))
    subscriber_send(subscriber, STR(": heartbeat\n\n"));
  connection_set_deadline(subscriber->connection, HEARTBEAT);
}

static bool resume(Subscriber *subscriber, Str last_id, Error *err) {
  Stream *stream = subscriber->stream;
  int64_t last = 0;
  if (!str_to_count(last_id, &last) || last == INT64_MAX)
    return fail(err, ERROR_INVALID, "the Last-Event-ID is not a position");
  return position_check(stream, subscriber->position = last + 1, err) &&
         (!subscriber->sequencer ||
          sequencer_after(subscriber->sequencer, &subscriber->caller, stream, last, err));
}

bool get_events(const Exchange *x, Error *err) {
  static const ConnectionEvents events = {ignore, subscriber_pump, beat, subscriber_free};
  Request *request = x->request;
  Str last = request_header(request, "Last-Event-ID");
  // A browser that reconnects repeats its first URL, whose `from` no longer counts.
  VEC_EACH(parameter, &request->parameters)
    if (last.len && str_is(parameter->name, "from")) parameter->value = STR("now");
  Wishes wishes;
  Subscriber *subscriber = subscriber_new(x, &wishes, err);
  if (!subscriber) return false;
  bool ok = !last.len || resume(subscriber, last, err);
  if (!ok || !strcmp(request->method, "HEAD")) {
    subscriber_free(subscriber, NULL);
    if (ok) reply(request, 200, "text/event-stream", STR_NONE);
    return ok;
  }
  subscriber->framing = AS_EVENTS;
  subscriber->chunked = request->message.parser.http_minor > 0;
  reply_header(request, "Cache-Control", "no-cache");
  reply_header(request, "X-Accel-Buffering", "no");
  reply_header(request, "Wesp-Next", "%" PRId64, subscriber->position);
  reply_header(request, "Content-Type", "text/event-stream");
  reply_header(request, "Connection", "close"); // or a client may try to use it after the end
  if (subscriber->chunked) reply_header(request, "Transfer-Encoding", "chunked");
  subscriber->connection = reply_and_take_over(request, 200);
  connection_hand_over(subscriber->connection, &events, subscriber);
  beat(subscriber);
  subscriber_attach(subscriber);
  return true;
}
