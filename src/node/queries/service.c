#include "node/queries/service.h"

#include "net/fetch.h"
#include "rdf/iri.h"

#define SERVICE_DEADLINE (10 * SECOND)

static bool ask(UNUSED void *self, Str endpoint, Str query, Buf *answer, Error *err) {
  Buf form = {0};
  buf_add_text(&form, "query=");
  iri_encode(&form, query, "");
  char *url = str_dup(endpoint);
  Fetch *fetch = NULL;
  bool ok = fetch_now(&fetch,
                      &(FetchOptions){url,
                                      {"Accept: application/sparql-results+json"},
                                      "POST",
                                      buf_str(&form),
                                      .deadline = SERVICE_DEADLINE},
                      err);
  if (ok)
    buf_add(answer, buf_str(fetch_body(fetch)));
  else
    err->code = ERROR_SYSTEM; // whatever the endpoint's trouble is, it may pass
  fetch_free(fetch);
  free(url);
  buf_free(&form);
  return ok;
}

Service service_over_http(void) { return (Service){.ask = ask}; }
