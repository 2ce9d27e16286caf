// A T-junction with 13 lanes and 3 signal groups, in the JSON of the Vanetza-NAP stack.
//
// Each arm has green for a third of the cycle. A source makes one trip a cycle, under a new station
// id whose last digit is its own, and that digit says how it drives.

#include <inttypes.h>
#include <math.h>

#include "cli/scenarios/scenario.h"

#define CYCLE (30 * SECOND)
#define GREEN (10 * SECOND)
#define STOP_LINE 12.0 // metres from the centre, as is the next
#define LANE_END 112.0
#define ITS_EPOCH 1072915195000 // 2004 in Unix milliseconds, less the leap seconds since

typedef struct {
  double east, north;
} Spot;

static const Spot arms[] = {{-1, 0}, {1, 0}, {0, -1}};

// `place` counts from the middle of the road. Lanes are numbered from 1.
static const struct {
  int arm, place, exit; // the exit is 0 for an outgoing lane
  const char *turn;
} lanes[] = {
    {0, 0, 8, "Straight"},
    {0, 1, 9, "Straight"},
    {0, 2, 13, "Right"},
    {0, 0},
    {0, 1},
    {1, 0, 12, "Left"},
    {1, 1, 5, "Straight"},
    {1, 0},
    {1, 1},
    {2, 0, 4, "Left"},
    {2, 1, 9, "Right"},
    {2, 0},
    {2, 1},
};

static const int incoming[] = {1, 2, 3, 6, 7, 10, 11};

typedef struct {
  double speed;    // in metres a second
  double crossing; // of the stop line, in seconds after the signal turns red
  int type, role;
  bool wrong_way;
} Manner;

static const Manner manners[10] = {
    {7, -8, 5},  {11, -9, 5}, {7, -6, 6}, {7, -5, 5},      {7, -4, 8},
    {11, -9, 5}, {7, -2, 5},  {14, 1, 5}, {11, -9, 10, 6}, {7, 5, 5, 0, true},
};

static Spot spot_on(int lane, double along) {
  Spot out = arms[lanes[lane - 1].arm];
  double aside = (1.75 + 3.5 * lanes[lane - 1].place) * (lanes[lane - 1].exit ? 1 : -1);
  return (Spot){out.east * along - out.north * aside, out.north * along + out.east * aside};
}

static double longitude(Spot spot) { return 16.35 + spot.east / 74336; }
static double latitude(Spot spot) { return 48.2 + spot.north / 111194; }

// `past` is how many metres it has gone beyond the stop line.
static Spot spot_of(int lane, const Manner *manner, double past) {
  int exit = lanes[lane - 1].exit;
  if (manner->wrong_way) return spot_on(exit, 2 * STOP_LINE - MIN(past, 0));
  if (past < 0) return spot_on(lane, STOP_LINE - past);
  Spot from = spot_on(lane, STOP_LINE);
  Spot to = spot_on(exit, STOP_LINE);
  double across = hypot(to.east - from.east, to.north - from.north);
  if (past > across) return spot_on(exit, STOP_LINE + past - across);
  return (Spot){from.east + (to.east - from.east) * past / across,
                from.north + (to.north - from.north) * past / across};
}

typedef struct {
  int64_t id;
  const Manner *manner;
  Spot spot, ahead;
  double seconds; // since it crossed the stop line
} Trip;

static Trip trip_of(const Sample *sample) {
  int lane = incoming[(sample->source + sample->source / 10) % COUNT_OF(incoming)];
  const Manner *manner = &manners[sample->source % 10];
  Time crossing = (lanes[lane - 1].arm + 1) * GREEN + (Time)(manner->crossing * SECOND);
  Time since = sample->time - crossing + 2 * GREEN;
  int64_t cycle = floor_divide(since, CYCLE);
  double seconds = (double)(since - cycle * CYCLE - 2 * GREEN) / SECOND;
  return (Trip){cycle % 10000 * 100000 + (int64_t)sample->source, manner,
                spot_of(lane, manner, seconds * manner->speed),
                spot_of(lane, manner, seconds * manner->speed + 0.1), seconds};
}

static void write_header(Buf *out, Time time, int64_t station) {
  buf_printf(
      out,
      "{\"timestamp\":%.3f,\"fields\":{\"header\":{\"protocolVersion\":2,\"stationId\":%" PRId64
      "},",
      (double)time / SECOND, station);
}

static void write_cam(Sample *sample, Buf *out) {
  Trip trip = trip_of(sample);
  if (trip.manner->wrong_way && trip.seconds >= 0) return;
  double heading = atan2(trip.ahead.east - trip.spot.east, trip.ahead.north - trip.spot.north);
  write_header(out, sample->time, trip.id);
  buf_printf(out,
             "\"cam\":{\"generationDeltaTime\":%" PRId64 ",\"camParameters\":{\"basicContainer\":{"
             "\"stationType\":%d,\"referencePosition\":{\"latitude\":%.7f,\"longitude\":%.7f}},"
             "\"highFrequencyContainer\":{\"basicVehicleContainerHighFrequency\":{\"heading\":{"
             "\"headingValue\":%.1f},\"speed\":{\"speedValue\":%.2f}}},\"lowFrequencyContainer\":{"
             "\"basicVehicleContainerLowFrequency\":{\"vehicleRole\":%d}}}}}}\n",
             (sample->time / MILLISECOND - ITS_EPOCH) & 0xFFFF, trip.manner->type,
             latitude(trip.spot), longitude(trip.spot), fmod(heading * 180 / M_PI + 360, 360),
             trip.manner->speed, trip.manner->role);
}

static void write_denm(Sample *sample, Buf *out) {
  Trip trip = trip_of(sample);
  if (!trip.manner->wrong_way || trip.seconds < -5 || trip.seconds >= 0) return;
  write_header(out, sample->time, 1);
  buf_printf(out,
             "\"denm\":{\"management\":{\"actionId\":{\"originatingStationId\":1,"
             "\"sequenceNumber\":%" PRId64
             "},\"referenceTime\":%.3f,\"eventPosition\":{\"latitude\":%.7f,\"longitude\":%.7f},"
             "\"validityDuration\":5},\"situation\":{\"eventType\":{\"ccAndScc\":{"
             "\"wrongWayDriving14\":0}}}}}}\n",
             trip.id % 65536, (double)sample->time / SECOND, latitude(trip.spot),
             longitude(trip.spot));
}

static void write_spat(Sample *sample, Buf *out) {
  write_header(out, sample->time, 1);
  buf_add_text(out, "\"spat\":{\"intersections\":[{\"id\":{\"id\":1},\"states\":[");
  for (int arm = 0; arm < (int)COUNT_OF(arms); arm++) {
    Time start = floor_divide(sample->time - arm * GREEN, CYCLE) * CYCLE + arm * GREEN;
    bool is_green = sample->time < start + GREEN;
    buf_printf(out,
               "%s{\"signalGroup\":%d,\"state-time-speed\":[{\"eventState\":%d,\"timing\":{"
               "\"minEndTime\":%" PRId64 "}}]}",
               arm ? "," : "", arm + 1, is_green ? 6 : 3,
               (start + (is_green ? GREEN : CYCLE)) % HOUR / (SECOND / 10));
  }
  buf_add_text(out, "]}]}}}\n");
}

static void write_lane(int lane, Buf *out) {
  int exit = lanes[lane - 1].exit;
  buf_printf(out,
             "{\"laneID\":%d,\"laneAttributes\":{\"directionalUse\":{\"ingressPath\":%s,"
             "\"egressPath\":%s}},\"nodeList\":{\"nodes\":[",
             lane, exit ? "true" : "false", exit ? "false" : "true");
  for (int end = 0; end < 2; end++) {
    Spot spot = spot_on(lane, end ? LANE_END : STOP_LINE);
    buf_printf(out, "{\"delta\":{\"node-LatLon\":{\"lon\":%.7f,\"lat\":%.7f}}}%s", longitude(spot),
               latitude(spot), end ? "]}" : ",");
  }
  if (exit)
    buf_printf(out,
               ",\"connectsTo\":[{\"connectingLane\":{\"lane\":%d,\"maneuver\":{\"maneuver%"
               "sAllowed\":true}},\"signalGroup\":%d}]",
               exit, lanes[lane - 1].turn, lanes[lane - 1].arm + 1);
  buf_add_char(out, '}');
}

static void write_map(Sample *sample, Buf *out) {
  write_header(out, sample->time, 1);
  buf_printf(out,
             "\"map\":{\"intersections\":[{\"id\":{\"id\":1},\"refPoint\":{\"lat\":%g,\"long\":%g},"
             "\"laneSet\":[",
             latitude((Spot){0}), longitude((Spot){0}));
  for (int lane = 1; lane <= (int)COUNT_OF(lanes); lane++) {
    if (lane > 1) buf_add_char(out, ',');
    write_lane(lane, out);
  }
  buf_add_text(out, "]}]}}}\n");
}

const Scenario junction_scenarios[] = {
    {"ldm", "maps", 1, 10 * SECOND, MINUTE, write_map},
    {"ldm", "forecasts", 1, SECOND, MINUTE, write_spat},
    {"ldm", "phases", 1, SECOND, MINUTE, write_spat},
    {"ldm", "cam", 20, 200 * MILLISECOND, MINUTE, write_cam},
    {"ldm", "hazards", 20, SECOND, MINUTE, write_denm},
};
