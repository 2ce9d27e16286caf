#include "node/queries/feed.h"

#define FEED_SIZE (4 * MIB)

static size_t weight_of(const Batch *batch) { return batch->text.len + KIB; }

bool feed_load(Feed *feed, const Caller *caller, const Stream *stream, int64_t end, Error *err) {
  const Log *log = stream->log;
  vec_remove(&feed->portions, 0, feed->given);
  feed->given = 0;
  while (feed->cursor < end && feed->bytes < FEED_SIZE) {
    Batch *batch = caller_read(caller, stream, feed->cursor, err);
    if (!batch) return false;
    vec_push(&feed->portions, (Portion){batch, feed->cursor, feed->mark = batch->mark});
    feed->cursor = batch_end(batch);
    feed->bytes += weight_of(batch);
  }
  if (feed->cursor < log->durable.next || watermark_eq(feed->mark, log->durable.mark)) return true;
  if (feed->portions.len && !vec_last(&feed->portions).batch) feed->portions.len--;
  vec_push(&feed->portions, (Portion){.mark = feed->mark = log->durable.mark});
  return true;
}

const Element *feed_parse(Feed *feed, const Batch *batch, Error *err) {
  static const Element none = {0};
  if (batch->parsed) return batch->elements;
  if (!feed->reader) feed->reader = reader_of_lines();
  elements_clear(&feed->parsed);
  if (!reader_read_all(feed->reader, FORMAT_JSONLD, buf_str(&batch->text), &feed->parsed, err))
    return NULL;
  if (batch->view_of || feed->parsed.list.len == batch->stamps.len)
    return feed->parsed.list.len ? feed->parsed.list.items : &none;
  error_set(err, ERROR_INVALID, "a stored batch does not hold the elements that it should");
  return NULL;
}

static void give_visible(const Feed *feed, Engine *engine, size_t input, Portion portion) {
  VEC_EACH(element, &feed->parsed.list) {
    int64_t position = portion.batch->position + (int64_t)element->line - 1;
    if (position >= portion.from) engine_push(engine, input, element, position);
  }
  engine_pass(engine, input, batch_end(portion.batch));
}

bool feed_give(Feed *feed, Engine *engine, size_t input, bool timed, Error *err) {
  Portion portion = feed->portions.items[feed->given++];
  if (timed) engine_advance(engine, input, portion.mark);
  Batch *batch = portion.batch;
  if (!batch) return true;
  const Element *elements = feed_parse(feed, batch, err);
  if (elements && batch->view_of)
    give_visible(feed, engine, input, portion);
  else if (elements)
    engine_push_all(engine, input, elements + (portion.from - batch->position),
                    (size_t)(batch_end(batch) - portion.from), portion.from);
  feed->bytes -= weight_of(batch);
  batch_release(batch);
  return elements != NULL;
}

void feed_free(Feed *feed) {
  for (size_t i = feed->given; i < feed->portions.len; i++)
    batch_release(feed->portions.items[i].batch);
  vec_free(&feed->portions);
  reader_free(feed->reader);
  elements_free(&feed->parsed);
}
