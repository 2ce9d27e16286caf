// The parts of a URL that a client needs. They borrow from it.
#pragma once

#include "base/arena.h"

typedef struct {
  Str scheme;
  Str credentials; // USER:PASSWORD, or absent
  Str authority;   // HOST:PORT
  Str host, port;  // the port may be absent
  Str rest;        // from the first slash or question mark on
} Url;

Url url_split(Str url);
// Whether it is one of http, ws and mqtt with an s after it.
bool url_is_secure(const Url *url);
// As it may be shown: without its credentials.
Str url_shown(Arena *arena, Str url);
// Whether two URLs name the same server, with the same security.
bool url_is_same_server(Str a, Str b);
// The HOST and PORT of "HOST:PORT"; the port is absent if there is none.
Str authority_split(Str authority, Str *port);
