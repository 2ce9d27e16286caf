#include "node/cluster/part.h"

typedef struct {
  Feed feed;
  int64_t given; // the next position to give the engine
  Time reach;    // of its longest window
} Supply;

struct Part {
  Query *query;
  Split split;
  Engine *engine;
  Bus *bus;
  size_t index, count;
  int64_t salt;
  VEC(Supply) inputs;
  bool is_waiting, has_elements;
  Step told; // in the last frame

  Lines lines;
  Elements elements;
  Terms pinned;
  Buf scratch;
};

Part *part_new(Query *query, const Job *job, Dataset *dataset, Limits limits, Bus *bus,
               Error *err) {
  Part *part = NEW(Part);
  *part = (Part){query,
                 split_query(query, job->keys, &query->arena),
                 .bus = bus_retain(bus),
                 (size_t)job->part,
                 (size_t)job->parts,
                 job->salt,
                 .told.mark = WATERMARK_START};
  if (part->split.part && job->inputs == query->streams.len)
    part->engine = engine_new(&part->split.part, 1, &(EngineOptions){limits}, err);
  else
    error_set(err, ERROR_SYSTEM,
              "the workers plan it differently; give them all one configuration");
  if (!part->engine) {
    dataset_free(dataset);
    part_free(part);
    return NULL;
  }
  engine_resume(part->engine, &job->from, dataset);
  for (size_t i = 0; i < job->inputs; i++)
    vec_push(&part->inputs, (Supply){{job->from.replay_from[i], WATERMARK_START, .locates = true},
                                     job->from.replay_from[i]});
  VEC_EACH(spec, &query->windows)
    part->inputs.items[spec->input].reach = MAX(part->inputs.items[spec->input].reach, spec->range);
  VEC_EACH(tap, &engine_plan(part->engine)->taps)
    part->told.reads_statics |= (*tap)->spec.source.statics;
  return part;
}

void part_free(Part *part) {
  if (!part) return;
  engine_free(part->engine);
  query_free(part->query);
  bus_release(part->bus);
  VEC_EACH(input, &part->inputs) feed_free(&input->feed);
  vec_free(&part->inputs);
  buf_free(&part->lines.text);
  vec_free(&part->lines.positions);
  elements_free(&part->elements);
  vec_free(&part->pinned);
  buf_free(&part->scratch);
  free(part);
}

Feed *part_feed(Part *part, size_t input) { return &part->inputs.items[input].feed; }

bool part_has_work(const Part *part) {
  return !part->is_waiting ||
         !feed_is_empty(&part->inputs.items[engine_wanted_input(part->engine)].feed);
}

// Elements that are stamped close together share a frame.
static void write_pins(Part *part, size_t input, size_t first, Buf *frames) {
  const Element *elements = part->elements.list.items;
  for (size_t i = first; i < part->elements.list.len;) {
    Pins pins = {(int64_t)input, part->lines.positions.items[i], elements[i].time,
                 elements[i].time};
    part->pinned.len = part->scratch.len = 0;
    for (Time start = pins.from;
         i < part->elements.list.len && llabs(elements[i].time - start) < SECOND; i++) {
      split_find_pinned(&part->split, &elements[i], &part->pinned);
      pins.from = MIN(pins.from, elements[i].time);
      pins.until = MAX(pins.until, elements[i].time);
    }
    pins.until += part->inputs.items[input].reach;
    VEC_EACH(term, &part->pinned)
      buf_add(&part->scratch,
              (Str){(const char *)&(uint64_t){pin_hash(*term, part->salt)}, sizeof(uint64_t)});
    pins.hashes = buf_str(&part->scratch);
    if (pins.hashes.len) pins_write(frames, &pins);
  }
}

static bool give(Part *part, size_t index, const Extent *extent, Buf *frames, Error *err) {
  Supply *input = &part->inputs.items[index];
  const Lines *lines = &part->lines;
  if (!extent_fetch(extent, part->bus, part->index, part->count, &part->lines, err) ||
      !feed_parse_lines(&input->feed, buf_str(&lines->text), lines->positions.len, &part->elements,
                        err))
    return false;
  size_t first = 0;
  while (first < lines->positions.len && lines->positions.items[first] < input->given) first++;
  write_pins(part, index, first, frames);
  engine_push_at(part->engine, index, part->elements.list.items + first,
                 lines->positions.len - first, lines->positions.items + first);
  part->has_elements |= first < lines->positions.len;
  engine_pass(part->engine, index, input->given = extent->position + extent->count);
  return true;
}

// The merge needs to know only which closes have been passed.
static void write_step(Part *part, bool has_reported, Buf *frames) {
  Watermark mark = engine_watermark(part->engine);
  if (mark.time > TIME_MIN)
    mark.time = close_at_or_after(mark.time, part->query->windows.items[0].step);
  Step *step = &part->told;
  if (!has_reported && watermark_eq(mark, step->mark)) return;
  const Checkpoint *checkpoint = engine_checkpoint(part->engine);
  step->time = checkpoint->time;
  step->mark = mark;
  step->is_holding = engine_is_holding(part->engine);
  step->memory = (int64_t)engine_memory(part->engine);
  for (size_t i = 0; i < part->inputs.len; i++) {
    step->next[i] = part->inputs.items[i].given;
    step->replay_from[i] = part->has_elements ? checkpoint->replay_from[i] : step->next[i];
  }
  part->scratch.len = 0;
  if (has_reported) solutions_pack(&part->scratch, engine_solutions(part->engine, 0));
  step->rows = buf_str(&part->scratch);
  step_write(frames, step, part->inputs.len);
}

bool part_step(Part *part, Buf *frames, Error *err) {
  if (!part->is_waiting) {
    StepResult result = engine_step(part->engine, err);
    part->is_waiting = result == STEP_WAITING;
    if (result != STEP_FAILED) write_step(part, result == STEP_REPORTED, frames);
    return result != STEP_FAILED;
  }
  size_t index = engine_wanted_input(part->engine);
  Portion portion = feed_take(part_feed(part, index));
  part->is_waiting = false;
  engine_advance(part->engine, index, portion.mark);
  bool ok = !portion.extent.count || give(part, index, &portion.extent, frames, err);
  portion_free(&portion);
  return ok;
}
