// Elements and watermarks on their way into an engine, and the freeing of their terms.
#include "engine/state.h"

void engine_revise_terms(Engine *engine) {
  Dictionary *dictionary = &engine->dictionary;
  dictionary_revise(dictionary, dictionary->revisions.items, dictionary->revisions.len);
  dictionary->revisions.len = 0;
}

void engine_collect_if_due(Engine *engine) {
  const Dictionary *dictionary = &engine->dictionary;
  // Marking goes through all the state, which may be large though it has few terms.
  size_t due = MAX(dictionary_due(dictionary), engine->meter.bytes / 2);
  if (dictionary->weight <= due ||
      (engine->has_caught_up &&
       !engine->has_caught_up(engine->self, dictionary->weight > due + due / 8)))
    return;
  matcher_settle(&engine->matcher);
  engine_revise_terms(engine);
  VEC_EACH(window, &engine->timeline.windows) window_mark(window, &engine->dictionary);
  VEC_EACH(op, &engine->plan.ops) op_mark(*op, &engine->dictionary);
  evaluator_sweep(&engine->ev);
  meter_allows(&engine->meter, 0);
}

bool engine_interest(const Engine *engine, size_t input, Interest *interest) {
  *interest = (Interest){0};
  VEC_EACH(window, &engine->timeline.windows) {
    const TapSet *set = &window->own_taps;
    if (window->spec.input != input) continue;
    if (!window_is_timed(&window->spec) || window_is_future(&window->spec)) return false;
    interest->predicates |= set->predicates;
    interest->names |= set->wants_names || set->wants_time;
    VEC_EACH(tap, &set->taps) {
      if ((*tap)->spec.with_arrival) return false;
      interest->names |= (*tap)->spec.in_graph;
    }
  }
  return true;
}

void engine_advance(Engine *engine, size_t input, Watermark mark) {
  TimelineInput *own = &engine->timeline.inputs.items[input];
  if (!input_is_awaited(own)) return;
  if (own->is_recorded && mark.time > TIME_MIN && mark.time < TIME_MAX) mark.time -= own->lead;
  own->mark = (Watermark){MAX(own->mark.time, mark.time), mark.live_since};
}

static inline void admit(Engine *engine, size_t input, const Element *element, int64_t position) {
  Timeline *timeline = &engine->timeline;
  timeline_note(timeline, input, element->time, position);
  // A recording does not say when a forecast was made, so it comes just in time.
  const TimelineInput *own = &timeline->inputs.items[input];
  Time watermark = own->is_recorded && own->lead ? MAX(own->mark.time, element->time - own->lead)
                                                 : own->mark.time;
  VEC_EACH(window, &timeline->windows) {
    Facts *facts =
        window->spec.input == input ? window_admit(window, element, watermark, position) : NULL;
    if (facts)
      matcher_add_element(&engine->matcher, &window->own_taps, element, input, position, facts);
  }
}

#define ELEMENTS_AHEAD 4

// Starts to fetch the start of some that are to come, which another core may have just parsed.
static inline void expect_elements(const Element *next) {
  const Element *later = next + 2 * ELEMENTS_AHEAD;
  PREFETCH(later->triples);
  PREFETCH((const char *)later->triples + 64);
  next += ELEMENTS_AHEAD;
  for (size_t i = 0; i < MIN(next->size, 6); i++) PREFETCH(&next->triples[i].object->hash);
}

static inline void push_many(Engine *engine, size_t input, const Element *elements, size_t count,
                             int64_t first, const int64_t *positions) {
  for (size_t i = 0; i < count && !engine->meter.stopped; i++) {
    if (i % 32 == 0) engine_collect_if_due(engine);
    if (i + 2 * ELEMENTS_AHEAD < count) expect_elements(&elements[i]);
    admit(engine, input, &elements[i], positions ? positions[i] : first + (int64_t)i);
  }
  matcher_settle(&engine->matcher);
}

void engine_push(Engine *engine, size_t input, const Element *element, int64_t position) {
  engine_push_all(engine, input, element, 1, position);
}

void engine_push_all(Engine *engine, size_t input, const Element *elements, size_t count,
                     int64_t position) {
  push_many(engine, input, elements, count, position, NULL);
}

void engine_push_at(Engine *engine, size_t input, const Element *elements, size_t count,
                    const int64_t *positions) {
  push_many(engine, input, elements, count, 0, positions);
}

void engine_pass(Engine *engine, size_t input, int64_t position) {
  engine->timeline.inputs.items[input].next = position;
}

void engine_finish(Engine *engine) {
  engine->timeline.finished = true;
  VEC_EACH(input, &engine->timeline.inputs) input->mark = (Watermark){TIME_MAX, TIME_MAX};
}

size_t engine_wanted_input(const Engine *engine) {
  const TimelineInput *inputs = engine->timeline.inputs.items;
  size_t wanted = 0;
  for (size_t i = 1; i < engine->timeline.inputs.len; i++)
    if (input_is_awaited(&inputs[i]) &&
        (!input_is_awaited(&inputs[wanted]) || inputs[i].mark.time < inputs[wanted].mark.time))
      wanted = i;
  return wanted;
}

bool engine_awaits(const Engine *engine, size_t input) {
  return input_is_awaited(&engine->timeline.inputs.items[input]);
}
