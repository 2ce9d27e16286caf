#include "net/websocket.h"

#include "base/random.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <wslay/wslay.h>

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
  bool is_client, pinged, paused, only_listens;
  wslay_event_context_ptr frames; // made on first use, since most subscribers never send
  Str incoming;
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

void websocket_frame_header(Buf *out, size_t size, bool binary) {
  int extra = size < 126 ? 0 : size <= UINT16_MAX ? 2 : 8;
  buf_add_char(out, (char)(0x80 | (binary ? WSLAY_BINARY_FRAME : WSLAY_TEXT_FRAME)));
  buf_add_char(out, (char)(!extra ? size : extra == 2 ? 126 : 127));
  while (extra--) buf_add_char(out, (char)(size >> 8 * extra));
}

static ssize_t give_bytes(wslay_event_context_ptr frames, uint8_t *buffer, size_t room,
                          UNUSED int flags, void *self) {
  WebSocket *socket = self;
  size_t size = MIN(room, socket->incoming.len);
  if (!size) {
    wslay_event_set_error(frames, WSLAY_ERR_WOULDBLOCK);
    return -1;
  }
  memcpy(buffer, socket->incoming.ptr, size);
  socket->incoming = str_from(socket->incoming, size);
  return (ssize_t)size;
}

static ssize_t send_bytes(UNUSED wslay_event_context_ptr frames, const uint8_t *bytes, size_t size,
                          UNUSED int flags, void *self) {
  connection_write(((WebSocket *)self)->connection, &(Str){(const char *)bytes, size}, 1);
  return (ssize_t)size;
}

static int make_mask(UNUSED wslay_event_context_ptr frames, uint8_t *mask, size_t size,
                     UNUSED void *self) {
  random_bytes(mask, size);
  return 0;
}

static void on_frame(UNUSED wslay_event_context_ptr frames,
                     const struct wslay_event_on_msg_recv_arg *frame, void *self) {
  WebSocket *socket = self;
  Str data = {(const char *)frame->msg, frame->msg_length};
  if (!wslay_is_ctrl_frame(frame->opcode))
    socket->events->message(socket->self, data, frame->opcode == WSLAY_BINARY_FRAME);
  if (frame->opcode == WSLAY_PING)
    socket->unread_pongs = connection_is_blocked(socket->connection) ? socket->unread_pongs + 1 : 0;
  if (socket->unread_pongs > MAX_UNREAD_PONGS)
    connection_abort(socket->connection, "it pings and does not read");
  if (frame->opcode != WSLAY_CONNECTION_CLOSE) return;
  socket->code = frame->status_code;
  if (data.len > 2)
    snprintf(socket->reason, sizeof socket->reason, "%.*s", STR_ARG(str_from(data, 2)));
}

static wslay_event_context_ptr frames_of(WebSocket *socket) {
  static const struct wslay_event_callbacks callbacks = {give_bytes, send_bytes, make_mask,
                                                         .on_msg_recv_callback = on_frame};
  if (socket->frames) return socket->frames;
  if ((socket->is_client ? wslay_event_context_client_init
                         : wslay_event_context_server_init)(&socket->frames, &callbacks, socket))
    abort();
  wslay_event_config_set_max_recv_msg_length(socket->frames,
                                             socket->only_listens ? MAX_UNWANTED : MAX_MESSAGE);
  return socket->frames;
}

// Sends the control frames that are queued, and hangs up once the closing one has gone.
static void send_control(WebSocket *socket) {
  if (wslay_event_send(socket->frames) || wslay_event_get_close_sent(socket->frames))
    connection_finish(socket->connection);
}

void websocket_close(WebSocket *socket, int code, const char *reason) {
  Str text = str_shorten(str_of(reason), 123);
  wslay_event_queue_close(frames_of(socket), (uint16_t)code, (const uint8_t *)text.ptr, text.len);
  send_control(socket);
}

void websocket_send(WebSocket *socket, Str text) {
  wslay_event_queue_msg(
      frames_of(socket),
      &(struct wslay_event_msg){WSLAY_TEXT_FRAME, (const uint8_t *)text.ptr, text.len});
  send_control(socket);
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
  socket->incoming = bytes;
  if (wslay_event_recv(frames_of(socket)))
    connection_abort(socket->connection, "the WebSocket frames are not valid");
  else
    send_control(socket);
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
  // A client's frames are masked; with no payload, any mask will do.
  if (!connection_is_blocked(socket->connection))
    connection_write(socket->connection,
                     socket->is_client ? &STR("\x89\x80wesp") : &STR("\x89\x00"), 1);
}

static void on_closed(void *self, const char *reason) {
  WebSocket *socket = self;
  socket->events->closed(socket->self, socket->code, socket->reason[0] ? socket->reason : reason);
  if (socket->frames) wslay_event_context_free(socket->frames);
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
  *socket = (WebSocket){reply_and_take_over(request, 101), events, .self = self};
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

void websocket_expect_nothing(WebSocket *socket) { socket->only_listens = true; }

Connection *websocket_connection(const WebSocket *socket) { return socket->connection; }

void websocket_set_reading(WebSocket *socket, bool reading) {
  socket->paused = !reading;
  socket->pinged = false;
  connection_set_reading(socket->connection, reading);
}
