#include "store/batch.h"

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

Str batch_text_from(const Batch *batch, int64_t position) {
  Str text = buf_str(&batch->text);
  for (int64_t i = batch->position; i < position; i++) str_cut(&text, '\n');
  return text;
}

Batch *batches_open(Batches *batches) {
  if (batches->len && vec_last(batches)->text.len < BATCH_SIZE) return vec_last(batches);
  Batch *batch = batch_new();
  if (batches->len)
    buf_reserve(&batch->text, BATCH_SIZE + 4 * KIB); // one that follows a full one will fill too
  vec_push(batches, batch);
  return batch;
}
