// Publishing over a WebSocket: each message is taken as a POST's body would be.
#include "net/websocket.h"
#include "node/http/routes.h"
#include "node/intake/inlet.h"

struct Publisher {
  Link link;
  WebSocket *socket;
  Stream *stream; // NULL once it has been dismissed
  Inlet *inlet;
  bool answers, is_open;
  Caller caller;
};

// A client that does not read its receipts is not read from either.
static void regulate(void *self) {
  const Publisher *publisher = self;
  bool blocked =
      publisher->answers && connection_is_blocked(websocket_connection(publisher->socket));
  websocket_set_reading(publisher->socket, publisher->is_open && !blocked);
}

static void on_flow(void *self, bool open) {
  ((Publisher *)self)->is_open = open;
  regulate(self);
}

static void on_answered(void *self, Str receipt, const Error *refusal) {
  const Publisher *publisher = self;
  if (!publisher->answers) return;
  char *problem = refusal ? problem_text(refusal, 0) : NULL;
  websocket_send(publisher->socket, problem ? str_of(problem) : str_trim(receipt));
  free(problem);
  if (connection_is_blocked(websocket_connection(publisher->socket))) regulate(self);
}

Publisher *publisher_new(const Caller *caller, Stream *stream, WebSocket *socket) {
  static const InletEvents events = {on_answered, on_flow};
  Publisher *publisher = NEW(Publisher);
  *publisher = (Publisher){
      .socket = socket,
      stream,
      inlet_new(stream, connection_peer(websocket_connection(socket)).text, &events, publisher),
      .is_open = true,
      .caller = *caller};
  list_add(&stream->publishers, &publisher->link);
  return publisher;
}

void publisher_take(Publisher *publisher, Str message) {
  Error err;
  if (!publisher->stream) return;
  if (stream_check_pushed(publisher->stream, &err))
    inlet_add(publisher->inlet, message, FORMAT_UNKNOWN, NULL, NULL);
  else
    websocket_close(publisher->socket, 1008, err.message);
}

void publisher_free(Publisher *publisher) {
  if (!publisher) return;
  inlet_close(publisher->inlet, false);
  list_remove(&publisher->link);
  free(publisher);
}

static void dismiss(Publisher *publisher, int code, const char *reason) {
  bool stopping = publisher->stream->node->stopping;
  list_remove(&publisher->link);
  publisher->stream = NULL;
  websocket_close(publisher->socket, code, reason);
  if (stopping) connection_abort(websocket_connection(publisher->socket), "");
}

void publishers_dismiss(Stream *stream, const char *reason) {
  LIST_EACH(link, &stream->publishers) dismiss(CONTAINER_OF(link, Publisher, link), 1001, reason);
}

void publishers_review(Stream *stream) {
  LIST_EACH(link, &stream->publishers) {
    Publisher *publisher = CONTAINER_OF(link, Publisher, link);
    if (!caller_may(&publisher->caller, RIGHT_WRITE, stream_name(stream)))
      dismiss(publisher, 1008, "your rights have changed");
  }
}

static void on_closed(void *self, UNUSED int code, UNUSED const char *reason) {
  publisher_free(*(Publisher **)self);
  free(self);
}

static void on_message(void *self, Str message, UNUSED bool binary) {
  publisher_take(*(Publisher **)self, message);
}

static void on_drained(void *self) { regulate(*(Publisher **)self); }

bool get_publish(const Exchange *x, Error *err) {
  static const WebSocketEvents events = {NULL, on_message, on_drained, on_closed};
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream || !stream_check_pushed(stream, err)) return false;
  Publisher **place = NEW(Publisher *);
  WebSocket *socket = websocket_accept(x->request, NULL, &events, place);
  if (socket)
    (*place = publisher_new(&x->caller, stream, socket))->answers = true;
  else
    free(place);
  return true;
}
