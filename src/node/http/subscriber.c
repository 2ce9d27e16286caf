#include "node/http/subscriber.h"

#include "net/frames.h"

#include <inttypes.h>
#include <stdio.h>

#define WRITE_SIZE (64 * KIB)
#define TURN_SIZE MIB // for one subscriber, before the others get their turn

void subscriber_send(const Subscriber *subscriber, Str bytes) {
  if (!bytes.len) return;
  char size[20];
  Str chunk[] = {
      {size, (size_t)snprintf(size, sizeof size, "%zx\r\n", bytes.len)}, bytes, STR_INIT("\r\n")};
  connection_write(subscriber->connection, subscriber->chunked ? chunk : &bytes,
                   subscriber->chunked ? COUNT_OF(chunk) : 1);
}

static void detach(Subscriber *subscriber) {
  if (subscriber->stream)
    subscriber->stream->watermark_subscribers -= subscriber->framing == AS_ENVELOPES;
  subscriber->stream = NULL;
  list_remove(&subscriber->link);
  list_remove(&subscriber->watcher.link);
}

void subscriber_dismiss(Subscriber *subscriber, int code, const char *reason) {
  detach(subscriber);
  if (subscriber->socket) {
    websocket_close(subscriber->socket, code, reason);
    return;
  }
  char *comment = mem_printf(": %s\n\n", reason);
  subscriber_send(subscriber, str_of(comment));
  free(comment);
  if (subscriber->chunked) connection_write(subscriber->connection, &STR("0\r\n\r\n"), 1);
  connection_finish(subscriber->connection);
}

static void frame_line(Buf *out, Framing framing, int64_t position, Str line) {
  if (framing == AS_FRAMES) {
    frame_write_header(out, FRAME_TEXT, line.len);
    buf_add(out, line);
    return;
  }
  buf_add(out, STR("id: "));
  buf_add_uint(out, (uint64_t)position);
  buf_add(out, STR("\ndata: "));
  buf_add(out, line);
  buf_add(out, STR("\n\n"));
}

static void frame_elements(Buf *out, const Subscriber *subscriber, const Batch *batch) {
  int64_t position = subscriber->position;
  for (Str rest = batch_text_from(batch, position); rest.len; position++) {
    Str line = str_cut(&rest, '\n');
    if (line.len && batch->stamps.items[position - batch->position].time <= subscriber->until)
      frame_line(out, subscriber->framing, position, line);
  }
}

static void frame_envelope(Buf *out, Subscriber *subscriber, Envelope envelope, Str text) {
  Buf line = {0};
  envelope_write(&line, &envelope);
  frame_write_header(out, FRAME_BINARY, line.len + text.len);
  buf_add(out, buf_str(&line));
  buf_add(out, text);
  buf_free(&line);
  subscriber->mark = envelope.after;
}

void subscriber_greet(Subscriber *subscriber, Time begin) {
  Buf greeting = {0};
  frame_envelope(&greeting, subscriber,
                 (Envelope){subscriber->position, 0, WATERMARK_START, WATERMARK_START, begin},
                 STR_NONE);
  subscriber_send(subscriber, buf_str(&greeting));
  buf_free(&greeting);
}

// Adds the rest of a batch to `out`, or returns it as the batch's own frames, which all subscribers
// share.
static Str frame_batch(Buf *out, Subscriber *subscriber, Batch *batch) {
  const LogState *state = &subscriber->stream->log->durable;
  int64_t position = subscriber->position;
  if (subscriber->framing == AS_ENVELOPES) {
    Watermark after = batch_end(batch) == state->next ? state->mark : batch->mark;
    frame_envelope(out, subscriber,
                   (Envelope){position, batch_end(batch) - position, batch->mark, after, TIME_MIN},
                   batch_text_from(batch, position));
  } else if (position > batch->position || batch->latest > subscriber->until ||
             !subscriber->stream->subscribers.first->next) {
    frame_elements(out, subscriber, batch);
  } else {
    Buf *shared = &batch->framed[subscriber->framing];
    if (!shared->len) frame_elements(shared, subscriber, batch);
    if (shared->len >= WRITE_SIZE / 4) return buf_str(shared);
    buf_add(out, buf_str(shared));
  }
  return STR_NONE;
}

// These return whether the subscriber has been sent all that it can be for now.
static bool send_in_time_order(Subscriber *subscriber, Buf *out, Error *err) {
  Sequencer *sequencer = subscriber->sequencer;
  Str line = STR("");
  while (line.ptr && out->len < TURN_SIZE / 4 &&
         sequencer_next(sequencer, &subscriber->caller, subscriber->stream, &line, err)) {
    if (sequencer->last.due > subscriber->until) line = STR_NONE;
    if (line.ptr) frame_line(out, subscriber->framing, sequencer->last.position, line);
  }
  if (sequencer->left_out && subscriber->framing == AS_EVENTS)
    buf_printf(out, ": %" PRId64 " came too late for time order\n\n", sequencer->left_out);
  sequencer->left_out = 0;
  subscriber->position = sequencer->position;
  if (line.ptr) connection_yield(subscriber->connection);
  return !line.ptr;
}

static bool send_in_arrival_order(Subscriber *subscriber, Buf *out, Error *err) {
  Log *log = subscriber->stream->log;
  for (size_t sent = 0; subscriber->position < log->durable.next &&
                        !connection_is_blocked(subscriber->connection);) {
    if (sent > TURN_SIZE) connection_yield(subscriber->connection);
    Batch *batch = sent > TURN_SIZE ? NULL
                                    : caller_read(&subscriber->caller, subscriber->stream,
                                                  subscriber->position, err);
    if (!batch) break;
    Str shared = frame_batch(out, subscriber, batch);
    subscriber->position = batch_end(batch);
    sent += batch_weight(batch);
    if (shared.len || out->len >= WRITE_SIZE) {
      subscriber_send(subscriber, buf_str(out));
      subscriber_send(subscriber, shared);
      out->len = 0;
    }
    batch_release(batch);
  }
  Watermark mark = log->durable.mark;
  bool caught_up = subscriber->position == log->durable.next;
  if (caught_up && subscriber->framing == AS_ENVELOPES && !watermark_eq(mark, subscriber->mark) &&
      !connection_is_blocked(subscriber->connection))
    frame_envelope(out, subscriber, (Envelope){subscriber->position, 0, mark, mark, TIME_MIN},
                   STR_NONE);
  return caught_up;
}

void subscriber_pump(void *self) {
  static Buf out; // one serves them all, since it is empty between calls
  Subscriber *subscriber = self;
  if (!subscriber->stream || connection_is_blocked(subscriber->connection)) return;
  Error err = {0};
  bool caught_up =
      (subscriber->sequencer ? send_in_time_order : send_in_arrival_order)(subscriber, &out, &err);
  subscriber_send(subscriber, buf_str(&out));
  out.len = 0;
  if (out.cap > TURN_SIZE) buf_free(&out);
  if (err.code)
    subscriber_dismiss(subscriber, err.code == ERROR_GONE ? CLOSE_GONE : 1011, err.message);
  else if (caught_up && subscriber->stream->log->durable.mark.time > subscriber->until)
    subscriber_dismiss(subscriber, 1000, "the stream has passed 'until'");
}

static void on_log_changed(LogWatcher *watcher) {
  Subscriber *subscriber = CONTAINER_OF(watcher, Subscriber, watcher);
  if (subscriber->stream->log->deleted)
    subscriber_dismiss(subscriber, 1001, "the stream was deleted");
  else
    subscriber_pump(subscriber);
}

void subscriber_free(void *self, UNUSED const char *reason) {
  Subscriber *subscriber = self;
  detach(subscriber);
  if (subscriber->sequencer) sequencer_free(subscriber->sequencer);
  free(subscriber->sequencer);
  publisher_free(subscriber->publisher);
  free(subscriber);
}

void subscriber_attach(Subscriber *subscriber) {
  Stream *stream = subscriber->stream;
  subscriber->watcher.changed = on_log_changed;
  list_add(&stream->subscribers, &subscriber->link);
  list_add(&stream->log->watchers, &subscriber->watcher.link);
  stream->watermark_subscribers += subscriber->framing == AS_ENVELOPES;
  subscriber_pump(subscriber);
}

bool subscribers_are_current(const Stream *stream) {
  LIST_EACH(link, &stream->subscribers) {
    const Subscriber *subscriber = CONTAINER_OF(link, Subscriber, link);
    if (subscriber->position < stream->log->durable.next ||
        connection_is_blocked(subscriber->connection))
      return false;
  }
  return true;
}

void subscribers_dismiss(Stream *stream) {
  LIST_EACH(link, &stream->subscribers) {
    Subscriber *subscriber = CONTAINER_OF(link, Subscriber, link);
    subscriber_dismiss(subscriber, 1001, "the node is stopping");
    connection_abort(subscriber->connection, "");
  }
}

// One in time order holds elements that it read under the rights that it had, so must start again.
void subscribers_review(Stream *stream) {
  LIST_EACH(link, &stream->subscribers) {
    Subscriber *subscriber = CONTAINER_OF(link, Subscriber, link);
    if (!caller_may(&subscriber->caller, subscriber->sequencer ? RIGHT_READ_ALL : RIGHT_READ,
                    stream_name(stream)))
      subscriber_dismiss(subscriber, 1008, "your rights have changed");
  }
}

Subscriber *subscriber_new(const Exchange *x, Wishes *wishes, Error *err) {
  Stream *stream = node_require_stream(x->node, str_of(x->name), err);
  if (!stream || !request_wishes(x, stream, STR("now"), wishes, err)) return NULL;
  Subscriber *subscriber = NEW(Subscriber);
  *subscriber = (Subscriber){
      .stream = stream, .position = wishes->position, .until = wishes->until, .caller = x->caller};
  if (wishes->by_time)
    *(subscriber->sequencer = NEW(Sequencer)) = sequencer_at(wishes->position, wishes->since);
  return subscriber;
}
