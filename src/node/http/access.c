// A node on loopback trusts its callers, so it must tell them from the web pages in their browsers.
#include <inttypes.h>

#include "node/http/routes.h"

#include "base/utf8.h"
#include "rdf/iri.h"

static Str authority_of(Str url) { return url_split(url).authority; }

static bool check_origin(const Exchange *x, Str host, Error *err) {
  Str origin = request_header(x->request, "Origin");
  if (!origin.ptr || (host.len && str_eq_nocase(authority_of(origin), host)) ||
      str_eq_nocase(authority_of(origin), authority_of(str_of(x->node->base))))
    return true;
  bool allowed = !x->node->on_loopback; // where a page has no rights but its token's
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

static bool identify(Exchange *x, Error *err) {
  Str token = request_header(x->request, "Authorization");
  if (!str_eq_nocase(str_cut(&token, ' '), STR("Bearer")))
    token = request_parameter(x->request, "access_token");
  if (!caller_authenticate(&x->caller, x->node, token.ptr ? str_trim(token) : token, err))
    return false;
  x->is_admin = caller_is_admin(&x->caller);
  User *user = caller_user(&x->caller);
  return !user || user_spend(user, clock_steady()) ||
         fail(err, ERROR_TOO_OFTEN, "'%s' is past its limit of %" PRId64 " requests a second",
              user->name, user->rate);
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
  return check_origin(x, host, err) && identify(x, err);
}
