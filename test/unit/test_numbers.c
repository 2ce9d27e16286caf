// Numbers and times against the C library, and sums against exact arithmetic.
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/random.h"
#include "check.h"
#include "engine/exact_sum.h"
#include "rdf/number.h"
#include "rdf/time.h"

static void doubles_are_read_as_strtod_reads_them(UNUSED void **state) {
  uint64_t random = 1;
  for (int i = 0; i < 100000; i++) {
    char text[64];
    snprintf(text, sizeof text, "%.*fe%d", i % 19, random_fraction(&random) * 1000, i % 61 - 30);
    double value = 0;
    assert_true(double_parse(str_of(text), &value));
    assert_true(value == strtod(text, NULL));
  }
}

static void doubles_are_written_with_the_fewest_digits_that_read_back(UNUSED void **state) {
  uint64_t random = 2;
  Buf text = {0};
  for (int i = 0; i < 100000; i++, text.len = 0) {
    double value = ldexp(i % 3 ? random_fraction(&random) + 1 : 1, i % 140 - 70);
    double_write(&text, value);
    assert_true(strtod(buf_text(&text), NULL) == value);
    int places = (int)strcspn(text.ptr, "E") - 2;
    char shorter[64];
    snprintf(shorter, sizeof shorter, "%.*e", places - 1, value);
    assert_true(places == 1 || strtod(shorter, NULL) != value);
  }
  buf_free(&text);
}

static void calendars_agree_with_gmtime(UNUSED void **state) {
  uint64_t random = 3;
  for (int i = 0; i < 100000; i++) {
    time_t seconds = (time_t)((random_fraction(&random) - 0.5) * 1e11);
    struct tm expected;
    gmtime_r(&seconds, &expected);
    Calendar calendar = calendar_of(seconds * SECOND);
    assert_int_equal(calendar.year * 10000 + calendar.month * 100 + calendar.day,
                     (expected.tm_year + 1900) * 10000 + (expected.tm_mon + 1) * 100 +
                         expected.tm_mday);
    assert_int_equal(calendar_time(&calendar), seconds * SECOND);
  }
}

static void a_sum_forgets_what_is_taken_out(UNUSED void **state) {
  Dictionary dictionary;
  dictionary_init(&dictionary);
  Meter meter = {.dictionary = &dictionary};
  ExactSum sum = {0};
  exact_sum_add(&sum, 0.1, 1, &meter);
  for (Weight weight = 1; weight >= -1; weight -= 2) {
    uint64_t random = 4;
    for (int i = 0; i < 10000; i++)
      exact_sum_add(&sum, ldexp(random_fraction(&random) - 0.5, i % 2000 - 1000), weight, &meter);
  }
  assert_true(exact_sum_value(&sum, 0) == 0.1);
  exact_sum_free(&sum, &meter);
  assert_int_equal(meter.bytes, 0);
  dictionary_free(&dictionary);
}

RUN_TESTS(cmocka_unit_test(doubles_are_read_as_strtod_reads_them),
          cmocka_unit_test(doubles_are_written_with_the_fewest_digits_that_read_back),
          cmocka_unit_test(calendars_agree_with_gmtime),
          cmocka_unit_test(a_sum_forgets_what_is_taken_out))
