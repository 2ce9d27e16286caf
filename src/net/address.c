#include "net/address.h"

#include <stdio.h>
#include <uv.h>

Address address_of(const struct sockaddr_storage *address) {
  char host[INET6_ADDRSTRLEN] = "?";
  uv_ip_name((const struct sockaddr *)address, host, sizeof host);
  Address result;
  // The port is in the same place for both families.
  snprintf(result.text, sizeof result.text, address->ss_family == AF_INET6 ? "[%s]:%d" : "%s:%d",
           host, ntohs(((const struct sockaddr_in *)address)->sin_port));
  return result;
}

bool host_is_loopback(Str host) {
  char *text = str_dup(host);
  struct in_addr v4;
  struct in6_addr v6;
  bool loopback = str_eq_nocase(host, STR("localhost")) ||
                  (inet_pton(AF_INET, text, &v4) > 0 && ntohl(v4.s_addr) >> 24 == 127) ||
                  (inet_pton(AF_INET6, text, &v6) > 0 && IN6_IS_ADDR_LOOPBACK(&v6));
  free(text);
  return loopback;
}
