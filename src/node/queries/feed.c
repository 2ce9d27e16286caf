#include "node/queries/feed.h"

#define FEED_SIZE (4 * MIB)
#define EXTENT_WEIGHT (FEED_SIZE / 256)

static size_t weight_of(const Portion *portion) {
  if (portion->batch) return batch_weight(portion->batch);
  return portion->extent.count ? EXTENT_WEIGHT : 0;
}

static bool load_next(Feed *feed, const Caller *caller, const Stream *stream, Error *err) {
  Portion portion = {.from = feed->cursor};
  if (feed->locates) {
    if (!log_locate(stream->log, feed->cursor, &portion.extent, err)) return false;
    feed->cursor = portion.extent.position + portion.extent.count;
    feed->mark = portion.mark = portion.extent.mark;
  } else {
    portion.batch = caller_read(caller, stream, feed->cursor, err);
    if (!portion.batch) return false;
    feed->cursor = batch_end(portion.batch);
    feed->mark = portion.mark = portion.batch->mark;
  }
  feed->bytes += weight_of(&portion);
  vec_push(&feed->portions, portion);
  return true;
}

bool feed_load(Feed *feed, const Caller *caller, const Stream *stream, int64_t end, Error *err) {
  const LogState *state = &stream->log->durable;
  vec_remove(&feed->portions, 0, feed->given);
  feed->given = 0;
  while (feed->cursor < end && feed->bytes < FEED_SIZE)
    if (!load_next(feed, caller, stream, err)) return false;
  if (feed->cursor != state->next || watermark_eq(feed->mark, state->mark)) return true;
  if (feed->portions.len && !weight_of(&vec_last(&feed->portions))) feed->portions.len--;
  vec_push(&feed->portions, (Portion){.mark = feed->mark = state->mark});
  return true;
}

bool feed_parse_lines(Feed *feed, Str lines, size_t count, Elements *out, Error *err) {
  if (!feed->reader) feed->reader = reader_of_lines();
  elements_clear(out);
  return reader_read_all(feed->reader, FORMAT_JSONLD, lines, out, err) &&
         (out->list.len == count ||
          fail(err, ERROR_INVALID, "a stored batch does not hold the elements that it should"));
}

const Element *feed_parse(Feed *feed, const Batch *batch, Error *err) {
  if (batch->parsed) return batch->elements;
  bool ok = feed_parse_lines(feed, buf_str(&batch->text), batch->stamps.len, &feed->parsed, err);
  return ok ? feed->parsed.list.items : NULL;
}

Portion feed_take(Feed *feed) {
  Portion portion = feed->portions.items[feed->given++];
  feed->bytes -= weight_of(&portion);
  return portion;
}

void portion_free(Portion *portion) {
  batch_release(portion->batch);
  buf_free(&portion->extent.entry);
}

static void give_visible(Engine *engine, size_t input, const Batch *view, int64_t position) {
  for (Str rest = batch_text_from(view, position); rest.len; position++)
    if (str_cut(&rest, '\n').len)
      engine_push(engine, input, &view->elements[position - view->position], position);
  engine_pass(engine, input, batch_end(view));
}

bool feed_give(Feed *feed, Engine *engine, size_t input, bool timed, Error *err) {
  Portion portion = feed_take(feed);
  if (timed) engine_advance(engine, input, portion.mark);
  const Batch *batch = portion.batch;
  if (!batch) return true;
  const Element *elements = feed_parse(feed, batch, err);
  if (batch->view_of)
    give_visible(engine, input, batch, portion.from);
  else if (elements)
    engine_push_all(engine, input, elements + (portion.from - batch->position),
                    (size_t)(batch_end(batch) - portion.from), portion.from);
  portion_free(&portion);
  return elements != NULL;
}

void feed_free(Feed *feed) {
  for (size_t i = feed->given; i < feed->portions.len; i++) portion_free(&feed->portions.items[i]);
  vec_free(&feed->portions);
  reader_free(feed->reader);
  elements_free(&feed->parsed);
}
