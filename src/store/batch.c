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
  parsed_release(batch->parsed);
  for (size_t i = 0; i < FRAMINGS; i++) buf_free(&batch->framed[i]);
  free(batch);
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
