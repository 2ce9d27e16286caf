// A TCP connection. It closes by one path: whatever ends it, `closed` is called once, on a later
// turn of the loop, and the connection is then freed.
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "net/address.h"
#include "net/tls.h"
#include "net/url.h"

#include <uv.h>

typedef struct Connection Connection;

typedef struct {
  void (*received)(void *self, Str bytes);
  void (*drained)(void *self); // all that was written has gone out; may be NULL
  void (*expired)(void *self); // the deadline has passed; if NULL, the connection is aborted
  void (*closed)(void *self, const char *reason);
} ConnectionEvents;

MUST_USE Connection *connection_accept(uv_stream_t *listener, const ConnectionEvents *events,
                                       void *self);
// It may be written to at once.
MUST_USE Connection *connection_dial(uv_loop_t *loop, const char *host, const char *port,
                                     const ConnectionEvents *events, void *self);
// Before anything is read or written. It takes over `tls`.
void connection_secure(Connection *connection, Tls *tls);
void connection_hand_over(Connection *connection, const ConnectionEvents *events, void *self);

// Sends what the socket takes at once, and keeps a copy of the rest.
void connection_write(Connection *connection, const Str *parts, size_t count);
// For many small pieces: they go in one write on the next turn, or with an earlier
// connection_write.
void connection_write_soon(Connection *connection, Str bytes);
// Whether earlier writes are still waiting, or it is closing.
bool connection_is_blocked(const Connection *connection);
// Asks for `drained` on a later turn even if nothing is waiting.
void connection_yield(Connection *connection);
void connection_set_reading(Connection *connection, bool reading);
// From now; 0 for none.
void connection_set_deadline(Connection *connection, Time span);

// Sends what is waiting, and gives the peer a moment to read it. Only `closed` follows.
void connection_finish(Connection *connection);
// `reason` is static text.
void connection_abort(Connection *connection, const char *reason);

Address connection_peer(const Connection *connection);
