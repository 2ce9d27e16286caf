// Runs queries: elements and watermarks in, reports out. It has no sockets, files or clock, so the
// same input always gives the same reports. One thread at a time may use an engine.
//
//   engine_advance(...); engine_push(...); ...
//   while (engine_step(engine, &err) == STEP_REPORTED) use(engine_solutions(engine, 0));
#pragma once

#include "engine/backlog.h"
#include "engine/plan/plan.h"
#include "engine/timeline.h"
#include "syntax/results.h"

typedef struct Engine Engine;

typedef struct {
  Limits limits;
  Service service;
  // Makes one report, of the windows as they stand at `now`, once engine_finish has been called.
  // A query without windows always does.
  bool once;
  Time now;
  uint32_t recorded_inputs; // a bit for each whose forecasts can be waited for, as a file's can
  bool never_runs;          // see Plan
  Supplier supplier;        // for a query that merges partitions
  bool every_point; // a rule program reports even where a gap in its input leaves it nothing to say
  // If there is one, reports are taken with engine_delay only, and it is asked before terms are
  // freed: true says that all of them have been used. It may give false unless it `must` not.
  bool (*has_caught_up)(void *self, bool must);
  void *self;
} EngineOptions;

// The queries have the same windows and ontology, and share whatever else they have in common. They
// are borrowed. NULL if one cannot be planned.
MUST_USE Engine *engine_new(const Query *const *queries, size_t count, const EngineOptions *options,
                            Error *err);
void engine_free(Engine *engine);

// Takes the static graphs for the next report and later ones, leaving `dataset` empty.
void engine_set_dataset(Engine *engine, Dataset *dataset);
// Before any input: goes on from a checkpoint, to be given each input from its `replay_from`. Takes
// the static graphs as they were for the checkpoint's report.
void engine_resume(Engine *engine, const Checkpoint *checkpoint, Dataset *dataset);

// What it can tell of an input's elements. False if that is more than an Interest can say.
MUST_USE bool engine_interest(const Engine *engine, size_t input, Interest *interest);

// Inputs are numbered as the query's streams. An element arrives behind the input's last watermark.
void engine_advance(Engine *engine, size_t input, Watermark mark);
void engine_push(Engine *engine, size_t input, const Element *element, int64_t position);
// The same for consecutive elements, and faster.
void engine_push_all(Engine *engine, size_t input, const Element *elements, size_t count,
                     int64_t position);
// And for elements with gaps between their positions.
void engine_push_at(Engine *engine, size_t input, const Element *elements, size_t count,
                    const int64_t *positions);
// Says that nothing before this position is still to come.
void engine_pass(Engine *engine, size_t input, int64_t position);
// Says that every input has ended.
void engine_finish(Engine *engine);
// The input that holds back the next report. Feeding only that one keeps the others out of memory.
size_t engine_wanted_input(const Engine *engine);
// False for forecasts, which are never wanted: they are to be given as soon as they come.
bool engine_awaits(const Engine *engine, size_t input);

typedef enum { STEP_FAILED, STEP_WAITING, STEP_REPORTED } StepResult;

// Makes the next report, if the watermarks allow. After a failure the engine can only be freed.
MUST_USE StepResult engine_step(Engine *engine, Error *err);
// One query's part of the last report, valid until the engine is next given anything or stepped.
const Solutions *engine_solutions(const Engine *engine, size_t query);
// Puts the last report of an engine with one query by. The backlog must not outlive the engine.
void engine_delay(Engine *engine, Backlog *backlog);

// Whether a window held an element at the last report.
bool engine_is_holding(const Engine *engine);
// No report stamped before it remains to be made.
Watermark engine_watermark(const Engine *engine);
const Checkpoint *engine_checkpoint(Engine *engine);
// With query_has_memories, a checkpoint also needs these. They are restored before any input.
MUST_USE char *engine_save_memories(const Engine *engine);
MUST_USE bool engine_restore_memories(Engine *engine, const char *text, Error *err);
int64_t engine_invalid_geometries(const Engine *engine);
size_t engine_memory(const Engine *engine);
const Plan *engine_plan(const Engine *engine);
