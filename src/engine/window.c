#include "engine/window.h"

typedef struct Pane {
  Time enter, leave; // the closes that first show it, and first no longer do
  int64_t position;  // of its first element
  int64_t size;      // as a count window counts it
  Facts facts;
  uint64_t topics[2]; // of a forecast
} Pane;

#define PANE_COST (sizeof(Pane) + 2 * sizeof(Queued))

#define TOPIC_KEY(topic) ((TermId[]){(TermId)(topic), (TermId)((topic) >> 32)})

static void pane_free(Window *window, Pane *pane) {
  if (!pane) return;
  facts_free(&pane->facts, window->meter);
  meter_resize(window->meter, pane, PANE_COST, 0);
}

static Pane *pane_new(Window *window, Pane fields) {
  Pane *pane = window->spare ? window->spare : meter_resize(window->meter, NULL, 0, PANE_COST);
  if (window->spare) fields.facts = (Facts){pane->facts.words, 0, pane->facts.cap};
  window->spare = NULL;
  *pane = fields;
  return pane;
}

static void retire(Window *window, Pane *pane) {
  window->held -= pane->size;
  for (size_t i = 0; window_is_future(&window->spec) && i < COUNT_OF(pane->topics); i++) {
    Slot slot = table_find(&window->forecasts, TOPIC_KEY(pane->topics[i]));
    if (slot && *(Pane **)table_payload(&window->forecasts, slot) == pane)
      table_remove(&window->forecasts, slot);
  }
  pane_free(window, window->spare);
  window->spare = pane;
}

void window_free(Window *window) {
  TurnQueue *queues[] = {&window->pending, &window->staged, &window->shown};
  for (size_t i = 0; i < COUNT_OF(queues); i++) {
    VEC_EACH(entry, queues[i]) pane_free(window, entry->item);
    vec_free(queues[i]);
  }
  pane_free(window, window->spare);
  table_free(&window->forecasts);
}

bool window_spec_is_missed(const WindowSpec *spec, Time time, Time watermark) {
  if (!window_is_timed(spec) || window_is_future(spec)) return false;
  Time first = close_at_or_after(time + spec->offset, spec->step);
  return first < watermark && first < time + spec->range;
}

static bool rounds_to(Time time, Time close, Time step) {
  return time <= close && time > close - step;
}

// What a forecast says something about, and for when; 0 if its subjects have no names.
static uint64_t subject_matter(const Element *element) {
  uint64_t sum = 0;
  for (const Triple *triple = element->triples; triple < element->triples + element->graph_size;
       triple++)
    sum += triple->subject->kind == TERM_IRI
               ? hash_mix(triple->subject->hash, triple->predicate->hash)
               : 0;
  return sum ? hash_mix(sum, (uint64_t)element->time) : 0;
}

// Earlier forecasts with this one's name or subject matter leave as it arrives.
static Facts *admit_forecast(Window *window, const Element *element, Time watermark, Pane fields) {
  Time step = window->spec.step;
  Time arrival = close_at_or_after(MAX(watermark, TIME_MIN / 2), step);
  fields.enter = MAX(close_at_or_after(fields.enter, step), arrival);
  fields.leave = close_at_or_after(fields.leave, step);
  fields.topics[0] = element->name->kind == TERM_IRI ? element->name->hash : 0;
  fields.topics[1] = subject_matter(element);
  Pane *pane = fields.leave > MAX(fields.enter, window->floor) ? pane_new(window, fields) : NULL;
  for (size_t i = 0; i < COUNT_OF(fields.topics); i++) {
    if (!fields.topics[i]) continue;
    Slot slot = table_put(&window->forecasts, TOPIC_KEY(fields.topics[i]));
    Pane **latest = table_payload(&window->forecasts, slot);
    if (*latest) (*latest)->leave = MIN((*latest)->leave, arrival);
    window->is_revised |= *latest != NULL;
    *latest = pane;
    if (!pane) table_remove(&window->forecasts, slot);
  }
  if (pane) queue_push(&window->pending, (Turn){fields.enter, fields.position}, pane);
  return pane ? &pane->facts : NULL;
}

Facts *window_admit(Window *window, const Element *element, Time watermark, int64_t position) {
  const WindowSpec *spec = &window->spec;
  Pane fields = {element->time + spec->offset, element->time + spec->range, .position = position};
  if (!window_is_timed(spec)) {
    if (spec->unit != WINDOW_TIME)
      fields.size = spec->unit == WINDOW_TRIPLES ? element->graph_size : 1;
    Pane *pane = pane_new(window, fields);
    queue_push(&window->pending, (Turn){MAX(element->time, watermark - 1), position}, pane);
    return &pane->facts;
  }
  if (window_is_future(spec)) return admit_forecast(window, element, watermark, fields);
  fields.enter = MAX(fields.enter, watermark);
  Pane *open = window->open;
  if (open && rounds_to(fields.enter, open->enter, spec->step) &&
      rounds_to(fields.leave, open->leave, spec->step))
    return &open->facts;
  fields.enter = close_at_or_after(fields.enter, spec->step);
  fields.leave = close_at_or_after(fields.leave, spec->step);
  if (fields.leave <= MAX(fields.enter, window->floor)) return NULL;
  window->open = pane_new(window, fields);
  queue_push(&window->pending, (Turn){fields.enter, position}, window->open);
  return &window->open->facts;
}

Turn window_next_turn(const Window *window) {
  return window->pending.len ? window->pending.items[0].key : (Turn){TIME_MAX, 0};
}

static void show(Window *window, Pane *pane, Time leave) {
  if (!window->muted) facts_emit(&pane->facts, window->taps, 1);
  queue_push(&window->shown, (Turn){leave, pane->position}, pane);
}

static void hide_oldest(Window *window) {
  Pane *pane = queue_pop(&window->shown);
  if (!window->muted) facts_emit(&pane->facts, window->taps, -1);
  retire(window, pane);
}

static void slide(Window *window, TurnQueue *waiting, Time time) {
  while (queue_is_due(&window->shown, time)) hide_oldest(window);
  while (queue_is_due(waiting, time)) {
    Pane *pane = queue_pop(waiting);
    if (pane == window->open) window->open = NULL;
    if (pane->leave > time)
      show(window, pane, pane->leave);
    else
      retire(window, pane);
  }
}

static void requeue_shown(Window *window) {
  TurnQueue old = window->shown;
  window->shown = (TurnQueue){0};
  VEC_EACH(entry, &old)
    queue_push(&window->shown, (Turn){((Pane *)entry->item)->leave, entry->key.position},
               entry->item);
  vec_free(&old);
  window->is_revised = false;
}

void window_close(Window *window, Time time) {
  if (window->is_revised) requeue_shown(window);
  slide(window, &window->pending, time);
}

// Keeps the fewest of the latest elements that make up the count.
static void close_count(Window *window) {
  for (;;) {
    const TurnQueue *oldest = window->shown.len ? &window->shown : &window->staged;
    if (!oldest->len || window->held - ((Pane *)oldest->items[0].item)->size < window->spec.range)
      break;
    if (window->shown.len)
      hide_oldest(window);
    else
      retire(window, queue_pop(&window->staged));
  }
  while (window->staged.len) {
    Time sequence = window->staged.items[0].key.due;
    show(window, queue_pop(&window->staged), sequence);
  }
}

static void stage_next(Window *window) {
  Pane *pane = queue_pop(&window->pending);
  window->newest = MAX(window->newest, pane->enter - window->spec.offset);
  window->taken += pane->size;
  window->held += pane->size;
  queue_push(
      &window->staged,
      (Turn){window->spec.unit == WINDOW_TIME ? pane->enter : window->sequence++, pane->position},
      pane);
}

static void close_by(Window *window, Turn turn) {
  if (window->spec.unit == WINDOW_TIME)
    slide(window, &window->staged, window->newest);
  else
    close_count(window);
  window->taken = 0;
  window->closed_by = turn;
}

bool window_take(Window *window) {
  Turn turn = window_next_turn(window);
  stage_next(window);
  bool closes = window->taken >= window->spec.step;
  if (closes) close_by(window, turn);
  return closes;
}

void window_take_through(Window *window, Turn turn) {
  while (window->pending.len && turn_compare(window_next_turn(window), turn) <= 0)
    stage_next(window);
  close_by(window, turn);
}

void window_replay(const Window *window) {
  VEC_EACH(entry, &window->shown) facts_emit(&((Pane *)entry->item)->facts, window->taps, 1);
}

void window_mark(const Window *window, Dictionary *dictionary) {
  const TurnQueue *queues[] = {&window->pending, &window->staged, &window->shown};
  for (size_t i = 0; i < COUNT_OF(queues); i++)
    VEC_EACH(entry, queues[i]) facts_mark(&((Pane *)entry->item)->facts, dictionary);
}

int64_t window_oldest(const Window *window) {
  const TurnQueue *queues[] = {&window->pending, &window->staged, &window->shown};
  int64_t oldest = INT64_MAX;
  for (size_t i = 0; i < COUNT_OF(queues); i++)
    VEC_EACH(entry, queues[i]) oldest = MIN(oldest, entry->key.position);
  return oldest;
}
