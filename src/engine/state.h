// What an engine holds, for the files that make it up.
#pragma once

#include "engine/engine.h"
#include "engine/matcher.h"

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

// Gives private terms their latest values.
void engine_revise_terms(Engine *engine);
// Frees the terms that nothing holds, once there may be enough of them.
void engine_collect_if_due(Engine *engine);
