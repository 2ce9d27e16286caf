#pragma once
// The aggregates that make a geometry of positions in time order.

#include "engine/ops/ops.h"

typedef struct {
  TermId position, time; // a dateTime, or an element's place in time as taps give it
} Sighting;

// An error if there is none, or a position is not a point.
Value track_result(Evaluator *ev, const AggregateSpec *spec, const Sighting *sightings,
                   size_t count);
