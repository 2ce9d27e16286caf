// Fingerprints of elements, and the memory of the last few.
#include "base/random.h"
#include "check.h"
#include "rdf/repeats.h"
#include "syntax/reader.h"

static uint64_t fingerprint_of(const char *turtle) {
  static const TimeRules rules = {0};
  Reader *reader = reader_new(FORMAT_TURTLE, STR("http://e/"), (Loader){0}, &rules);
  Elements elements = {0};
  Error err;
  assert_true(reader_read_all(reader, FORMAT_TURTLE, str_of(turtle), &elements, &err));
  uint64_t fingerprint = element_fingerprint(elements.list.items);
  elements_free(&elements);
  reader_free(reader);
  return fingerprint;
}

static void labels_and_order_do_not_count_but_structure_does(UNUSED void **state) {
  uint64_t ring = fingerprint_of("_:a <p> _:b . _:b <p> _:c . _:c <p> _:d . _:d <p> _:a .");
  assert_int_equal(ring,
                   fingerprint_of("_:z <p> _:w . _:x <p> _:y . _:y <p> _:z . _:w <p> _:x, _:x ."));
  assert_int_not_equal(ring,
                       fingerprint_of("_:a <p> _:b . _:b <p> _:a . _:c <p> _:d . _:d <p> _:c ."));
  assert_int_not_equal(fingerprint_of("<s> <p> 1 ."), fingerprint_of("<s> <p> '1' ."));
}

static void exactly_the_horizon_is_remembered(UNUSED void **state) {
  enum { HORIZON = 100, KINDS = 300 };
  Repeats repeats = {.horizon = HORIZON};
  int64_t added_as[KINDS] = {0};
  uint64_t random = 1;
  for (int64_t added = HORIZON; added < 50000;) {
    uint64_t kind = random_next(&random) % KINDS;
    bool is_new = added - added_as[kind] >= HORIZON;
    assert_int_equal(repeats_add(&repeats, (Stamp){(Time)kind % 7, kind + 1}), is_new);
    if (is_new) added_as[kind] = ++added;
  }
  repeats_free(&repeats);
}

RUN_TESTS(cmocka_unit_test(labels_and_order_do_not_count_but_structure_does),
          cmocka_unit_test(exactly_the_horizon_is_remembered))
