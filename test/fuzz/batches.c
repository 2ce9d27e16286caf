// A batch as SQLite has it, and a record as JetStream has it, from behind their checksums. There is
// no server, so a record whose parts are in other messages is read only up to those.
#include "targets.h"

#include "store/jetstream/record.h"
#include "syntax/reader.h"

// Readers go by lines, and look up the stamp of each.
static void check_batch(const Batch *batch) {
  Str text = buf_str(&batch->text);
  REQUIRE(str_count(text, '\n') == batch->stamps.len && (!text.len || str_end(text)[-1] == '\n'));
  REQUIRE(!batch_text_from(batch, batch_end(batch)).len);
  Elements elements = {0};
  Error err = {0};
  succeeded(elements_of_lines(text, &elements, &err), &err);
  elements_free(&elements);
  Repeats repeats = {.horizon = 4};
  stamps_recall(batch_stamp_bytes(batch), 1, &repeats);
  repeats_free(&repeats);
}

static void read_row(Str input) {
  Unpacker in = {input};
  Str stamps = unpack_str(&in);
  int64_t size = unpack_int(&in);
  Batch *batch = batch_new();
  if (batch_decode(batch, stamps, in.rest, size)) check_batch(batch);
  batch_release(batch);
}

static bool refers_elsewhere(const Entry *entry, Arena *arena) {
  Cargo cargo;
  Error err;
  if (!cargo_read(entry->cargo, arena, &cargo, &err)) return false;
  VEC_EACH(slice, &cargo.slices)
    if (slice->pieces.len) return true;
  return cargo.index.pieces.len;
}

static void read_entry(Jet jet, const Entry *entry) {
  if (refers_elsewhere(entry, jet.arena)) return;
  Error err = {0};
  Batch *batch = entry_fetch(jet, entry, true, &err);
  if (succeeded(batch, &err)) check_batch(batch);
  batch_release(batch);
  Extent extent = {0};
  Lines lines = {0};
  buf_add(&extent.entry, entry->packed);
  succeeded(extent_fetch(&extent, NULL, 0, 1, &lines, &err), &err);
  buf_free(&extent.entry);
  buf_free(&lines.text);
  vec_free(&lines.positions);
}

static void read_record(Str input) {
  Error err = {0};
  Record *record = record_read(input, 1, &err);
  if (!succeeded(record, &err)) return;
  Jet jet = {.arena = &record->arena};
  if (!record->contents.pieces.len && succeeded(record_open(jet, record, &err), &err))
    VEC_EACH(entry, &record->entries) read_entry(jet, entry);
  record_free(record);
}

// Lengths are nested in a record, so its innermost part is also tried alone.
void fuzz_batches(Str input) {
  read_row(input);
  read_record(input);
  Arena arena = {0};
  Unpacker in = {input};
  Entry entry = entry_read(&in);
  if (!in.failed) read_entry((Jet){.arena = &arena}, &entry);
  arena_free(&arena);
}
