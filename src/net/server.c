#include "net/server.h"

#include "base/list.h"
#include "rdf/iri.h"

#define IDLE_DEADLINE (75 * SECOND)
#define READ_DEADLINE (30 * SECOND)
#define MAX_ARRIVING (512 * MIB)

struct Server {
  uv_tcp_t listener;
  RequestHandler *handler;
  void *self;
  List sessions;
  size_t arriving; // bytes of all the bodies that are incomplete
  TlsIdentity *identity;
  bool stopping, unbound, released;
};

// One connection, and the request that it is on.
typedef struct {
  Request request;
  Link link;
  Server *server;
  Connection *connection; // NULL once it has closed
  Buf unread;             // what came after the request that is being answered
  size_t arriving;
  bool receiving, answering, last;
} Session;

static void free_if_done(Server *server) {
  if (server->unbound && server->released && !server->sessions.first) free(server);
}

static void session_free(Session *session) {
  list_remove(&session->link);
  session->server->arriving -= session->arriving;
  free_if_done(session->server);
  message_free(&session->request.message);
  buf_free(&session->request.reply_headers);
  buf_free(&session->unread);
  free(session);
}

static Str decode_form(Arena *arena, Str text) {
  char *spaced = (char *)arena_str(arena, text).ptr;
  for (char *plus = spaced; (plus = memchr(plus, '+', text.len - (size_t)(plus - spaced)));)
    *plus = ' ';
  return iri_decode(arena, (Str){spaced, text.len});
}

void request_add_parameters(Request *request, Str encoded) {
  Arena *arena = &request->message.arena;
  while (encoded.ptr) {
    Str value = str_cut(&encoded, '&');
    Str name = str_cut(&value, '=');
    if (name.len)
      arena_push(arena, &request->parameters,
                 (Field){decode_form(arena, name), decode_form(arena, value)});
  }
}

static void dispatch(Session *session) {
  Request *request = &session->request;
  Str query = request->message.target;
  request->path = str_cut(&query, '?');
  request_add_parameters(request, query);
  session->last = !http_should_keep_alive(&request->message.parser);
  session->server->handler(session->server->self, request);
}

// Keeps many slow uploads from taking all the memory between them.
static MessageProgress count_arriving(Session *session, MessageProgress progress, Error *err) {
  Server *server = session->server;
  server->arriving -= session->arriving;
  session->arriving = progress == MESSAGE_PARTIAL ? session->request.message.body.len : 0;
  server->arriving += session->arriving;
  if (server->arriving <= MAX_ARRIVING || session->arriving < MIB) return progress;
  error_set(err, ERROR_SYSTEM, "the node is receiving its limit of %zu MiB at once; try again",
            MAX_ARRIVING / MIB);
  return count_arriving(session, MESSAGE_FAILED, err);
}

static void on_received(void *self, Str bytes) {
  Session *session = self;
  Request *request = &session->request;
  session->receiving = true;
  Error err;
  MessageProgress progress = session->answering || session->unread.len
                                 ? MESSAGE_PARTIAL
                                 : message_read(&request->message, &bytes, &err);
  if (progress == MESSAGE_HEAD) {
    if (header_lists(request_header(request, "Expect"), "100-continue"))
      connection_write(session->connection, &STR("HTTP/1.1 100 Continue\r\n\r\n"), 1);
    // A wish to switch to another protocol, such as HTTP/2, is passed over.
    if (!header_lists(request_header(request, "Upgrade"), "websocket"))
      request->message.parser.upgrade = false;
    progress = message_read(&request->message, &bytes, &err);
  }
  if (!session->answering) progress = count_arriving(session, progress, &err);
  buf_add(&session->unread, bytes);
  if (session->unread.len) connection_set_reading(session->connection, false);
  if (!session->answering)
    connection_set_deadline(session->connection, progress == MESSAGE_PARTIAL ? READ_DEADLINE : 0);
  if (progress == MESSAGE_PARTIAL) return;
  request->method = http_method_str(request->message.parser.method);
  session->answering = session->last = true;
  if (progress == MESSAGE_WHOLE)
    dispatch(session);
  else
    reply_error(request, 0, &err);
}

// The next request is read only when the last reply has gone out, so a client that does not read
// cannot make replies pile up.
static void on_drained(void *self) {
  Session *session = self;
  if (session->answering || !session->unread.len) return;
  Buf unread = session->unread;
  session->unread = (Buf){0};
  connection_set_reading(session->connection, true);
  on_received(session, buf_str(&unread));
  buf_free(&unread);
}

static void on_closed(void *self, UNUSED const char *reason) {
  Session *session = self;
  session->connection = NULL;
  if (!session->answering) session_free(session);
}

static void send_head(Session *session, int status, Str body) {
  Buf head = {0};
  buf_printf(&head, "HTTP/1.1 %d %s\r\nX-Content-Type-Options: nosniff\r\n", status,
             http_status_str((enum http_status)status));
  buf_add(&head, buf_str(&session->request.reply_headers));
  buf_add(&head, STR("\r\n"));
  if (session->connection) connection_write(session->connection, (Str[]){buf_str(&head), body}, 2);
  buf_free(&head);
}

void reply(Request *request, int status, const char *type, Str body) {
  Session *session = (Session *)request;
  session->last |= session->server->stopping;
  if (type) reply_header(request, "Content-Type", "%s", type);
  if (status != 204) reply_header(request, "Content-Length", "%zu", body.len);
  if (session->last || !request->message.parser.http_minor)
    reply_header(request, "Connection", session->last ? "close" : "keep-alive");
  send_head(session, status, strcmp(request->method, "HEAD") ? body : STR_NONE);
  session->answering = session->receiving = false;
  if (!session->connection) {
    session_free(session);
    return;
  }
  request->parameters = (Fields){0};
  request->reply_headers.len = 0;
  message_start(&request->message, HTTP_REQUEST);
  connection_set_deadline(session->connection, IDLE_DEADLINE);
  if (session->last)
    connection_finish(session->connection);
  else if (session->unread.len)
    connection_yield(session->connection);
}

Connection *reply_and_take_over(Request *request, int status) {
  Session *session = (Session *)request;
  Connection *connection = session->connection;
  send_head(session, status, STR_NONE);
  connection_set_reading(connection, true);

  session_free(session);
  return connection;
}

static bool request_is_abandoned(const Request *request) {
  return !((const Session *)request)->connection;
}

Address request_peer(const Request *request) {
  return request_is_abandoned(request) ? (Address){"a client that has gone"}
                                       : connection_peer(((const Session *)request)->connection);
}

static void on_connection(uv_stream_t *listener, int status) {
  static const ConnectionEvents events = {on_received, on_drained, .closed = on_closed};
  if (status < 0) return;
  Session *session = NEW(Session);
  session->server = listener->data;
  list_add(&session->server->sessions, &session->link);
  message_start(&session->request.message, HTTP_REQUEST);
  session->connection = connection_accept(listener, &events, session);
  if (session->server->identity)
    connection_secure(session->connection, tls_accept(session->server->identity));
  connection_set_deadline(session->connection, IDLE_DEADLINE);
}

static int bind_to(Server *server, const char *address) {
  Str port;
  Str host = authority_split(str_of(address), &port);
  // Clients that try only one of localhost's addresses try this one.
  char *name = str_dup(str_is(host, "localhost") ? STR("127.0.0.1")
                       : host.len                ? host
                                                 : STR("0.0.0.0"));
  uv_getaddrinfo_t lookup = {0};
  int status = uv_getaddrinfo(server->listener.loop, &lookup, NULL, name, port.ptr,
                              &(struct addrinfo){.ai_socktype = SOCK_STREAM});
  if (!status) status = uv_tcp_bind(&server->listener, lookup.addrinfo->ai_addr, 0);
  uv_freeaddrinfo(lookup.addrinfo);
  free(name);
  return status ? status : uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
}

Server *server_start(uv_loop_t *loop, const char *address, RequestHandler *handler, void *self,
                     Error *err) {
  Server *server = NEW(Server);
  *server = (Server){.handler = handler, .self = self};
  uv_tcp_init(loop, &server->listener);
  server->listener.data = server;
  int status = bind_to(server, address);
  if (!status) return server;
  error_set(err, ERROR_SYSTEM, "cannot listen on %s: %s", address, uv_strerror(status));
  server_stop(server);
  return NULL;
}

Address server_address(const Server *server) {
  struct sockaddr_storage address = {0};
  int size = sizeof address;
  uv_tcp_getsockname(&server->listener, (struct sockaddr *)&address, &size);
  return address_of(&address);
}

static void on_unbound(uv_handle_t *handle) {
  ((Server *)handle->data)->unbound = true;
  free_if_done(handle->data);
}

void server_set_identity(Server *server, TlsIdentity *identity) { server->identity = identity; }

static void drop_sessions(Server *server, bool even_receiving) {
  LIST_EACH(link, &server->sessions) {
    Session *session = CONTAINER_OF(link, Session, link);
    if (!session->answering &&
        (even_receiving || !(session->receiving || connection_is_blocked(session->connection))))
      connection_abort(session->connection, "the server is stopping");
  }
}

bool server_drain(Server *server) {
  if (!server->stopping) uv_close((uv_handle_t *)&server->listener, on_unbound);
  server->stopping = true;
  drop_sessions(server, false);
  LIST_EACH(link, &server->sessions) {
    const Session *session = CONTAINER_OF(link, Session, link);
    if (session->answering || session->receiving) return false;
  }
  return true;
}

void server_stop(Server *server) {
  server_drain(server);
  drop_sessions(server, true);
  server->released = true;
  free_if_done(server);
}
