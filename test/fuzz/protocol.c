// What another node sends, as a page of envelopes, as one message and as server-sent events. The
// consumer is closed before its loop runs, so it connects to nothing.
#include "targets.h"

#include "node/consumer/channel.h"
#include "syntax/reader.h"

static void check_envelope(const Envelope *envelope) {
  Buf line = {0};
  Envelope again;
  Error err;
  envelope_write(&line, envelope);
  Str text = buf_str(&line);
  REQUIRE(envelope_read(&text, &again, &err) && !text.len);
  REQUIRE(!memcmp(envelope, &again, sizeof again));
  buf_free(&line);
}

static void on_delivery(void *self, const Delivery *delivery) {
  int64_t *next = self;
  REQUIRE(delivery->envelope->position >= *next && delivery->next >= delivery->envelope->position);
  *next = delivery->next;
  check_envelope(delivery->envelope);
  Elements elements = {0};
  Error err = {0};
  if (delivery->text.len) succeeded(elements_of_lines(delivery->text, &elements, &err), &err);
  elements_free(&elements);
}

static void on_state(UNUSED void *self, const Error *trouble) { succeeded(!trouble, trouble); }

static void read_envelopes(Str text, bool only_one) {
  static const ConsumerEvents events = {on_delivery, on_state};
  static uv_loop_t *loop;
  if (!loop) loop = uv_default_loop();
  int64_t next = 1;
  Consumer *consumer =
      consumer_new(loop, NULL, &(ConsumerOptions){"", .from = "1"}, &events, &next);
  consumer_deliver_envelopes(consumer, text, only_one);
  consumer_free(consumer);
  uv_run(loop, UV_RUN_NOWAIT);
}

static void read_events(Str text, size_t step, Buf *out) {
  SseReader reader = {0};
  for (Str offered = {text.ptr, 0}; str_end(offered) < str_end(text);) {
    offered.len += MIN(step, (size_t)(str_end(text) - str_end(offered)));
    while (sse_next(&reader, &offered)) {
      buf_add(out, buf_str(&reader.id));
      buf_add(out, buf_str(&reader.data));
    }
  }
  sse_free(&reader);
}

static void check_events(Str text) {
  Buf whole = {0};
  Buf split = {0};
  read_events(text, text.len, &whole);
  read_events(text, text.len / 64 + 1, &split);
  REQUIRE(str_eq(buf_str(&whole), buf_str(&split)));
  buf_free(&whole);
  buf_free(&split);
}

static void check_fill(Str text) {
  Fill fill;
  Fill again;
  if (!fill_read(text, &fill)) return;
  Buf out = {0};
  fill_write(&out, fill);
  REQUIRE(fill_read(buf_str(&out), &again) && !memcmp(&fill, &again, sizeof fill));
  buf_free(&out);
}

void fuzz_protocol(Str input) {
  read_envelopes(input, false);
  read_envelopes(input, true);
  check_events(input);
  check_fill(input);
}
