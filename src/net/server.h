// An HTTP server. Each request is given to the handler whole, and lives until it is answered, which
// may be on a later turn of the loop and even after its client has gone.
#pragma once

#include "net/connection.h"
#include "net/message.h"

typedef struct Server Server;

typedef struct {
  const char *method;
  Str path;          // still percent-encoded
  Fields parameters; // of the query string, decoded
  Message message;
  Buf reply_headers;
} Request;

typedef void RequestHandler(void *self, Request *request);

// `address` is HOST:PORT; port 0 takes a free one.
MUST_USE Server *server_start(uv_loop_t *loop, const char *address, RequestHandler *handler,
                              void *self, Error *err);
Address server_address(const Server *server);
// Makes new connections use TLS, unless it is NULL. It is borrowed.
void server_set_identity(Server *server, TlsIdentity *identity);
// Stops listening and drops idle connections. True once no request is under way.
bool server_drain(Server *server);
// Also drops requests that are not whole. It is freed once the requests under way are answered.
void server_stop(Server *server);

static inline Str request_header(const Request *request, const char *name) {
  return fields_get(&request->message.headers, name);
}
static inline Str request_parameter(const Request *request, const char *name) {
  return fields_get(&request->parameters, name);
}
// Adds the fields of a query string or a form to the parameters.
void request_add_parameters(Request *request, Str encoded);
Address request_peer(const Request *request);

// Which of some media types the Accept header likes best: the first if it likes none.
size_t request_choose(const Request *request, const char *const *types, size_t count);

PRINTF(3, 4) void reply_header(Request *request, const char *name, const char *format, ...);
// `type` is NULL for a reply without a body.
void reply(Request *request, int status, const char *type, Str body);
// As application/problem+json, with the status that the error's code implies unless one is given.
void reply_error(Request *request, int status, const Error *err);
// The body of such a reply, for the caller to free.
MUST_USE char *problem_text(const Error *err, int status);
// From within the handler: sends the head of a reply, and gives its connection to the caller, who
// must hand it over at once. The request is freed.
MUST_USE Connection *reply_and_take_over(Request *request, int status);
