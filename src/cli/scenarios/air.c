// Air-quality sensors that speak JSON-LD: a slow swell that differs from one to the next.

#include <inttypes.h>
#include <math.h>

#include "base/random.h"
#include "cli/scenarios/scenario.h"
#include "rdf/vocab.h"

#define AIR "http://example.org/air/"

static void write_reading(Sample *sample, Buf *out) {
  size_t sensor = sample->source + 1;
  double swell = sin((double)sample->time / (15 * SECOND) + (double)sensor / 3);
  buf_printf(out,
             "{\"@context\":{\"prov\":\"" PROV "\",\"sosa\":\"http://www.w3.org/ns/sosa/\"},"
             "\"prov:generatedAtTime\":\"%s\",\"@graph\":{\"@id\":\"" AIR "reading/%zu/%" PRId64
             "\","
             "\"@type\":\"sosa:Observation\",\"sosa:madeBySensor\":{\"@id\":\"" AIR "sensor%zu\"},"
             "\"sosa:observedProperty\":{\"@id\":\"" AIR "PM10\"},"
             "\"sosa:hasSimpleResult\":{\"@value\":\"%.1f\",\"@type\":\"" XSD "decimal\"}}}\n",
             timestamp_text(sample->time).text, sensor, sample->time / MILLISECOND, sensor,
             26 + 16 * swell + 6 * random_fraction(&sample->random));
}

const Scenario air_scenario = {"air", "readings", 12, SECOND, 5 * MINUTE, write_reading};
