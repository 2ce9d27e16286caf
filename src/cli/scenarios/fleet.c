// Buses that go round six stops, one each ten seconds, and meet a zebra crossing each twenty.

#include <inttypes.h>

#include "base/hash.h"
#include "base/random.h"
#include "cli/scenarios/scenario.h"

#define SEATS 5 // the most passengers who get on at a stop
#define LONGEST_RIDE 4
#define FEATURES 16

static const char *const stops[] = {"Harbour", "Market", "Museum", "Park", "Station", "University"};

typedef void PassengerWriter(Sample *sample, uint64_t passenger, int64_t ride, Buf *out);

static void write_start(const Sample *sample, Buf *out) {
  buf_printf(out, "{\"time\":\"%s\",\"bus\":%zu", timestamp_text(sample->time).text,
             sample->source + 1);
}

static void write_passengers(Sample *sample, PassengerWriter *write, Buf *out) {
  int64_t visit = floor_divide(sample->time, sample->every);
  for (int64_t ago = 0; ago <= LONGEST_RIDE; ago++) {
    for (uint64_t seat = 0; seat < SEATS; seat++) {
      uint64_t passenger =
          hash_mix(hash_mix(sample->source + 1, (uint64_t)(visit - ago)), seat + 1);
      int64_t ride = 1 + (int64_t)MIN(passenger >> 8 & 7, passenger >> 16 & 3);
      if ((ago && ago != ride) || (seat && passenger >> 24 & 1)) continue;
      write_start(sample, out);
      buf_printf(out, ",\"stop\":\"%s\",\"way\":\"%s\",",
                 stops[((uint64_t)visit + sample->source) % COUNT_OF(stops)], ago ? "off" : "on");
      write(sample, passenger, ride, out);
      buf_add_text(out, "}\n");
    }
  }
}

// A card's last digit is the number of stops that it rides.
static void write_card(UNUSED Sample *sample, uint64_t passenger, int64_t ride, Buf *out) {
  buf_printf(out, "\"card\":\"%09" PRIu64 "%" PRId64 "\"", passenger % 1000000000, ride);
}

// A camera sees one person a little differently each time.
static void write_features(Sample *sample, uint64_t passenger, UNUSED int64_t ride, Buf *out) {
  for (size_t i = 0; i < FEATURES; i++)
    buf_printf(out, "%s%.3f", i ? "," : "\"features\":[",
               random_fraction(&passenger) - 0.5 + 0.06 * (random_fraction(&sample->random) - 0.5));
  buf_add_char(out, ']');
}

static void write_taps(Sample *sample, Buf *out) { write_passengers(sample, write_card, out); }
static void write_doors(Sample *sample, Buf *out) { write_passengers(sample, write_features, out); }

// Each bus takes these in turn, from one crossing to the next.
enum { CAREFUL, GIVES_WAY, DRIVES_ON, SPEEDS, MANNERS };

static void write_driving(Sample *sample, Buf *out) {
  int64_t second = floor_divide(sample->time, SECOND);
  int manner = (int)(((uint64_t)second / 20 + sample->source) % MANNERS);
  int64_t into = second % 20;
  bool waits = manner == GIVES_WAY && into >= 11 && into < 15;
  write_start(sample, out);
  buf_printf(out, ",\"kmh\":%d", waits ? 0 : manner == SPEEDS && into < 13 ? 32 : 15);
  if (into < 15)
    buf_printf(out, ",\"crossing\":%" PRId64 ",\"pedestrians\":%d",
               MAX(45 - 4 * into, manner == GIVES_WAY ? 3 : 0),
               manner == GIVES_WAY || manner == DRIVES_ON);
  buf_add_text(out, "}\n");
}

const Scenario fleet_scenarios[] = {
    {"transit", "taps", 6, 10 * SECOND, 6 * MINUTE, write_taps},
    {"transit", "doors", 6, 10 * SECOND, 6 * MINUTE, write_doors},
    {"transit", "driving", 6, SECOND, 2 * MINUTE, write_driving},
};
