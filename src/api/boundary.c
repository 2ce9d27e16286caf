// Crossing between the host program and the library.
#include "api/handle.h"

#include <stdio.h>

const char *wesp_version(void) { return WESP_VERSION; }

locale_t api_enter(void) {
  locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
  if (!plain) abort(); // out of memory
  return uselocale(plain);
}

bool api_leave(locale_t host, bool ok, const Error *err, WespError *out) {
  freelocale(uselocale(host));
  if (ok || !out) return ok;
  *out = (WespError){err->line, err->column};
  snprintf(out->message, sizeof out->message, "%s", err->message);
  return false;
}
