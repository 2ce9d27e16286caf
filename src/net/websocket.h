// WebSocket, both ends. A peer that stays silent is pinged and, if
// it does not answer, dropped. As with a Connection, `closed` is called once, and then it is freed.
#pragma once

#include "net/server.h"

typedef struct WebSocket WebSocket;

typedef struct {
  void (*opened)(void *self, Str protocol); // a client's handshake has succeeded
  void (*message)(void *self, Str data, bool binary);
  void (*drained)(void *self); // may be NULL
  // `code` is that of the peer's close frame, or the status of a refused handshake, or 0.
  void (*closed)(void *self, int code, const char *reason);
} WebSocketEvents;

// Completes the handshake, with a subprotocol or NULL. If the request is not one, answers it with
// an error and returns NULL.
MUST_USE WebSocket *websocket_accept(Request *request, const char *protocol,
                                     const WebSocketEvents *events, void *self);
// `url` starts with ws:// or wss://. The subprotocol, if any, is offered but not required. The
// bearer token may be NULL.
MUST_USE WebSocket *websocket_dial(uv_loop_t *loop, Str url, const char *protocol,
                                   const char *token, const WebSocketEvents *events, void *self);

Connection *websocket_connection(const WebSocket *socket);
// Stops or resumes reading, which pushes back on the peer.
void websocket_set_reading(WebSocket *socket, bool reading);
void websocket_send(WebSocket *socket, Str text);
void websocket_close(WebSocket *socket, int code, const char *reason);
// For a new socket whose peer has no right to send: only a small message is read at all.
void websocket_expect_nothing(WebSocket *socket);
