#pragma once

#include <sys/socket.h>

#include "base/str.h"

typedef struct {
  char text[64];
} Address;

// As HOST:PORT.
Address address_of(const struct sockaddr_storage *address);
// Whether a host's name or address is this machine's loopback.
bool host_is_loopback(Str host);
