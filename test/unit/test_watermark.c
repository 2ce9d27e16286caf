// The rules of a stream's time, under clocks that the test moves.
#include "check.h"
#include "rdf/watermark.h"

#define NOON (20000 * DAY)

static Instant after(Time span) { return (Instant){NOON + span, DAY + span}; }

static Timekeeper keeper_given(Time lateness, Time timestamp) {
  Timekeeper keeper =
      timekeeper_start(lateness, DEFAULT_MAX_SKEW, WATERMARK_START, TIME_MIN, after(0));
  timekeeper_take(&keeper, timestamp, timestamp, after(0));
  return keeper;
}

static void a_fast_sensor_does_not_move_it_past_the_clock(UNUSED void **state) {
  assert_int_equal(keeper_given(SECOND, NOON + MINUTE).mark.time, NOON - SECOND);
}

static void lateness_widens_to_the_disorder_seen(UNUSED void **state) {
  Timekeeper keeper = keeper_given(LATENESS_AUTO, DAY);
  assert_int_equal(keeper.mark.time, DAY - 2 * SECOND);
  timekeeper_take(&keeper, DAY - MINUTE, DAY + HOUR, after(1));
  assert_int_equal(keeper.mark.time, DAY + HOUR - MINUTE);
  timekeeper_take(&keeper, DAY + 2 * HOUR, DAY + 2 * HOUR, after(2 * HOUR));
  assert_int_equal(keeper.mark.time, DAY + 2 * HOUR - 2 * SECOND);
}

static void only_a_live_connected_stream_follows_the_clock(UNUSED void **state) {
  Timekeeper history = keeper_given(0, DAY);
  timekeeper_tick(&history, true, after(HOUR));
  assert_int_equal(history.mark.time, DAY);

  Timekeeper live = keeper_given(0, NOON - 3 * SECOND);
  timekeeper_tick(&live, true, after(MINUTE));
  assert_int_equal(live.mark.time, NOON + MINUTE - 3 * SECOND);
  timekeeper_tick(&live, false, after(HOUR));
  assert_int_equal(live.mark.time, NOON + MINUTE - 3 * SECOND);
}

static void jumps_of_the_clock_are_survived(UNUSED void **state) {
  Timekeeper keeper = keeper_given(0, NOON);
  timekeeper_tick(&keeper, true, (Instant){NOON - HOUR, DAY + SECOND});
  assert_int_equal(keeper.mark.time, NOON);
  timekeeper_take(&keeper, NOON + DAY, NOON + DAY, (Instant){NOON + DAY, DAY + 2 * SECOND});
  timekeeper_tick(&keeper, true, (Instant){NOON + DAY + SECOND, DAY + 3 * SECOND});
  assert_int_equal(keeper.mark.time, NOON + DAY + SECOND);
}

static void a_silent_stream_waits_for_its_backlog_and_then_catches_up(UNUSED void **state) {
  Timekeeper keeper = keeper_given(0, NOON - 3 * SECOND);
  timekeeper_tick(&keeper, false, after(HOUR));
  timekeeper_tick(&keeper, true, after(HOUR + 4 * MINUTE));
  assert_int_equal(keeper.mark.time, NOON + 4 * MINUTE - 3 * SECOND);
  timekeeper_tick(&keeper, true, after(HOUR + 6 * MINUTE));
  assert_int_equal(keeper.mark.time, NOON + HOUR + 6 * MINUTE - 3 * SECOND);
}

RUN_TESTS(cmocka_unit_test(a_silent_stream_waits_for_its_backlog_and_then_catches_up),
          cmocka_unit_test(a_fast_sensor_does_not_move_it_past_the_clock),
          cmocka_unit_test(lateness_widens_to_the_disorder_seen),
          cmocka_unit_test(only_a_live_connected_stream_follows_the_clock),
          cmocka_unit_test(jumps_of_the_clock_are_survived))
