#include "node/cluster/part.h"

#include "node/queries/feed.h"
#include "node/queries/task.h"

#define MAX_EXTENTS 256

typedef struct {
  int64_t cursor, given; // the next position to load, and to give the engine
  Watermark mark;        // the last that was loaded
  VEC(Extent) extents;   // one with no elements is a watermark alone
  Time reach;            // of its longest window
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
  Reader *reader;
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
                 .told.mark = WATERMARK_START,
                 .reader = reader_of_lines()};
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
    vec_push(&part->inputs,
             (Supply){job->from.replay_from[i], job->from.replay_from[i], WATERMARK_START});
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
  VEC_EACH(input, &part->inputs) {
    VEC_EACH(extent, &input->extents) buf_free(&extent->entry);
    vec_free(&input->extents);
  }
  vec_free(&part->inputs);
  buf_free(&part->lines.text);
  vec_free(&part->lines.positions);
  reader_free(part->reader);
  elements_free(&part->elements);
  vec_free(&part->pinned);
  buf_free(&part->scratch);
  free(part);
}

bool part_load(Part *part, size_t index, Log *log, Error *err) {
  Supply *input = &part->inputs.items[index];
  while (input->cursor < log->durable.next && input->extents.len < MAX_EXTENTS) {
    Extent extent;
    if (!log_locate(log, input->cursor, &extent, err)) return false;
    vec_push(&input->extents, extent);
    input->cursor = extent.position + extent.count;
    input->mark = extent.mark;
  }
  if (input->cursor != log->durable.next || watermark_eq(input->mark, log->durable.mark))
    return true;
  if (input->extents.len && !vec_last(&input->extents).count) input->extents.len--;
  vec_push(&input->extents, (Extent){input->cursor, .mark = input->mark = log->durable.mark});
  return true;
}

bool part_has_work(const Part *part) {
  return !part->is_waiting || part->inputs.items[engine_wanted_input(part->engine)].extents.len;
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
  engine_advance(part->engine, index, extent->mark);
  if (!extent->count) return true;
  elements_clear(&part->elements);
  const Lines *lines = &part->lines;
  if (!extent_fetch(extent, part->bus, part->index, part->count, &part->lines, err) ||
      !reader_read_all(part->reader, FORMAT_JSONLD, buf_str(&lines->text), &part->elements, err))
    return false;
  if (part->elements.list.len != lines->positions.len)
    return fail(err, ERROR_INVALID, "a stored batch does not hold the elements that it should");
  Supply *input = &part->inputs.items[index];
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
  Extent extent = part->inputs.items[index].extents.items[0];
  vec_remove(&part->inputs.items[index].extents, 0, 1);
  part->is_waiting = false;
  bool ok = give(part, index, &extent, frames, err);
  buf_free(&extent.entry);
  return ok;
}
