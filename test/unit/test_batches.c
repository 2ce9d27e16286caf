// What was stored is refused if its parts disagree, even where its checksum is right.
#include "check.h"
#include "store/jetstream/cargo.h"

static const Stamp stamp = {0};

static Buf entry_of(int64_t position, int64_t count, Str text) {
  Arena arena = {0};
  Batch batch = {
      .position = position, .text = {(char *)text.ptr, text.len}, .stamps = {(Stamp *)&stamp, 1}};
  Cargo *cargo = cargo_make((Jet){.arena = &arena}, "", &batch, &(Parcels){0});
  cargo->count = count;
  Buf packed = {0};
  Buf entry = {0};
  cargo_write(&packed, cargo);
  entry_write(&entry, &batch, buf_str(&packed));
  buf_free(&packed);
  arena_free(&arena);
  return entry;
}

static void a_batch_has_a_line_for_each_stamp(UNUSED void **state) {
  const Str texts[] = {STR("{}\n"), STR("{}\n{}\n"), STR("{}"), STR("{}\n{")};
  for (size_t i = 0; i < COUNT_OF(texts); i++) {
    Buf room = {0};
    Batch *batch = batch_new();
    assert_int_equal(batch_decode(batch, (Str){(const char *)&stamp, sizeof stamp},
                                  text_compress(texts[i], &room), (int64_t)texts[i].len),
                     i == 0);
    batch_release(batch);
    buf_free(&room);

    Arena arena = {0};
    Buf packed = entry_of(0, 1, texts[i]);
    Entry entry = entry_read(&(Unpacker){buf_str(&packed)});
    batch = entry_fetch((Jet){.arena = &arena}, &entry, true, &(Error){0});
    assert_int_equal(batch != NULL, i == 0);
    batch_release(batch);
    buf_free(&packed);
    arena_free(&arena);
  }
}

static void an_entry_has_a_possible_position_and_count(UNUSED void **state) {
  const int64_t cases[][2] = {{7, 1}, {-1, 1}, {INT64_MAX, 1}, {7, INT64_MAX}};
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    Extent extent = {.entry = entry_of(cases[i][0], cases[i][1], STR("{}\n"))};
    Lines lines = {0};
    assert_int_equal(extent_fetch(&extent, NULL, 0, 1, &lines, &(Error){0}), i == 0);
    buf_free(&extent.entry);
    buf_free(&lines.text);
    vec_free(&lines.positions);
  }
}

RUN_TESTS(cmocka_unit_test(a_batch_has_a_line_for_each_stamp),
          cmocka_unit_test(an_entry_has_a_possible_position_and_count))
