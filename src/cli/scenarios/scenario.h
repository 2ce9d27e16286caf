#pragma once
// Simulated sources. What one says depends only on who it is and when, so a run can be repeated.

#include "base/buf.h"
#include "base/error.h"
#include "rdf/time.h"

typedef struct {
  size_t source, sources; // counted from 0
  Time time, every;
  uint64_t random; // for random_next
} Sample;

typedef struct {
  const char *example, *stream; // that it feeds in a demo
  size_t sources;
  Time every, history; // between a source's messages; and how far back a demo begins
  // Appends the lines that a source sends, if any.
  void (*write)(Sample *sample, Buf *out);
} Scenario;

extern const Scenario air_scenario, weather_scenario, junction_scenarios[5], fleet_scenarios[3];
extern const Scenario *const scenarios[]; // ends with NULL

// Sources take turns, evenly spread. This appends the next turn's lines, and moves on to the next.
typedef struct {
  Scenario scenario;
  uint64_t seed;
  int64_t round;
  size_t source;
} Simulation;

Simulation simulation_from(Scenario scenario, uint64_t seed, Time start);
Time simulation_next_time(const Simulation *simulation);
void simulation_step(Simulation *simulation, Buf *out);
