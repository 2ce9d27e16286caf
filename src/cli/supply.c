#include "cli/supply.h"

#include "base/log.h"
#include "rdf/time.h"

#include <inttypes.h>

void supply_free(Supply *supply) {
  if (supply->is_remote)
    remote_close(&supply->remote);
  else
    input_close(&supply->input);
  repeats_free(&supply->repeats);
}

bool supply_check_timed(UNUSED void *unused, const Element *element, Error *err) {
  if (element->time != NO_TIME) return true;
  error_set(err, ERROR_INVALID,
            "the element has no timestamp; give its graph a prov:generatedAtTime, or name another "
            "predicate with --timestamp");
  err->line = element->line;
  return false;
}

static const Interest *interest_of(const Supply *supply) {
  return supply->skims ? &supply->interest : NULL;
}

static bool is_new(Supply *supply, const Element *element) {
  return repeats_add(&supply->repeats,
                     (Stamp){element->time, interest_fingerprint(interest_of(supply), element)});
}

static void push(Supply *supply, Engine *engine, const Element *elements, size_t count) {
  engine_push_all(engine, supply->number, elements, count, supply->position);
  supply->position += (int64_t)count;
}

// In a file that is in order, a repeat is among the neighbours with the same timestamp.
static void drop_repeats(Supply *supply, Elements *elements) {
  size_t kept = 0;
  VEC_EACH(element, &elements->list) {
    bool starts_group = element->time != supply->group_time;
    if (starts_group && supply->repeats.ring.len) repeats_clear(&supply->repeats);
    supply->group_time = element->time;
    bool alone =
        starts_group && element != &vec_last(&elements->list) && element[1].time != element->time;
    if (!alone && !is_new(supply, element)) continue;
    if (element != &elements->list.items[kept++]) elements->list.items[kept - 1] = *element;
  }
  elements->list.len = kept;
}

static bool sift(void *self, Elements *elements, Error *err) {
  Supply *supply = self;
  VEC_EACH(element, &elements->list)
    if (!supply_check_timed(NULL, element, err)) return false;
  if (!supply->input.tolerates_disorder) drop_repeats(supply, elements);
  return true;
}

void supply_start(Supply *supply, const Engine *engine, Crew *crew) {
  repeats_free(&supply->repeats);
  supply->repeats = (Repeats){.horizon = supply_is_file(supply) ? INT32_MAX : DEFAULT_DEDUP};
  supply->ended = supply->is_unsound = false;
  supply->position = 0;
  supply->group_time = NO_TIME;
  supply->keeper =
      timekeeper_start(LATENESS_AUTO, DEFAULT_MAX_SKEW, WATERMARK_START, TIME_MIN, instant_now());
  if (!supply_is_file(supply)) return;
  supply->skims = engine_interest(engine, supply->number, &supply->interest);
  supply->ahead = ahead_new(crew, &supply->input, interest_of(supply), sift, supply);
}

void supply_stop(Supply *supply) {
  ahead_free(supply->ahead);
  supply->ahead = NULL;
  reorder_free(&supply->reorder);
}

// Disorder is first taken to be slight, and only if it proves otherwise is the file sorted on disk.
bool supply_mend(Supply *supply, Error *err) {
  Input *input = &supply->input;
  input->tolerates_disorder =
      (input->tolerates_disorder || input->disordered) && !supply->is_shuffled;
  input->disordered = supply->is_shuffled && !input->sorter;
  return input_mend(input, err);
}

static const Elements *put_in_order(Supply *supply, bool is_last) {
  Lot *lot = reorder_open(&supply->reorder);
  ahead_keep(supply->ahead, &lot->elements, &lot->cut);
  supply->is_shuffled = !reorder_take(&supply->reorder, is_last);
  drop_repeats(supply, &supply->reorder.released);
  return &supply->reorder.released;
}

static bool give_file(Supply *supply, Engine *engine, Error *err) {
  const Portion *portion = ahead_next(supply->ahead, err);
  if (!portion) return false;
  bool reorders = supply->input.tolerates_disorder && !portion->is_unsound;
  const Elements *elements = reorders ? put_in_order(supply, portion->ended) : &portion->elements;
  supply->is_unsound = portion->is_unsound || (reorders && supply->is_shuffled);
  supply->ended = portion->ended && !supply->is_unsound;
  supply->fraction = portion->fraction;
  push(supply, engine, elements->list.items, elements->list.len);
  if (elements->list.len) supply->keeper.mark.time = vec_last(&elements->list).time;
  return true;
}

static void note_late(Supply *supply, const char *source) {
  supply->late++;
  int64_t round = supply->late;
  while (round % 10 == 0) round /= 10;
  if (round == 1)
    log_line("%s: %" PRId64 " late so far; they count only in the windows that remain", source,
             supply->late);
}

// Treats the elements as a node treats one request.
static bool give_as_they_come(Supply *supply, Elements *elements, Engine *engine, Error *err) {
  Instant now = instant_now();
  Timekeeper *keeper = &supply->keeper;
  size_t kept = 0;
  Time earliest = TIME_MAX;
  Time latest = TIME_MIN;
  VEC_EACH(element, &elements->list) {
    if (!element_check_skew(element, now.wall, keeper->max_skew, err)) return false;
    if (element->time == NO_TIME)
      element->time = MAX(now.wall, keeper->mark.time);
    else if (!is_new(supply, element))
      continue;
    if (element->time < keeper->mark.time)
      note_late(supply, supply->is_remote ? supply->remote.url : supply->input.path);
    earliest = MIN(earliest, element->time);
    latest = MAX(latest, element->time);
    elements->list.items[kept++] = *element;
  }
  push(supply, engine, elements->list.items, kept);
  if (latest > TIME_MIN)
    timekeeper_take(keeper, earliest, latest, now);
  else
    timekeeper_tick(keeper, !supply->is_remote || supply->remote.connected, now);
  return true;
}

static void on_patience_over(UNUSED uv_timer_t *timer) {}

static void wait_for_network(Time patience) {
  static uv_timer_t timer;
  if (!timer.loop) uv_timer_init(uv_default_loop(), &timer);
  uv_timer_start(&timer, on_patience_over, (uint64_t)(patience / MILLISECOND), 0);
  uv_run(timer.loop, patience ? UV_RUN_ONCE : UV_RUN_NOWAIT);
  uv_timer_stop(&timer);
}

static void give_remote(Supply *supply, Engine *engine, Time patience) {
  Remote *remote = &supply->remote;
  if (!remote->queue.len) wait_for_network(patience);
  const Arrival *arrival = remote_take(remote);
  if (arrival)
    remote_parse(remote);
  else
    elements_clear(&remote->elements);
  const Envelope *envelope = arrival && arrival->has_envelope ? &arrival->envelope : NULL;
  supply->is_led |= envelope && (envelope->count || envelope->after.time > TIME_MIN);
  Error err;
  if (!supply->is_led && !give_as_they_come(supply, &remote->elements, engine, &err))
    log_line("%s: %s", remote->url, err.message);
  if (!supply->is_led || !envelope) return;
  engine_advance(engine, supply->number, envelope->before);
  push(supply, engine, remote->elements.list.items, remote->elements.list.len);
  supply->keeper.mark = envelope->after;
}

static bool give_pipe(Supply *supply, Engine *engine, Time patience, Error *err) {
  Input *input = &supply->input;
  if (!input_read(input, patience, err)) return false;
  supply->ended = input->ended;
  return give_as_they_come(supply, &input->elements, engine, err) || input_blame(input, err);
}

bool supply_give(Supply *supply, Engine *engine, Time patience, Error *err) {
  if (supply->is_remote)
    give_remote(supply, engine, patience);
  else if (supply->ahead ? !give_file(supply, engine, err)
                         : !give_pipe(supply, engine, patience, err))
    return false;
  // An input that has ended holds nothing back, and keeps nothing from being live.
  engine_advance(engine, supply->number,
                 supply->ended ? (Watermark){TIME_MAX, TIME_MIN} : supply->keeper.mark);
  return true;
}
