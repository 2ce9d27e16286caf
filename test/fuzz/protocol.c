// What another node sends: a page of envelopes, one message, server-sent events and WebSocket
// frames. The consumer is closed before its loop runs, so it connects to nothing.
#include "targets.h"

#include "net/frames.h"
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

static void read_frames(Str text, size_t step, Buf *out) {
  FrameReader reader = {text.len > 1 && text.ptr[1] & 0x80, KIB};
  Frame frame = {0};
  for (size_t at = 0; at < text.len && !frame.close_code; at += step) {
    Str offered = {text.ptr + at, MIN(step, text.len - at)};
    while (!frame.close_code && frames_next(&reader, &offered, &frame)) {
      REQUIRE(frame.data.len <= reader.limit);
      frame_write(out, frame.opcode, frame.data, false);
    }
  }
  frames_free(&reader);
}

static void check_split(Str text, void (*read)(Str text, size_t step, Buf *out)) {
  Buf whole = {0};
  Buf split = {0};
  read(text, text.len, &whole);
  read(text, text.len / 64 + 1, &split);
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
  check_split(input, read_events);
  check_split(input, read_frames);
  check_fill(input);
}
