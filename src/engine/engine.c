#include "engine/engine.h"

#include "base/random.h"
#include "engine/memories.h"
#include "engine/state.h"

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
    engine_collect_if_due(engine);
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
    if (!engine->has_caught_up) engine_revise_terms(engine);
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
