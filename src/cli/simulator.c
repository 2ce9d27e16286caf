#include "cli/simulator.h"

#include "base/log.h"
#include "cli/scenarios/scenario.h"

#define TICK_MS 100

struct Simulator {
  uv_timer_t timer;
  Node *node;
  VEC(Simulation) simulations;
};

static void catch_up(Node *node, Simulation *simulation) {
  Buf text = {0};
  Buf receipt = {0};
  Time now = clock_wall();
  if (simulation_next_time(simulation) < now - 2 * simulation->scenario.history) // after a suspend
    *simulation = simulation_from(simulation->scenario, 0, now - simulation->scenario.history);
  while (simulation_next_time(simulation) <= now) simulation_step(simulation, &text);
  if (!text.len) return;
  Error err;
  Stream *stream = node_find_stream(node, str_of(simulation->scenario.stream));
  Parsed *parsed = stream_parse(stream, FORMAT_UNKNOWN, &text, &err);
  if (!parsed || !stream_take(stream, &(Intake){parsed, TIME_MIN}, &receipt, &err))
    log_line("the simulator failed: %s", error_text(&err).text);
  buf_free(&text);
  buf_free(&receipt);
}

static void on_tick(uv_timer_t *timer) {
  Simulator *simulator = timer->data;
  VEC_EACH(simulation, &simulator->simulations) catch_up(simulator->node, simulation);
}

Simulator *simulator_start(Node *node, Str example) {
  Simulator *simulator = NEW(Simulator);
  simulator->node = node;
  for (const Scenario *const *scenario = scenarios; *scenario; scenario++)
    if (str_is(example, (*scenario)->example))
      vec_push(&simulator->simulations,
               simulation_from(**scenario, 0, clock_wall() - (*scenario)->history));
  uv_timer_init(node->loop, &simulator->timer);
  simulator->timer.data = simulator;
  uv_timer_start(&simulator->timer, on_tick, 0, TICK_MS);
  return simulator;
}

static void on_closed(uv_handle_t *handle) {
  Simulator *simulator = handle->data;
  vec_free(&simulator->simulations);
  free(simulator);
}

void simulator_stop(Simulator *simulator) { uv_close((uv_handle_t *)&simulator->timer, on_closed); }
