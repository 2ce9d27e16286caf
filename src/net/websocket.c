#include "net/websocket.h"

#include "base/random.h"
#include "net/frames.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>

#define HANDSHAKE_DEADLINE (10 * SECOND)
#define PING_AFTER (20 * SECOND)
#define MAX_MESSAGE HTTP_MAX_BODY
#define MAX_UNWANTED (64 * KIB)
#define MAX_UNREAD_PONGS 10000

typedef struct {
  char text[32];
} Key;

struct WebSocket {
  Connection *connection;
  const WebSocketEvents *events;
  void *self;
  bool is_client, pinged, paused, is_closing;
  FrameReader frames;
  Message *handshake; // while a client waits for it
  Key expected;
  int unread_pongs, code;
  char reason[256];
};

static Key base64(const unsigned char *bytes, int size) {
  Key key;
  EVP_EncodeBlock((unsigned char *)key.text, bytes, size);
  return key;
}

static Key answer_to(Str key) {
  char *text = mem_printf("%.*s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", STR_ARG(key));
  unsigned char digest[SHA_DIGEST_LENGTH];
  SHA1((unsigned char *)text, strlen(text), digest);
  free(text);
  return base64(digest, sizeof digest);
}

static void send_frame(const WebSocket *socket, Opcode opcode, Str data) {
  Buf frame = {0};
  frame_write(&frame, opcode, data, socket->is_client);
  if (opcode == FRAME_TEXT)
    connection_write_soon(socket->connection, buf_str(&frame));
  else
    connection_write(socket->connection, &(Str){frame.ptr, frame.len}, 1);
  buf_free(&frame);
}

void websocket_send(WebSocket *socket, Str text) { send_frame(socket, FRAME_TEXT, text); }

void websocket_close(WebSocket *socket, int code, const char *reason) {
  if (socket->is_closing) return;
  socket->is_closing = true;
  Buf data = {0};
  if (code)
    buf_printf(&data, "%c%c%.*s", code >> 8, code, STR_ARG(str_shorten(str_of(reason), 123)));
  if (!socket->handshake) send_frame(socket, FRAME_CLOSE, buf_str(&data));
  connection_finish(socket->connection);
  buf_free(&data);
}

static void answer_ping(WebSocket *socket, Str data) {
  socket->unread_pongs = connection_is_blocked(socket->connection) ? socket->unread_pongs + 1 : 0;
  if (socket->unread_pongs > MAX_UNREAD_PONGS)
    connection_abort(socket->connection, "it pings and does not read");
  else
    send_frame(socket, FRAME_PONG, data);
}

static void on_frame(WebSocket *socket, Frame frame) {
  if (frame.opcode < FRAME_CLOSE)
    socket->events->message(socket->self, frame.data, frame.opcode == FRAME_BINARY);
  if (frame.opcode == FRAME_PING) answer_ping(socket, frame.data);
  if (frame.opcode != FRAME_CLOSE) return;
  if (!frame.close_code) socket->code = frame_close_code(frame.data);
  snprintf(socket->reason, sizeof socket->reason, "%.*s",
           STR_ARG(str_from(frame.data, socket->code ? 2 : 0)));
  websocket_close(socket, frame.close_code ? frame.close_code : socket->code, socket->reason);
}

static bool read_handshake(WebSocket *socket, Str *bytes) {
  Message *message = socket->handshake;
  Error err;
  MessageProgress progress = message_read(message, bytes, &err);
  if (progress == MESSAGE_HEAD && message->parser.status_code == 101)
    progress = message_read(message, bytes, &err);
  if (progress == MESSAGE_PARTIAL) return false;
  if (progress != MESSAGE_WHOLE ||
      !str_is(fields_get(&message->headers, "Sec-WebSocket-Accept"), socket->expected.text)) {
    socket->code = message->parser.status_code;
    snprintf(socket->reason, sizeof socket->reason,
             "the WebSocket handshake was answered with status %d", socket->code);
    connection_abort(socket->connection, "");
    return false;
  }
  socket->handshake = NULL;
  socket->events->opened(socket->self, fields_get(&message->headers, "Sec-WebSocket-Protocol"));
  message_free(message);
  free(message);
  return true;
}

static void on_received(void *self, Str bytes) {
  WebSocket *socket = self;
  if (socket->handshake && !read_handshake(socket, &bytes)) return;
  socket->pinged = false;
  connection_set_deadline(socket->connection, PING_AFTER);
  for (Frame frame; !socket->is_closing && frames_next(&socket->frames, &bytes, &frame);)
    on_frame(socket, frame);
}

static void on_drained(void *self) {
  WebSocket *socket = self;
  if (socket->events->drained && !socket->handshake) socket->events->drained(socket->self);
}

// A server only pings, which keeps proxies and its client's deadline at bay: a subscriber that is
// merely slow must not be dropped, and TCP finds one that has gone.
static void on_expired(void *self) {
  WebSocket *socket = self;
  if (socket->handshake || (socket->pinged && !socket->paused)) {
    connection_abort(socket->connection, "timed out");
    return;
  }
  socket->pinged = socket->is_client;
  connection_set_deadline(socket->connection, PING_AFTER);
  if (!connection_is_blocked(socket->connection)) send_frame(socket, FRAME_PING, STR(""));
}

static void on_closed(void *self, const char *reason) {
  WebSocket *socket = self;
  socket->events->closed(socket->self, socket->code, socket->reason[0] ? socket->reason : reason);
  frames_free(&socket->frames);
  if (socket->handshake) message_free(socket->handshake);
  free(socket->handshake);
  free(socket);
}

static const ConnectionEvents connection_events = {on_received, on_drained, on_expired, on_closed};

WebSocket *websocket_accept(Request *request, const char *protocol, const WebSocketEvents *events,
                            void *self) {
  Str key = request_header(request, "Sec-WebSocket-Key");
  if (!request->message.parser.upgrade || !key.len ||
      !str_is(request_header(request, "Sec-WebSocket-Version"), "13")) {
    Error err;
    error_set(&err, ERROR_INVALID, "this address takes a WebSocket connection, version 13");
    reply_header(request, "Upgrade", "websocket");
    reply_header(request, "Sec-WebSocket-Version", "13");
    reply_error(request, 426, &err);
    return NULL;
  }
  reply_header(request, "Upgrade", "websocket");
  reply_header(request, "Connection", "Upgrade");
  reply_header(request, "Sec-WebSocket-Accept", "%s", answer_to(key).text);
  if (protocol) reply_header(request, "Sec-WebSocket-Protocol", "%s", protocol);
  WebSocket *socket = NEW(WebSocket);
  *socket =
      (WebSocket){reply_and_take_over(request, 101), events, self, .frames = {true, MAX_MESSAGE}};
  connection_hand_over(socket->connection, &connection_events, socket);
  connection_set_deadline(socket->connection, PING_AFTER);
  return socket;
}

WebSocket *websocket_dial(uv_loop_t *loop, Str url, const char *protocol, const char *token,
                          const WebSocketEvents *events, void *self) {
  Arena arena = {0};
  Url parts = url_split(str_cut(&url, '#'));
  const char *host = arena_str(&arena, parts.host).ptr;
  const char *usual_port = url_is_secure(&parts) ? "443" : "80";
  unsigned char nonce[16];
  random_bytes(nonce, sizeof nonce);
  Key key = base64(nonce, sizeof nonce);

  WebSocket *socket = NEW(WebSocket);
  *socket = (WebSocket){.events = events,
                        .self = self,
                        .is_client = true,
                        .frames = {false, MAX_MESSAGE},
                        .handshake = NEW(Message),
                        .expected = answer_to(str_of(key.text))};
  message_start(socket->handshake, HTTP_RESPONSE);
  socket->connection =
      connection_dial(loop, host, parts.port.len ? arena_str(&arena, parts.port).ptr : usual_port,
                      &connection_events, socket);
  if (url_is_secure(&parts)) connection_secure(socket->connection, tls_dial(host));
  connection_set_deadline(socket->connection, HANDSHAKE_DEADLINE);
  Str offer = protocol ? arena_printf(&arena, "Sec-WebSocket-Protocol: %s\r\n", protocol) : STR("");
  if (token) offer = arena_printf(&arena, "%sAuthorization: Bearer %s\r\n", offer.ptr, token);
  Str head = arena_printf(
      &arena,
      "GET %s%.*s HTTP/1.1\r\nHost: %.*s\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
      "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s\r\n%s\r\n",
      str_starts(parts.rest, STR("/")) ? "" : "/", STR_ARG(parts.rest), STR_ARG(parts.authority),
      key.text, offer.ptr);
  connection_write(socket->connection, &head, 1);
  arena_free(&arena);
  return socket;
}

void websocket_expect_nothing(WebSocket *socket) { socket->frames.limit = MAX_UNWANTED; }

Connection *websocket_connection(const WebSocket *socket) { return socket->connection; }

void websocket_set_reading(WebSocket *socket, bool reading) {
  socket->paused = !reading;
  socket->pinged = false;
  connection_set_reading(socket->connection, reading);
}
