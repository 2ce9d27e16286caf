// A node on loopback trusts its callers, so it must tell them from the web pages in their browsers.
#include "node/http/routes.h"

#include "base/utf8.h"
#include "rdf/iri.h"

static Str authority_of(Str url) { return url_split(url).authority; }

static bool check_origin(const Exchange *x, Str host, Error *err) {
  Str origin = request_header(x->request, "Origin");
  if (!origin.ptr || (host.len && str_eq_nocase(authority_of(origin), host)) ||
      str_eq_nocase(authority_of(origin), authority_of(str_of(x->node->base))))
    return true;
  bool allowed = !x->node->on_loopback; // and so read-only
  VEC_EACH(listed, &x->node->config->origins)
    allowed |= str_eq_nocase(origin, str_of(*listed)) || !strcmp(*listed, "*");
  if (!allowed)
    return fail(err, ERROR_FORBIDDEN,
                "pages from %.*s may not use this node; list the origin under 'origins'",
                STR_SHORT(origin));
  reply_header(x->request, "Access-Control-Allow-Origin", "%s", origin.ptr);
  reply_header(x->request, "Access-Control-Expose-Headers", "Link, Wesp-Next, Wesp-After");
  reply_header(x->request, "Vary", "Origin");
  return true;
}

bool access_admit(Exchange *x, Error *err) {
  const Node *node = x->node;
  Str host = request_header(x->request, "Host");
  Str port;
  if (!iri_is_clean(host) || utf8_find_invalid(host) || str_find(host, STR("/")))
    return fail(err, ERROR_INVALID, "the Host header is not valid");
  // A page can point its own domain at loopback, but it cannot change the name that it asks for.
  if (node->on_loopback && host.len && !host_is_loopback(authority_split(host, &port)) &&
      !str_eq_nocase(host, authority_of(str_of(node->base))))
    return fail(
        err, ERROR_FORBIDDEN,
        "this node is on loopback and does not answer to '%.*s'; behind a proxy, set 'base'",
        STR_SHORT(host));
  x->base = node->config->base || !host.len
                ? node->base
                : arena_printf(&x->request->message.arena, "%s://%.*s", config_scheme(node->config),
                               STR_ARG(host))
                      .ptr;
  x->is_admin = node->on_loopback;
  return check_origin(x, host, err);
}
