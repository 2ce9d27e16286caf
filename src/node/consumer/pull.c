// The consumer's end of HTTP: pages, or one JSON array that never ends.
#include "node/consumer/channel.h"
#include "rdf/iri.h"
#include "syntax/json.h"

#define POLL_INTERVAL (250 * MILLISECOND)
#define FOREIGN_POLL_INTERVAL (2 * SECOND)

// The target of a Link header's rel="next", for the caller to free; or NULL.
static char *next_page(const Fetch *fetch) {
  Arena scratch = {0};
  char *url = NULL;
  for (Str links = fetch_header(fetch, "Link"); links.ptr && !url;) {
    str_cut(&links, '<');
    Str target = str_cut(&links, '>');
    Str parameters = str_cut(&links, ',');
    if (str_find(parameters, STR("rel=\"next\"")) || str_find(parameters, STR("rel=next")))
      url = str_dup(iri_resolve(&scratch, fetch_url(fetch), target));
  }
  arena_free(&scratch);
  return url;
}

static void pull(uv_timer_t *timer) {
  Consumer *consumer = timer->data;
  if (consumer->paused)
    consumer_later(consumer, MILLISECOND * 5, pull);
  else
    consumer_open_page(consumer);
}

static bool is_element(const Json *json) { return json && json_member(json, STR("@graph")); }

// Takes each whole element from the front of an array, leaving the bracket for the next.
static void on_progress(void *self, Fetch *fetch) {
  Consumer *consumer = self;
  Buf *body = fetch_body(fetch);
  Str rest = str_trim(buf_str(body));
  if (consumer->discovery.incarnation || consumer->options.poll || !str_starts(rest, STR("[")))
    return;
  consumer_connected(consumer);
  Arena scratch = {0};
  for (const char *fault = NULL; rest.len; arena_reset(&scratch)) {
    Error err;
    const Json *json = json_read(str_from(rest, 1), &scratch, &scratch, &fault, &err);
    Str after =
        is_element(json) ? str_trim(str_between(str_end(json->raw), str_end(rest))) : STR_NONE;
    if (is_element(json)) consumer_deliver(consumer, json->raw, FORMAT_JSONLD, NULL);
    if (!is_element(json) && !str_starts(str_trim(str_from(rest, 1)), STR(","))) break;
    // What precedes the next element becomes the bracket.
    const char *mark = !json                         ? str_trim(str_from(rest, 1)).ptr
                       : str_starts(after, STR(",")) ? after.ptr
                                                     : str_end(json->raw) - 1;
    rest = str_between(mark, str_end(rest));
    body->ptr[mark - body->ptr] = '[';
  }
  buf_drop(body, (size_t)(rest.ptr - body->ptr));
  arena_free(&scratch);
}

static void on_page(void *self, Fetch *fetch, const Error *failure) {
  Consumer *consumer = self;
  if (failure) {
    consumer_broken(consumer, failure);
    return;
  }
  bool has_positions = consumer->discovery.incarnation;
  char *next = consumer->options.poll ? NULL : next_page(fetch);
  consumer_later(consumer,
                 next                     ? 0
                 : has_positions          ? POLL_INTERVAL
                 : consumer->options.poll ? consumer->options.poll
                                          : FOREIGN_POLL_INTERVAL,
                 pull);
  if (next && !has_positions) mem_replace(&consumer->page, next);
  free(next);
  consumer->fetch = NULL;
  consumer_connected(consumer);
  Str text = buf_str(fetch_body(fetch));
  if (has_positions)
    consumer_deliver_envelopes(consumer, text, false);
  else
    consumer_deliver(consumer, text, syntax_of_media_type(fetch_header(fetch, "Content-Type")),
                     NULL);
  fetch_free(fetch);
}

void consumer_open_page(Consumer *consumer) {
  static const FetchEvents events = {on_progress, on_page};
  if (consumer->fetch) return;
  bool has_positions = consumer->discovery.incarnation;
  char *url = consumer->page && !has_positions ? mem_strdup(consumer->page)
                                               : consumer_url(consumer, CHANNEL_HTTP);
  FetchOptions options = {url,
                          {has_positions
                               ? "Accept: " PROTOCOL_TYPE
                               : "Accept: application/x-ndjson, application/ld+json;q=0.9, "
                                 "application/trig;q=0.8, */*;q=0.5"},
                          .silence = 2 * MINUTE,
                          .token = consumer_token(consumer, url)};
  consumer->fetch = fetch_start(consumer->fetcher, &options, &events, consumer);
  free(url);
}
