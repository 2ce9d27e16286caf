#include "engine/timeline.h"

Checkpoint checkpoint_starting_at(Time time) {
  Checkpoint checkpoint = {.time = time > TIME_MIN ? time - 1 : TIME_MIN, .stamp = TIME_MIN};
  for (size_t i = 0; i < QUERY_MAX_WINDOWS; i++)
    checkpoint.turns[i] = (Turn){checkpoint.time, INT64_MAX};
  return checkpoint;
}

void timeline_init(Timeline *timeline, const Query *query, uint32_t recorded, Arena *arena,
                   Meter *meter) {
  *timeline = (Timeline){.done = checkpoint_starting_at(TIME_MIN),
                         .restless = query->unit != 0,
                         .first_due = TIME_MAX,
                         .last_due = TIME_MIN};
  VEC_EACH(spec, &query->windows)
    arena_push(arena, &timeline->windows,
               (Window){*spec, .meter = meter, .floor = TIME_MIN, .newest = TIME_MIN,
                        .closed_by = {TIME_MIN, 0},
                        .forecasts = table_make(2, sizeof(void *), meter)});
  for (size_t i = 0; i < query->streams.len; i++)
    arena_push(
        arena, &timeline->inputs,
        (TimelineInput){WATERMARK_START, .is_recorded = recorded >> i & 1, .is_aside = true});
  bool has_present = false;
  VEC_EACH(spec, &query->windows) {
    TimelineInput *input = &timeline->inputs.items[spec->input];
    input->lead = MAX(input->lead, -spec->offset);
    input->is_aside &= window_is_future(spec);
    has_present |= !window_is_future(spec);
  }
  VEC_EACH(input, &timeline->inputs) input->is_aside &= has_present;
}

void timeline_resume(Timeline *timeline, const Checkpoint *checkpoint) {
  timeline->done = *checkpoint;
  timeline->resuming = checkpoint->time > TIME_MIN;
  VEC_EACH(window, &timeline->windows) window->floor = checkpoint->time;
  for (size_t i = 0; i < timeline->inputs.len; i++)
    timeline->inputs.items[i].next = checkpoint->replay_from[i];
}

void timeline_note(Timeline *timeline, size_t input, Time time, int64_t position) {
  TimelineInput *own = &timeline->inputs.items[input];
  own->next = position + 1;
  if (own->is_aside) return;
  Time due = MAX(time - own->lead, own->mark.time);
  timeline->first_due = MIN(timeline->first_due, due);
  timeline->last_due = MAX(timeline->last_due, MAX(time, due));
  timeline->work++;
}

static Watermark inputs_together(const Timeline *timeline) {
  Watermark all = {TIME_MAX, TIME_MIN};
  VEC_EACH(input, &timeline->inputs)
    if (input_is_awaited(input))
      all =
          (Watermark){MIN(all.time, input->mark.time), MAX(all.live_since, input->mark.live_since)};
  return all;
}

static Time any_close_from(const Timeline *timeline, Time time) {
  Time close = TIME_MAX;
  VEC_EACH(window, &timeline->windows)
    if (window_is_timed(&window->spec))
      close = MIN(close, close_at_or_after(time, window->spec.step));
  return close;
}

// The next close of a timed window that is to be reported. A query with nothing to say rests.
static Time next_close(const Timeline *timeline) {
  Time from = timeline->done.time + 1;
  if (timeline->done.time == TIME_MIN)
    from = timeline->first_due;
  else if (!timeline->holding)
    from = timeline->answering ? MAX(from, inputs_together(timeline).live_since) : TIME_MAX;
  Time close = any_close_from(timeline, from);
  VEC_EACH(window, &timeline->windows)
    if (window_is_timed(&window->spec) && !timeline->inputs.items[window->spec.input].is_aside)
      close = MIN(close, window_next_turn(window).due);
  return timeline->finished && close > any_close_from(timeline, timeline->last_due) ? TIME_MAX
                                                                                    : close;
}

// Of the windows without a fixed step, the one whose next element is due first.
static const Window *next_taker(const Timeline *timeline) {
  const Window *first = NULL;
  VEC_EACH(window, &timeline->windows) {
    if (window_is_timed(&window->spec) || !window->pending.len) continue;
    Turn turn = window_next_turn(window);
    Turn best = first ? window_next_turn(first) : turn;
    bool by_input = first && turn.due == best.due && window->spec.input != first->spec.input;
    if (!first ||
        (by_input ? window->spec.input < first->spec.input : turn_compare(turn, best) < 0))
      first = window;
  }
  return first;
}

// Gives one element to every window that waits for it. Returns the stamp of the report that this
// brings, or TIME_MIN.
static Time take_element(Timeline *timeline, size_t input, Turn turn) {
  Time stamp = TIME_MIN;
  VEC_EACH(window, &timeline->windows) {
    bool waits = !window_is_timed(&window->spec) && window->spec.input == input &&
                 !turn_compare(window_next_turn(window), turn);
    if (waits && window_take(window)) stamp = MAX(stamp, window->newest);
  }
  return stamp;
}

static bool holds_elements(const Timeline *timeline) {
  VEC_EACH(window, &timeline->windows)
    if (window->shown.len) return true;
  return false;
}

static void arrive_at(Timeline *timeline, Time time) {
  timeline->done.time = time;
  timeline->work++;
  VEC_EACH(window, &timeline->windows)
    if (window_is_timed(&window->spec)) window_close(window, time);
  timeline->holding = timeline->restless || holds_elements(timeline);
}

void timeline_pass_gap(Timeline *timeline) {
  timeline->holding = holds_elements(timeline);
  timeline->answering = true;
}

Tick timeline_tick(Timeline *timeline) {
  Time frontier = inputs_together(timeline).time;
  Checkpoint *done = &timeline->done;
  if (timeline->resuming) {
    if (frontier <= done->time) return TICK_NONE;
    for (size_t i = 0; i < timeline->windows.len; i++)
      if (!window_is_timed(&timeline->windows.items[i].spec))
        window_take_through(&timeline->windows.items[i], done->turns[i]);
    arrive_at(timeline, done->time);
    timeline->resuming = false;
    timeline->answering = true;
    if (done->stamp > TIME_MIN) return TICK_RESTORED;
  }
  for (Time close = next_close(timeline);;) {
    const Window *taker = next_taker(timeline);
    Turn turn = taker ? window_next_turn(taker) : (Turn){TIME_MAX, 0};
    Time time = MIN(close, turn.due);
    if (time >= frontier) return TICK_NONE;
    Time stamp =
        taker && turn.due <= close ? take_element(timeline, taker->spec.input, turn) : close;
    if (stamp == TIME_MIN) continue;
    arrive_at(timeline, time);
    done->stamp = MAX(done->stamp, time == close ? close : stamp);
    return TICK_REPORT;
  }
}

Watermark timeline_watermark(const Timeline *timeline) {
  Watermark mark = inputs_together(timeline);
  const Window *taker = next_taker(timeline);
  Time next = timeline->resuming ? timeline->done.time : next_close(timeline);
  mark.time = MIN(mark.time, taker ? MIN(next, window_next_turn(taker).due) : next);
  return mark;
}

const Checkpoint *timeline_checkpoint(Timeline *timeline) {
  Checkpoint *done = &timeline->done;
  if (timeline->resuming || done->time == TIME_MIN) return done;
  size_t panes = 0;
  for (size_t i = 0; i < timeline->windows.len; i++) {
    done->turns[i] = timeline->windows.items[i].closed_by;
    panes += window_panes(&timeline->windows.items[i]);
  }
  // An earlier position is always safe, so the search is put off until it is small beside the work.
  if (panes > 64 + 8 * timeline->work) return done;
  timeline->work = 0;
  for (size_t i = 0; i < timeline->inputs.len; i++)
    done->replay_from[i] = timeline->inputs.items[i].next;
  VEC_EACH(window, &timeline->windows) {
    int64_t oldest = window_oldest(window);
    done->replay_from[window->spec.input] = MIN(done->replay_from[window->spec.input], oldest);
  }
  return done;
}
