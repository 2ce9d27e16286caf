// The consumer's end of server-sent events.
#include "node/consumer/channel.h"

static void on_events(void *self, Fetch *fetch) {
  Consumer *consumer = self;
  bool has_positions = consumer->discovery.incarnation != NULL;
  if (!consumer->connected && has_positions &&
      !str_to_count(fetch_header(fetch, "Wesp-Next"), &consumer->next))
    consumer->next = -1;
  consumer_connected(consumer);
  Buf *body = fetch_body(fetch);
  Str rest = buf_str(body);
  while (sse_next(&consumer->sse, &rest)) {
    if (has_positions && str_to_count(buf_str(&consumer->sse.id), &consumer->next))
      consumer->next++;
    consumer_deliver(consumer, buf_str(&consumer->sse.data), FORMAT_UNKNOWN, NULL);
  }
  buf_drop(body, body->len - rest.len);
}

static void on_end(void *self, UNUSED Fetch *fetch, const Error *failure) {
  if (failure)
    consumer_broken(self, failure);
  else
    consumer_cut_off(self, "the event stream ended");
}

void consumer_open_events(Consumer *consumer) {
  static const FetchEvents events = {on_events, on_end};
  SseReader *sse = &consumer->sse;
  char *url = consumer_url(consumer, CHANNEL_SSE);
  char *resume = sse->id.len && !consumer->discovery.incarnation
                     ? mem_printf("Last-Event-ID: %s", buf_text(&sse->id))
                     : NULL;
  sse->data.len = 0;
  consumer->fetch = fetch_start(consumer->fetcher,
                                &(FetchOptions){url,
                                                {"Accept: text/event-stream", resume},
                                                .token = consumer_token(consumer, url)},
                                &events, consumer);
  free(resume);
  free(url);
}
