#include "engine/engine.h"

#include "base/random.h"
#include "engine/matcher.h"
#include "engine/memories.h"

typedef struct {
  const Query *query;
  Op *root;
  Rows listed; // the report with a row for each copy, where the root's rows are not that already
  Solutions solutions;
} Output;

struct Engine {
  Arena arena;
  Dictionary dictionary;
  Meter meter;
  Evaluator ev;
  Plan plan;
  Timeline timeline;
  TapSet statics;
  Matcher matcher;
  Dataset dataset, upcoming;
  bool has_upcoming;
  bool every_point;
  bool knows_result; // of the report that it resumes from, and so need not make it again
  VEC(Output) outputs;
  bool (*has_caught_up)(void *self, bool must);
  void *self;
  bool reloading; // the next step starts from nothing: the static graphs and the windows' content
  bool has_rows;  // the operators still hold the last step's output
  bool answered;  // the one report of an engine that runs once has been made
};

static bool windows_tumble(const Query *const *queries, size_t count) {
  for (size_t i = 0; i < count; i++) {
    // A pattern that matches windows and static graphs together cannot have one half forgotten.
    if (queries[i]->source.windows || queries[i]->describes || queries[i]->unit) return false;
    VEC_EACH(spec, &queries[i]->windows)
      if (!window_is_timed(spec) || spec->range - spec->offset > spec->step ||
          spec->step != queries[i]->windows.items[0].step)
        return false;
  }
  return true;
}

static bool add_output(Engine *engine, const Query *query, Error *err) {
  Op *root = plan_query(&engine->plan, query, err);
  if (!root) return false;
  Str *names = ARENA_ARRAY(&engine->arena, Str, root->out.width);
  for (size_t i = 0; i < root->out.width; i++)
    names[i] = query->form == FORM_ASK ? STR("boolean")
                                       : query->variables.items[query->root->vars.items[i]];
  Solutions solutions = {&engine->dictionary, names, root->out.width,
                         .is_ask = query->form == FORM_ASK};
  arena_push(&engine->arena, &engine->outputs,
             (Output){query, root, {root->out.width, .meter = &engine->meter}, solutions});
  return true;
}

static void connect_taps(Engine *engine) {
  VEC_EACH(tap, &engine->plan.taps) {
    Source source = (*tap)->spec.source;
    if (source.statics) tap_set_add(&engine->statics, &engine->arena, *tap);
    for (size_t i = 0; i < engine->timeline.windows.len; i++)
      if (source.windows >> i & 1)
        tap_set_add(&engine->timeline.windows.items[i].own_taps, &engine->arena, *tap);
  }
  const Entailments *entailments = engine->outputs.items[0].query->entailments;
  if (entailments) tap_set_entail(&engine->statics, &engine->arena, entailments);
  VEC_EACH(window, &engine->timeline.windows) {
    window->taps = engine->plan.taps.items;
    if (entailments) tap_set_entail(&window->own_taps, &engine->arena, entailments);
  }
}

// Time windows close at every microsecond and so at `now`, and count windows at their newest
// element.
static void aim_at(Engine *engine, Time now) {
  Checkpoint target = checkpoint_starting_at(now + 1);
  target.stamp = now;
  for (size_t i = 0; i < engine->timeline.windows.len; i++) {
    engine->timeline.windows.items[i].spec.step = 1;
    target.turns[i].due = TIME_MAX;
  }
  timeline_resume(&engine->timeline, &target);
}

Engine *engine_new(const Query *const *queries, size_t count, const EngineOptions *options,
                   Error *err) {
  Engine *engine = NEW(Engine);
  dictionary_init(&engine->dictionary);
  engine->meter = (Meter){options->limits, .dictionary = &engine->dictionary};
  engine->ev = (Evaluator){&engine->dictionary, .meter = &engine->meter};
  random_bytes(&engine->ev.random, sizeof engine->ev.random);
  engine->plan = (Plan){{&engine->arena, &engine->meter},
                        &engine->ev,
                        options->service,
                        options->supplier,
                        .runs_once = options->once || !query_is_continuous(queries[0]),
                        .tumbles = windows_tumble(queries, count),
                        .never_runs = options->never_runs};
  engine->matcher.ev = &engine->ev;
  engine->has_caught_up = options->has_caught_up;
  engine->self = options->self;
  engine->reloading = true;
  engine->every_point = options->every_point;
  timeline_init(&engine->timeline, queries[0], options->recorded_inputs, &engine->arena,
                &engine->meter);
  for (size_t i = 0; i < count; i++) {
    if (add_output(engine, queries[i], err)) continue;
    engine_free(engine);
    return NULL;
  }
  plan_finish(&engine->plan);
  connect_taps(engine);
  if (engine->plan.runs_once) aim_at(engine, options->now);
  return engine;
}

void engine_free(Engine *engine) {
  if (!engine) return;
  VEC_EACH(op, &engine->plan.ops) op_release(*op);
  VEC_EACH(window, &engine->timeline.windows) window_free(window);
  VEC_EACH(output, &engine->outputs) rows_free(&output->listed);
  dataset_free(&engine->dataset);
  dataset_free(&engine->upcoming);
  evaluator_free(&engine->ev);
  dictionary_free(&engine->dictionary);
  arena_free(&engine->arena);
  free(engine);
}

static void move_dataset(Dataset *to, Dataset *from) {
  dataset_free(to);
  *to = *from;
  *from = (Dataset){0};
}

void engine_set_dataset(Engine *engine, Dataset *dataset) {
  move_dataset(&engine->upcoming, dataset);
  engine->has_upcoming = true;
}

void engine_resume(Engine *engine, const Checkpoint *checkpoint, Dataset *dataset) {
  move_dataset(&engine->dataset, dataset);
  timeline_resume(&engine->timeline, checkpoint);
}

static void revise_terms(Engine *engine) {
  Dictionary *dictionary = &engine->dictionary;
  dictionary_revise(dictionary, dictionary->revisions.items, dictionary->revisions.len);
  dictionary->revisions.len = 0;
}

static void collect_if_due(Engine *engine) {
  const Dictionary *dictionary = &engine->dictionary;
  // Marking goes through all the state, which may be large though it has few terms.
  size_t due = MAX(dictionary_due(dictionary), engine->meter.bytes / 2);
  if (dictionary->weight <= due ||
      (engine->has_caught_up &&
       !engine->has_caught_up(engine->self, dictionary->weight > due + due / 8)))
    return;
  matcher_settle(&engine->matcher);
  revise_terms(engine);
  VEC_EACH(window, &engine->timeline.windows) window_mark(window, &engine->dictionary);
  VEC_EACH(op, &engine->plan.ops) op_mark(*op, &engine->dictionary);
  evaluator_sweep(&engine->ev);
  meter_allows(&engine->meter, 0);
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
    if (i % 32 == 0) collect_if_due(engine);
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

int64_t engine_invalid_geometries(const Engine *engine) { return engine->ev.invalid_geometries; }

static void load_statics(Engine *engine) {
  Facts facts = {0};
  Dataset all = {0};
  const Dataset *parts[] = {&engine->dataset, &engine->outputs.items[0].query->background};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    VEC_EACH(entry, parts[i]) vec_push(&all, *entry);
  matcher_add_dataset(&engine->matcher, &engine->statics, &all, &facts);
  vec_free(&all);
  facts_emit(&facts, engine->plan.taps.items, 1);
  facts_free(&facts, &engine->meter);
}

static void evaluate(Engine *engine) {
  engine->ev.now = engine->timeline.done.stamp;
  engine->ev.solution = random_next(&engine->ev.random);
  if (engine->reloading) load_statics(engine);
  VEC_EACH(window, &engine->timeline.windows)
    if (window->muted) window_replay(window);
  for (size_t i = 0; i < engine->plan.ops.len && !engine->meter.stopped; i++)
    op_run(engine->plan.ops.items[i], &engine->ev, engine->reloading);
  engine->reloading = false;
}

// Lists the rows that the report emits, and says whether the result behind it has any.
static bool list_solutions(Engine *engine, Output *output) {
  const Rows *rows = &output->root->out;
  bool differs = output->query->emit != EMIT_RSTREAM && !engine->plan.runs_once;
  Weight sign = differs && output->query->emit == EMIT_DSTREAM ? -1 : 1;
  size_t plain = 0;
  while (plain < rows->count && rows->weights[plain] == sign) plain++;
  if (plain < rows->count) {
    output->listed.count = 0;
    for (size_t i = 0; i < rows->count; i++)
      for (Weight copies = sign * rows->weights[i]; copies > 0 && meter_tick(&engine->meter);
           copies--)
        rows_put(&output->listed, rows_at(rows, i), 1);
    rows = &output->listed;
  }
  output->solutions.cells = rows->cells;
  output->solutions.count = rows->count;
  output->solutions.time = engine->plan.runs_once ? NO_TIME : engine->timeline.done.stamp;
  return differs ? !op_difference_is_empty(output->root) : rows->count > 0;
}

static void clear_rows(Engine *engine) {
  VEC_EACH(op, &engine->plan.ops) {
    if ((*op)->flow == FLOW_CONSTANT) rows_free(&(*op)->out);
    (*op)->out.count = 0;
  }
}

// Whether a rule program's next time point would repeat this one, unless input comes.
static bool program_is_idle(const Engine *engine) {
  VEC_EACH(output, &engine->outputs)
    if (output->query->uses_service) return false;
  VEC_EACH(op, &engine->plan.ops)
    if (op_is_history(*op) && !op_history_is_idle(*op, engine->ev.now)) return false;
  return !engine->plan.is_volatile;
}

StepResult engine_step(Engine *engine, Error *err) {
  Timeline *timeline = &engine->timeline;
  for (bool reported = false; !engine->meter.stopped;) {
    if (reported) return STEP_REPORTED;
    if (engine->answered) return STEP_WAITING;
    if (engine->has_rows) clear_rows(engine);
    engine->has_rows = false;
    collect_if_due(engine);
    VEC_EACH(window, &timeline->windows)
      window->muted = engine->reloading || engine->has_upcoming || engine->plan.tumbles;
    Tick tick = timeline_tick(timeline);
    if (tick == TICK_NONE) return STEP_WAITING;
    if (tick == TICK_RESTORED && engine->knows_result) continue;
    engine->answered = engine->plan.runs_once;
    reported = tick == TICK_REPORT || engine->answered;
    if (reported && engine->has_upcoming) {
      move_dataset(&engine->dataset, &engine->upcoming);
      engine->has_upcoming = false;
      engine->reloading = true;
    }
    evaluate(engine);
    if (!engine->has_caught_up) revise_terms(engine);
    engine->has_rows = true;
    timeline->answering = false;
    VEC_EACH(output, &engine->outputs) timeline->answering |= list_solutions(engine, output);
    if (timeline->restless && !timeline->answering && !engine->every_point &&
        program_is_idle(engine))
      timeline_pass_gap(timeline);
  }
  *err = engine->meter.reason;
  return STEP_FAILED;
}

const Solutions *engine_solutions(const Engine *engine, size_t query) {
  return &engine->outputs.items[query].solutions;
}
bool engine_is_holding(const Engine *engine) { return engine->timeline.holding; }
void engine_delay(Engine *engine, Backlog *backlog) {
  backlog_add(backlog, engine_solutions(engine, 0), &engine->dictionary);
}
Watermark engine_watermark(const Engine *engine) { return timeline_watermark(&engine->timeline); }
const Checkpoint *engine_checkpoint(Engine *engine) {
  return timeline_checkpoint(&engine->timeline);
}
char *engine_save_memories(const Engine *engine) {
  return memories_save(&engine->plan, engine->timeline.done.stamp);
}

bool engine_restore_memories(Engine *engine, const char *text, Error *err) {
  engine->knows_result = op_difference_rows(engine->plan.root);
  return memories_restore(&engine->plan, text, err);
}

size_t engine_memory(const Engine *engine) {
  return meter_used(&engine->meter) + engine->arena.size;
}
const Plan *engine_plan(const Engine *engine) { return &engine->plan; }
