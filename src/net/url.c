#include "net/url.h"

Str authority_split(Str authority, Str *port) {
  bool bracketed = str_starts(authority, STR("["));
  *port = str_from(authority, bracketed);
  Str host = str_cut(port, bracketed ? ']' : ':');
  if (bracketed && port->ptr) str_cut(port, ':');
  return host;
}

Url url_split(Str url) {
  const char *slashes = str_find(url, STR("://"));
  if (!slashes) return (Url){0};
  const char *start = slashes + 3;
  const char *end = start;
  while (end < str_end(url) && !is_one_of(*end, "/?#")) end++;
  const char *at = memrchr(start, '@', (size_t)(end - start));
  Url parts = {str_between(url.ptr, slashes), at ? str_between(start, at) : STR_NONE,
               str_between(at ? at + 1 : start, end), .rest = str_between(end, str_end(url))};
  parts.host = authority_split(parts.authority, &parts.port);
  return parts;
}

bool url_is_secure(const Url *url) {
  return str_ends(url->scheme, STR("s")) && !str_is(url->scheme, "ws");
}

Str url_shown(Arena *arena, Str url) {
  Url parts = url_split(url);
  if (!parts.credentials.ptr) return arena_str(arena, url);
  return arena_concat(arena, str_between(url.ptr, parts.credentials.ptr),
                      str_between(parts.authority.ptr, str_end(url)));
}

bool url_is_same_server(Str a, Str b) {
  Url x = url_split(a);
  Url y = url_split(b);
  return x.authority.len && str_eq_nocase(x.authority, y.authority) &&
         url_is_secure(&x) == url_is_secure(&y);
}
