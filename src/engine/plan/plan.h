// Algebra to operators.
#pragma once

#include "engine/ops/ops.h"
#include "engine/tap.h"

// The operators of some queries that have the same windows. Start from {.shop = S, .ev = E}.
typedef struct {
  Workshop shop;
  Evaluator *ev;
  Service service;
  Supplier supplier;
  bool runs_once; // there will be one step, so nothing needs keeping for the next
  bool tumbles;   // no two reports share an element, so windows flow whole

  bool never_runs; // it is only to be shown, so extension functions need not exist
  VEC(Str) unknown_functions;
  bool is_volatile; // some expression reads the clock or draws lots

  Map shared;      // every operator, by signature
  VEC(Op *) ops;   // those that a query needs, each after its inputs
  Op *root;        // of the last query
  VEC(Tap *) taps; // among them
} Plan;

// Adds a query's operators, and returns the one whose rows are its report: all its solutions for
// RSTREAM, and otherwise their changes. Its columns are the projected variables, or for ASK a
// truth.
MUST_USE Op *plan_query(Plan *plan, const Query *query, Error *err);
// To be called after the last query has been added.
void plan_finish(Plan *plan);
