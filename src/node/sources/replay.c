#include "node/sources/replay.h"

#include "rdf/value.h"
#include "rdf/vocab.h"
#include "rdf/watermark.h"

bool replay_read_speed(Str text, double *speed, Error *err) {
  *speed = 0;
  return str_is(text, "max") || (double_parse(text, speed) && *speed > 0) ||
         fail(err, ERROR_INVALID, "expected a positive number or max, not '%.*s'", STR_SHORT(text));
}

// Times in the graph, such as a sosa:resultTime, move with the timestamp.
static void shift(Element *element, Time to, Arena *arena) {
  for (Triple *triple = element->triples; triple < element->triples + element->size; triple++) {
    Value value =
        str_is(triple->object->tag, XSD "dateTime") ? value_of(triple->object) : VALUE_NONE;
    if (value.type != VALUE_DATE_TIME || value.moment.time != element->time) continue;
    triple->object = term_new(arena, term_literal(arena_str(arena, str_of(timestamp_text(to).text)),
                                                  STR(XSD "dateTime")));
  }
  element->time = to;
}

// The next lap follows after the usual gap between elements.
static bool start_lap(Replay *replay, Error *err) {
  Time length = replay->last - replay->first;
  replay->lap_start += length ? length + length / (replay->count - 1) : SECOND;
  replay->count = 0;
  return input_rewind(replay->input, err);
}

static bool read_more(Replay *replay, Error *err) {
  Input *input = replay->input;
  replay->ended = input->ended && !(replay->loops && replay->count);
  if (replay->ended) return true;
  replay->next = 0;
  return (!input->ended || start_lap(replay, err)) &&
         input_read(input, input->is_file ? 0 : 100 * MILLISECOND, err);
}

bool replay_next(Replay *replay, Element **element, Time *wait, Error *err) {
  Elements *elements = &replay->input->elements;
  *element = NULL;
  *wait = 0;
  while (replay->next >= elements->list.len) {
    if (!read_more(replay, err)) return false;
    if (replay->ended || (!replay->input->is_file && !elements->list.len)) return true;
  }
  Element *next = &elements->list.items[replay->next];
  if (next->time != NO_TIME || replay->loops) {
    Time time = next->time == NO_TIME ? replay->count * SECOND : next->time;
    if (!replay->started.steady) replay->started = instant_now(), replay->first = time;
    Time due =
        replay->speed > 0
            ? (Time)MIN((double)(replay->lap_start + time - replay->first) / replay->speed, 1e17)
            : 0;
    if (replay->speed > 0) *wait = replay->started.steady + due - clock_steady();
    if (*wait >= MILLISECOND) return true;
    replay->last = time;
    if (replay->loops)
      shift(next, replay->speed > 0 ? replay->started.wall + due : clock_wall(), &elements->arena);
  }
  replay->count++;
  replay->next++;
  *element = next;
  return true;
}
