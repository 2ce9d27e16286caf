// TLS on OpenSSL, as a filter between a connection's bytes and its user's.
#pragma once

#include "base/buf.h"
#include "base/error.h"

// The environment variable that names the certificates that every client trusts, in place of the
// system's.
#define TRUST_VARIABLE "SSL_CERT_FILE"

typedef struct ssl_ctx_st TlsIdentity;
typedef struct Tls Tls;

// From PEM files. Connections keep their own reference.
MUST_USE TlsIdentity *tls_identity_load(const char *certificate, const char *key, Error *err);
void tls_identity_free(TlsIdentity *identity);

MUST_USE Tls *tls_accept(TlsIdentity *identity);
// The peer's certificate must be trusted, and be for `host`.
MUST_USE Tls *tls_dial(const char *host);
void tls_free(Tls *tls);

// Appends what the bytes decrypt to. Returns NULL, or why the connection cannot go on.
const char *tls_receive(Tls *tls, Str bytes, Buf *plain);
// May be called before the handshake is over.
void tls_send(Tls *tls, Str plain);
void tls_finish(Tls *tls);
// Appends the bytes that are to go to the peer.
void tls_take_output(Tls *tls, Buf *out);
