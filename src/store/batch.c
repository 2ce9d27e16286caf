#include "store/batch.h"

#include <lz4.h>

#include "base/random.h"

Parsed *parsed_new(void) { return parsed_retain(NEW(Parsed)); }

Parsed *parsed_retain(Parsed *parsed) {
  atomic_fetch_add(&parsed->references, 1);
  return parsed;
}

void parsed_release(Parsed *parsed) {
  if (!parsed || atomic_fetch_sub(&parsed->references, 1) > 1) return;
  elements_free(&parsed->elements);
  buf_free(&parsed->source);
  free(parsed);
}

Batch *batch_new(void) { return batch_retain(NEW(Batch)); }

Batch *batch_retain(Batch *batch) {
  atomic_fetch_add(&batch->references, 1);
  return batch;
}

void batch_release(Batch *batch) {
  if (!batch || atomic_fetch_sub(&batch->references, 1) > 1) return;
  buf_free(&batch->text);
  vec_free(&batch->stamps);
  vec_free(&batch->partition_of);
  buf_free(&batch->cargo);
  buf_free(&batch->dropped);
  VEC_EACH(view, &batch->views) batch_release(*view);
  vec_free(&batch->views);
  parsed_release(batch->parsed);
  for (size_t i = 0; i < FRAMINGS; i++) buf_free(&batch->framed[i]);
  free(batch);
}

Batch *batch_view_new(const Batch *batch, uint64_t view_of) {
  Batch *view = NEW(Batch);
  size_t count = batch->stamps.len;
  *view = (Batch){1,
                  batch->position,
                  batch->mark,
                  batch->arrival,
                  batch->latest,
                  .stamps = {mem_copy(batch->stamps.items, count * sizeof(Stamp)), count, count},
                  .view_of = view_of};
  return view;
}

void batch_keep_view(Batch *batch, Batch *view) {
  enum { MOST = 8 };
  if (batch->views.len == MOST) {
    batch_release(batch->views.items[0]);
    vec_remove(&batch->views, 0, 1);
  }
  vec_push(&batch->views, batch_retain(view));
}

void batches_free(Batches *batches) {
  VEC_EACH(batch, batches) batch_release(*batch);
  vec_free(batches);
}

bool batch_has_its_lines(const Batch *batch) {
  Str text = buf_str(&batch->text);
  return str_count(text, '\n') == batch->stamps.len && (!text.len || str_ends(text, STR("\n")));
}

Str batch_text_from(const Batch *batch, int64_t position) {
  Str text = buf_str(&batch->text);
  for (int64_t i = batch->position; i < position; i++) str_cut(&text, '\n');
  return text;
}

Batch *batches_open(Batches *batches, size_t partitions) {
  size_t full = BATCH_SIZE * MAX(partitions, 1);
  if (batches->len && vec_last(batches)->text.len < full) return vec_last(batches);
  Batch *batch = batch_new();
  batch->partitions = partitions;
  if (batches->len)
    buf_reserve(&batch->text, full + 4 * KIB); // one that follows a full one will fill too
  vec_push(batches, batch);
  return batch;
}

int64_t placeholder_new(void) {
  int64_t bits = 0;
  random_bytes(&bits, sizeof bits);
  return (bits & INT64_MAX) | (int64_t)1 << 62;
}

// Some time between the years 4250 and 8820.
Time placeholder_time(int64_t placeholder) {
  return ((Time)1 << 56) + (placeholder & (((Time)1 << 57) - 1));
}

void batch_fill_times(Batch *batch, Time arrival) {
  if (!batch->placeholder) return;
  batch->filled_time = arrival;
  VEC_EACH(stamp, &batch->stamps)
    if (stamp->time == placeholder_time(batch->placeholder)) stamp->time = arrival;
}

Str text_compress(Str text, Buf *room) {
  int size = LZ4_compressBound((int)text.len);
  char *block = buf_reserve(room, (size_t)size);
  return (Str){block, (size_t)LZ4_compress_fast(text.ptr, block, (int)text.len, size, 3)};
}

bool text_expand(Str compressed, int64_t size, Buf *text) {
  enum { BEST_RATIO = 255 };
  if (size < 0 || size > LZ4_MAX_INPUT_SIZE || (size_t)size > BEST_RATIO * compressed.len)
    return false;
  char *room = buf_reserve(text, (size_t)size);
  if (LZ4_decompress_safe(compressed.ptr, room, (int)compressed.len, (int)size) != size)
    return false;
  text->len += (size_t)size;
  return true;
}

bool batch_decode(Batch *batch, Str stamps, Str compressed, int64_t size) {
  if (!stamps.len || stamps.len % sizeof(Stamp) || !text_expand(compressed, size, &batch->text))
    return false;
  batch->stamps.items = mem_copy(stamps.ptr, stamps.len);
  batch->stamps.len = batch->stamps.cap = stamps.len / sizeof(Stamp);
  return batch_has_its_lines(batch);
}

void stamps_recall(Str stamps, int64_t skipped, Repeats *repeats) {
  for (size_t i = (size_t)MAX(skipped, 0); i < stamps.len / sizeof(Stamp); i++) {
    Stamp stamp;
    memcpy(&stamp, stamps.ptr + i * sizeof stamp, sizeof stamp);
    repeats_add(repeats, stamp);
  }
}
