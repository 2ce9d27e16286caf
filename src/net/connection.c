#include "net/connection.h"

#include "base/buf.h"
#include "base/memory.h"

#define LINGER (5 * SECOND)

struct Connection {
  uv_tcp_t tcp;
  uv_timer_t deadline;
  uv_idle_t yield;
  const ConnectionEvents *events;
  void *self;

  Tls *tls; // or NULL
  uv_write_t write;
  Buf sending, waiting; // libuv has the first
  uv_shutdown_t shutdown;

  uv_getaddrinfo_t lookup;
  uv_connect_t connect;
  struct addrinfo *addresses, *untried;

  bool open, reading, finishing, closing;
  int holds; // handles and requests that must call back before it is freed
  const char *reason;
};

static void let_go(Connection *connection) {
  if (--connection->holds) return;
  connection->events->closed(connection->self, connection->reason);
  uv_freeaddrinfo(connection->addresses);
  tls_free(connection->tls);
  buf_free(&connection->sending);
  buf_free(&connection->waiting);
  free(connection);
}

static void on_handle_closed(uv_handle_t *handle) { let_go(handle->data); }

void connection_abort(Connection *connection, const char *reason) {
  if (connection->closing) return;
  connection->closing = true;
  connection->reason = reason;
  if (!uv_is_closing((uv_handle_t *)&connection->tcp))
    uv_close((uv_handle_t *)&connection->tcp, on_handle_closed);
  uv_close((uv_handle_t *)&connection->deadline, on_handle_closed);
  uv_close((uv_handle_t *)&connection->yield, on_handle_closed);
}

static bool failed(Connection *connection, int status) {
  if (status < 0)
    connection_abort(connection, status == UV_EOF ? "the other end closed the connection"
                                                  : uv_strerror(status));
  return connection->closing;
}

// Every read is handled before the next, so one buffer serves all the connections of a thread.
static void lend_buffer(UNUSED uv_handle_t *handle, UNUSED size_t suggested, uv_buf_t *buffer) {
  static _Thread_local char shared[128 * KIB];
  *buffer = uv_buf_init(shared, sizeof shared);
}

static void send_encrypted(Connection *connection);

static void decrypt(Connection *connection, Str bytes) {
  Buf plain = {0};
  const char *trouble = tls_receive(connection->tls, bytes, &plain);
  send_encrypted(connection);
  if (plain.len) connection->events->received(connection->self, buf_str(&plain));
  if (trouble) connection_abort(connection, trouble);
  buf_free(&plain);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  Connection *connection = stream->data;
  if (failed(connection, (int)MIN(size, 0)) || !size || connection->finishing) return;
  if (connection->tls)
    decrypt(connection, (Str){buffer->base, (size_t)size});
  else
    connection->events->received(connection->self, (Str){buffer->base, (size_t)size});
}

void connection_set_reading(Connection *connection, bool reading) {
  connection->reading = reading;
  if (!connection->open || connection->closing) return;
  if (reading)
    uv_read_start((uv_stream_t *)&connection->tcp, lend_buffer, on_read);
  else
    uv_read_stop((uv_stream_t *)&connection->tcp);
}

static void on_shut(uv_shutdown_t *request, int status) { failed(request->handle->data, status); }
static void on_written(uv_write_t *request, int status);

static void flush(Connection *connection) {
  uv_stream_t *stream = (uv_stream_t *)&connection->tcp;
  if (connection->waiting.len) {
    connection->sending = connection->waiting;
    connection->waiting = (Buf){0};
    uv_buf_t buffer = {connection->sending.ptr, connection->sending.len};
    failed(connection, uv_write(&connection->write, stream, &buffer, 1, on_written));
  } else if (connection->finishing) {
    // Closing with unread input would reset the connection and could destroy the reply.
    connection_set_reading(connection, true);
    connection_set_deadline(connection, LINGER);
    failed(connection, uv_shutdown(&connection->shutdown, stream, on_shut));
  } else if (connection->events->drained) {
    connection->events->drained(connection->self);
  }
}

static void on_written(uv_write_t *request, int status) {
  Connection *connection = request->handle->data;
  buf_free(&connection->sending);
  if (!failed(connection, status)) flush(connection);
}

bool connection_is_blocked(const Connection *connection) {
  return !connection->open || connection->sending.len || connection->finishing ||
         connection->closing;
}

static void send_parts(Connection *connection, const Str *parts, size_t count) {
  if (connection->finishing || connection->closing) return;
  bool blocked = connection_is_blocked(connection);
  size_t sent = 0;
  uv_buf_t buffers[4];
  if (!blocked && !connection->waiting.len && count <= COUNT_OF(buffers)) {
    for (size_t i = 0; i < count; i++) buffers[i] = (uv_buf_t){(char *)parts[i].ptr, parts[i].len};
    int status = uv_try_write((uv_stream_t *)&connection->tcp, buffers, (unsigned)count);
    if (status != UV_EAGAIN && failed(connection, status)) return;
    sent = (size_t)MAX(status, 0);
  }
  for (size_t i = 0; i < count; i++) {
    if (sent < parts[i].len) buf_add(&connection->waiting, str_from(parts[i], sent));
    sent -= MIN(sent, parts[i].len);
  }
  if (!blocked && connection->waiting.len) flush(connection);
}

static void send_encrypted(Connection *connection) {
  Buf bytes = {0};
  tls_take_output(connection->tls, &bytes);
  if (bytes.len) send_parts(connection, &(Str){bytes.ptr, bytes.len}, 1);
  buf_free(&bytes);
}

void connection_write(Connection *connection, const Str *parts, size_t count) {
  if (!connection->tls) {
    send_parts(connection, parts, count);
    return;
  }
  for (size_t i = 0; i < count; i++) tls_send(connection->tls, parts[i]);
  send_encrypted(connection);
}

void connection_write_soon(Connection *connection, Str bytes) {
  if (connection->finishing || connection->closing) return;
  if (connection->tls) {
    tls_send(connection->tls, bytes);
    tls_take_output(connection->tls, &connection->waiting);
  } else {
    buf_add(&connection->waiting, bytes);
  }
  connection_yield(connection);
}

void connection_secure(Connection *connection, Tls *tls) { connection->tls = tls; }

static void on_yield(uv_idle_t *handle) {
  uv_idle_stop(handle);
  if (!connection_is_blocked(handle->data)) flush(handle->data);
}

void connection_yield(Connection *connection) {
  if (!connection->closing) uv_idle_start(&connection->yield, on_yield);
}

static void on_deadline(uv_timer_t *timer) {
  Connection *connection = timer->data;
  if (connection->events->expired && !connection->finishing)
    connection->events->expired(connection->self);
  else
    connection_abort(connection, "timed out");
}

void connection_set_deadline(Connection *connection, Time span) {
  if (connection->closing) return;
  if (span)
    uv_timer_start(&connection->deadline, on_deadline, (uint64_t)(span / MILLISECOND), 0);
  else
    uv_timer_stop(&connection->deadline);
}

void connection_finish(Connection *connection) {
  if (connection->tls) {
    tls_finish(connection->tls);
    send_encrypted(connection);
  }
  if (connection->finishing || connection->closing) return;
  bool blocked = connection_is_blocked(connection);
  connection->finishing = true;
  connection_set_deadline(connection, 12 * LINGER);
  if (!blocked) flush(connection);
}

void connection_hand_over(Connection *connection, const ConnectionEvents *events, void *self) {
  connection->events = events;
  connection->self = self;
}

static Connection *connection_new(uv_loop_t *loop, const ConnectionEvents *events, void *self) {
  Connection *connection = NEW(Connection);
  connection_hand_over(connection, events, self);
  uv_tcp_init(loop, &connection->tcp);
  uv_timer_init(loop, &connection->deadline);
  uv_idle_init(loop, &connection->yield);
  connection->tcp.data = connection->deadline.data = connection->yield.data =
      connection->lookup.data = connection;
  connection->holds = 3;
  connection->reading = true;
  return connection;
}

static void open_up(Connection *connection) {
  connection->open = true;
  uv_tcp_nodelay(&connection->tcp, true);
  uv_tcp_keepalive(&connection->tcp, true, 60);
  connection_set_reading(connection, connection->reading);
}

Connection *connection_accept(uv_stream_t *listener, const ConnectionEvents *events, void *self) {
  Connection *connection = connection_new(listener->loop, events, self);
  if (!failed(connection, uv_accept(listener, (uv_stream_t *)&connection->tcp)))
    open_up(connection);
  return connection;
}

static void try_address(Connection *connection);

// A name may have several addresses, as localhost does, and a socket can try only one.
static void on_closed_for_retry(uv_handle_t *handle) {
  Connection *connection = handle->data;
  if (connection->closing) {
    let_go(connection);
    return;
  }
  uv_tcp_init(handle->loop, &connection->tcp);
  try_address(connection);
}

static void on_connected(uv_connect_t *request, int status) {
  Connection *connection = CONTAINER_OF(request, Connection, connect);
  if (status < 0 && connection->untried && !connection->closing) {
    uv_close((uv_handle_t *)&connection->tcp, on_closed_for_retry);
  } else if (!failed(connection, status)) {
    open_up(connection);
    flush(connection);
  }
}

static void try_address(Connection *connection) {
  const struct addrinfo *address = connection->untried;
  connection->untried = address->ai_next;
  int status =
      uv_tcp_connect(&connection->connect, &connection->tcp, address->ai_addr, on_connected);
  if (status < 0) on_connected(&connection->connect, status);
}

static void on_resolved(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses) {
  Connection *connection = request->data;
  connection->addresses = connection->untried = addresses;
  if (!failed(connection, status)) try_address(connection);
  let_go(connection);
}

Connection *connection_dial(uv_loop_t *loop, const char *host, const char *port,
                            const ConnectionEvents *events, void *self) {
  Connection *connection = connection_new(loop, events, self);
  int status = uv_getaddrinfo(loop, &connection->lookup, on_resolved, host, port,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM});
  connection->holds += !failed(connection, status);
  return connection;
}

Address connection_peer(const Connection *connection) {
  struct sockaddr_storage address = {0};
  int size = sizeof address;
  uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&address, &size);
  return address_of(&address);
}
