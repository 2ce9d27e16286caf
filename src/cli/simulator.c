#include "cli/simulator.h"

#include "base/log.h"
#include "base/random.h"
#include "rdf/time.h"

#include <math.h>

#define SENSORS 12
#define HISTORY (5 * MINUTE)

struct Simulator {
  uv_timer_t timer;
  Stream *stream;
  Str template;
  Time next;
  uint64_t count, random;
};

// A slow swell that differs from sensor to sensor, with noise on it.
static double value_at(Simulator *simulator, int sensor, Time time) {
  double swell = sin((double)time / (15 * SECOND) + sensor / 3.0);
  return 26 + 16 * swell + 6 * random_fraction(&simulator->random);
}

static void write_message(Simulator *simulator, int sensor, Time time, Buf *out) {
  Str rest = simulator->template;
  simulator->count++;
  for (const char *open; (open = str_find(rest, STR("{{")));) {
    buf_add(out, str_between(rest.ptr, open));
    rest = str_between(open + 2, str_end(rest));
    Str name = str_cut(&rest, '}');
    rest = str_from(rest, 1);
    if (str_is(name, "sensor"))
      buf_add_uint(out, (uint64_t)sensor);
    else if (str_is(name, "id"))
      buf_add_uint(out, simulator->count);
    else if (str_is(name, "time"))
      timestamp_write(out, time);
    else
      buf_printf(out, "%.1f", value_at(simulator, sensor, time));
  }
  buf_add(out, rest);
}

static void on_tick(uv_timer_t *timer) {
  Simulator *simulator = timer->data;
  Time now = clock_wall();
  Buf text = {0};
  Buf receipt = {0};
  for (simulator->next = MAX(simulator->next, now - HISTORY); simulator->next <= now;
       simulator->next += SECOND / SENSORS)
    write_message(simulator, (int)(simulator->count % SENSORS) + 1,
                  simulator->next / MILLISECOND * MILLISECOND, &text);
  Error err;
  Parsed *parsed = stream_parse(simulator->stream, FORMAT_JSONLD, &text, &err);
  if (!parsed || !stream_take(simulator->stream, &(Intake){parsed, TIME_MIN}, &receipt, &err))
    log_line("the simulator failed: %s", error_text(&err).text);
  buf_free(&text);
  buf_free(&receipt);
}

Simulator *simulator_start(Stream *stream, Str template) {
  Simulator *simulator = NEW(Simulator);
  *simulator = (Simulator){.stream = stream, .template = template};
  uv_timer_init(stream->node->loop, &simulator->timer);
  simulator->timer.data = simulator;
  uv_timer_start(&simulator->timer, on_tick, 0, 250);
  return simulator;
}

static void on_closed(uv_handle_t *handle) { free(handle->data); }

void simulator_stop(Simulator *simulator) { uv_close((uv_handle_t *)&simulator->timer, on_closed); }
