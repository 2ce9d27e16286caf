// From degrees to metres.

#include <math.h>

#include "engine/geometry/geometry.h"

#define EQUATOR_RADIUS 6378137.0
#define FLATTENING (1 / 298.257223563)
#define RADIANS (M_PI / 180)

Chart chart_around(Box box) {
  Point origin = {(box.low.x + box.high.x) / 2, (box.low.y + box.high.y) / 2};
  double squared_eccentricity = FLATTENING * (2 - FLATTENING);
  double bulge = 1 - squared_eccentricity * pow(sin(origin.y * RADIANS), 2);
  double across = EQUATOR_RADIUS / sqrt(bulge) * RADIANS;
  return (Chart){origin,
                 {across * cos(origin.y * RADIANS), across * (1 - squared_eccentricity) / bulge}};
}

Point chart_place(const Chart *chart, Point point) {
  return (Point){(point.x - chart->origin.x) * chart->metres.x,
                 (point.y - chart->origin.y) * chart->metres.y};
}

static Point chart_leave(const Chart *chart, Point point) {
  return (Point){point.x / chart->metres.x + chart->origin.x,
                 point.y / chart->metres.y + chart->origin.y};
}

typedef struct {
  Chart chart;
  bool back;
} Transform;

static int transform(double *x, double *y, void *self) {
  const Transform *t = self;
  Point moved = (t->back ? chart_leave : chart_place)(&t->chart, (Point){*x, *y});
  *x = moved.x;
  *y = moved.y;
  return 1;
}

GEOSGeometry *chart_transform(Evaluator *ev, Chart chart, const GEOSGeometry *geos, bool back) {
  return geos ? GEOSGeom_transformXY_r(geometry_context(ev), geos, transform,
                                       &(Transform){chart, back})
              : NULL;
}

// Lambert's formula: the distance on a sphere, corrected for the flattening.
static double metres_between(Point a, Point b) {
  if (fabs(a.y) > 90 || fabs(b.y) > 90) return NAN;
  double p = atan((1 - FLATTENING) * tan(a.y * RADIANS));
  double q = atan((1 - FLATTENING) * tan(b.y * RADIANS));
  double haversine =
      pow(sin((q - p) / 2), 2) + cos(p) * cos(q) * pow(sin((b.x - a.x) * RADIANS / 2), 2);
  double angle = 2 * asin(sqrt(MIN(haversine, 1)));
  if (haversine <= 0 || haversine >= 1) return angle * EQUATOR_RADIUS * (1 - FLATTENING / 2);
  double x = (angle - sin(angle)) * pow(sin((p + q) / 2) * cos((q - p) / 2), 2) / (1 - haversine);
  double y = (angle + sin(angle)) * pow(cos((p + q) / 2) * sin((q - p) / 2), 2) / haversine;
  return EQUATOR_RADIUS * (angle - FLATTENING / 2 * (x + y));
}

// The nearest points are found on a chart around the smaller of the two.
double geometry_distance(Evaluator *ev, Geometry *a, Geometry *b) {
  if (a->is_empty || b->is_empty) return NAN;
  if (a->is_point && b->is_point) return metres_between(a->box.low, b->box.low);
  GEOSContextHandle_t context = geometry_context(ev);
  Chart chart =
      chart_around(a->box.high.y - a->box.low.y < b->box.high.y - b->box.low.y ? a->box : b->box);
  GEOSGeometry *flat[] = {chart_transform(ev, chart, geometry_geos(ev, a), false),
                          chart_transform(ev, chart, geometry_geos(ev, b), false)};
  GEOSCoordSequence *nearest =
      flat[0] && flat[1] ? GEOSNearestPoints_r(context, flat[0], flat[1]) : NULL;
  Point ends[2];
  double metres = nearest && GEOSCoordSeq_copyToBuffer_r(context, nearest, &ends->x, false, false)
                      ? metres_between(chart_leave(&chart, ends[0]), chart_leave(&chart, ends[1]))
                      : NAN;
  GEOSCoordSeq_destroy_r(context, nearest);
  for (size_t i = 0; i < COUNT_OF(flat); i++) GEOSGeom_destroy_r(context, flat[i]);
  return metres;
}

Box box_widen(Box box, double metres) {
  if (metres <= 0) return box;
  double north = metres / 110000; // a degree of latitude is never shorter
  double farthest = MAX(fabs(box.low.y), fabs(box.high.y)) + north;
  double east = north / cos(MIN(farthest, 90) * RADIANS);
  if (box.low.x - east < -180 || box.high.x + east > 180) east = 360;
  return (Box){{box.low.x - east, box.low.y - north}, {box.high.x + east, box.high.y + north}};
}
