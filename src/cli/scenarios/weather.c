// Weather stations that speak EnviroStream's JSON. Each goes through a spell of smog, a festival, a
// heat wave, a downpour and a gale, at its own times, so that every query has something to find.

#include <math.h>

#include "base/random.h"
#include "cli/scenarios/scenario.h"

enum { SMOG, FESTIVAL, HEAT, DOWNPOUR, GALE, SPELLS };

#define SPELL_LENGTH (100 * MINUTE)

static const struct {
  const char *name, *unit;
  double usual, sway, jitter;
  int spell;
  double surge; // what its spell adds
} measures[] = {
    {"Wind speed", "m/s", 4, 2.5, 1, GALE, 16},
    {"Humidity", "%", 60, 8, 2, HEAT, 8},
    {"Temperature", "°C", 20, 3, 0.4, HEAT, 14},
    {"Noise", "db", 56, 7, 4, FESTIVAL, 40},
    {"PM2.5", "μg/m^3", 11, 5, 2, SMOG, 24},
    {"PM10", "μg/m^3", 22, 9, 4, SMOG, 45},
    {"Optical rainfall", "mm", -4, 6, 2, DOWNPOUR, 125}, // in an hour
};

static void write_record(Sample *sample, Buf *out) {
  Time own = sample->time + (Time)sample->source * 137 * MINUTE;
  int64_t spells = floor_divide(own, SPELL_LENGTH);
  double through = (double)(own - spells * SPELL_LENGTH) / SPELL_LENGTH;
  double strength = MIN(1, 8 * MIN(through, 1 - through));
  buf_printf(out, "{\"name\":\"WS%02zu\",\"timestamp\":\"%s\",\"data\":[", sample->source + 1,
             timestamp_text(sample->time).text);
  for (size_t i = 0; i < COUNT_OF(measures); i++) {
    double value = measures[i].usual +
                   measures[i].sway * sin((double)own / (double)((7 + i) * MINUTE)) +
                   measures[i].jitter * random_fraction(&sample->random) +
                   (spells % SPELLS == measures[i].spell) * strength * measures[i].surge;
    bool is_amount = measures[i].spell == DOWNPOUR;
    if (is_amount) value = MAX(value, 0) * (double)sample->every / HOUR;
    buf_printf(out, "%s{\"description\":\"%s\",\"value\":\"%.*f\",\"uom\":\"%s\"}", i ? "," : "",
               measures[i].name, is_amount ? 3 : 1, value, measures[i].unit);
  }
  buf_add_text(out, "]}\n");
}

const Scenario weather_scenario = {"enviro", "weather", 4, 5 * SECOND, 90 * MINUTE, write_record};
