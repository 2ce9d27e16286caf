#include "cli/scenarios/scenario.h"

#include "base/hash.h"

const Scenario *const scenarios[] = {&air_scenario,
                                     &weather_scenario,
                                     &junction_scenarios[0],
                                     &junction_scenarios[1],
                                     &junction_scenarios[2],
                                     &junction_scenarios[3],
                                     &junction_scenarios[4],
                                     &fleet_scenarios[0],
                                     &fleet_scenarios[1],
                                     &fleet_scenarios[2],
                                     NULL};

Simulation simulation_from(Scenario scenario, uint64_t seed, Time start) {
  return (Simulation){scenario, seed, -floor_divide(-start, scenario.every), 0};
}

Time simulation_next_time(const Simulation *simulation) {
  const Scenario *scenario = &simulation->scenario;
  Time within = (Time)((Int128)scenario->every * simulation->source / scenario->sources);
  return simulation->round * scenario->every + within / MILLISECOND * MILLISECOND;
}

void simulation_step(Simulation *simulation, Buf *out) {
  const Scenario *scenario = &simulation->scenario;
  Time time = simulation_next_time(simulation);
  uint64_t random = hash_mix(hash_mix(simulation->seed, simulation->source), (uint64_t)time);
  scenario->write(&(Sample){simulation->source, scenario->sources, time, scenario->every, random},
                  out);
  simulation->source = (simulation->source + 1) % scenario->sources;
  simulation->round += !simulation->source;
}
