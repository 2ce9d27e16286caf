#include "net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "base/memory.h"

struct Tls {
  SSL *ssl;
  Buf early; // sent before the handshake was over
};

static const char *last_reason(void) {
  unsigned long code = ERR_peek_error();
  const char *reason =
      ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return reason ? reason : "the other end closed the connection";
}

static SSL_CTX *context_new(const SSL_METHOD *method) {
  SSL_CTX *context = SSL_CTX_new(method);
  SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
  SSL_CTX_set_mode(context, SSL_MODE_RELEASE_BUFFERS);
  SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
  return context;
}

TlsIdentity *tls_identity_load(const char *certificate, const char *key, Error *err) {
  SSL_CTX *context = context_new(TLS_server_method());
  SSL_CTX_set_default_passwd_cb_userdata(context, ""); // or it would ask on the terminal
  bool has_chain = SSL_CTX_use_certificate_chain_file(context, certificate) == 1;
  if (has_chain && SSL_CTX_use_PrivateKey_file(context, key, SSL_FILETYPE_PEM) == 1 &&
      SSL_CTX_check_private_key(context) == 1)
    return context;
  error_set(err, ERROR_INVALID, "cannot use %s as a PEM %s: %s", has_chain ? key : certificate,
            has_chain ? "key for the certificate" : "certificate", last_reason());
  SSL_CTX_free(context);
  return NULL;
}

void tls_identity_free(TlsIdentity *identity) { SSL_CTX_free(identity); }

static Tls *tls_new(SSL_CTX *context) {
  Tls *tls = NEW(Tls);
  tls->ssl = SSL_new(context);
  SSL_set_bio(tls->ssl, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  return tls;
}

Tls *tls_accept(TlsIdentity *identity) {
  Tls *tls = tls_new(identity);
  SSL_set_accept_state(tls->ssl);
  return tls;
}

Tls *tls_dial(const char *host) {
  SSL_CTX *context = context_new(TLS_client_method());
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
  const char *trusted = getenv(TRUST_VARIABLE);
  if (trusted)
    SSL_CTX_load_verify_file(context, trusted);
  else
    SSL_CTX_set_default_verify_paths(context);
  Tls *tls = tls_new(context);
  SSL_CTX_free(context);
  if (!X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls->ssl), host)) {
    SSL_set1_host(tls->ssl, host);
    SSL_set_tlsext_host_name(tls->ssl, host);
  }
  SSL_connect(tls->ssl);
  return tls;
}

void tls_free(Tls *tls) {
  if (!tls) return;
  SSL_free(tls->ssl);
  buf_free(&tls->early);
  free(tls);
}

static const char *failure(Tls *tls) {
  if (ERR_GET_REASON(ERR_peek_error()) == SSL_R_HTTP_REQUEST) {
    BIO_reset(SSL_get_wbio(tls->ssl));
    BIO_puts(SSL_get_wbio(tls->ssl),
             "HTTP/1.1 400 Bad Request\r\nContent-Type: application/problem+json\r\n"
             "Connection: close\r\n\r\n{\"detail\": \"this port speaks TLS; use https\"}\n");
  }
  long verdict = SSL_get_verify_result(tls->ssl);
  const char *reason = last_reason();
  return verdict == X509_V_OK ? reason : X509_verify_cert_error_string(verdict);
}

const char *tls_receive(Tls *tls, Str bytes, Buf *plain) {
  enum { RECORD_SIZE = 16 * KIB };
  ERR_clear_error();
  BIO_write(SSL_get_rbio(tls->ssl), bytes.ptr, (int)bytes.len);
  int size = 0;
  while ((size = SSL_read(tls->ssl, buf_reserve(plain, RECORD_SIZE), RECORD_SIZE)) > 0)
    plain->len += (size_t)size;
  if (SSL_get_error(tls->ssl, size) != SSL_ERROR_WANT_READ) return failure(tls);
  if (SSL_is_init_finished(tls->ssl)) {
    tls_send(tls, buf_str(&tls->early));
    buf_free(&tls->early);
  }
  return NULL;
}

void tls_send(Tls *tls, Str plain) {
  size_t written = 0;
  if (!SSL_is_init_finished(tls->ssl))
    buf_add(&tls->early, plain);
  else if (plain.len)
    SSL_write_ex(tls->ssl, plain.ptr, plain.len, &written);
}

void tls_finish(Tls *tls) {
  if (SSL_is_init_finished(tls->ssl)) SSL_shutdown(tls->ssl);
}

void tls_take_output(Tls *tls, Buf *out) {
  char *bytes = NULL;
  size_t size = (size_t)BIO_get_mem_data(SSL_get_wbio(tls->ssl), &bytes);
  if (!size) return;
  buf_add(out, (Str){bytes, size});
  SSL_set0_wbio(tls->ssl, BIO_new(BIO_s_mem())); // so that an idle connection holds no buffer
}
