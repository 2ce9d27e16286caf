// GeoSPARQL's functions, and nextTo.

#include <math.h>

#include "engine/geometry/geometry.h"
#include "rdf/vocab.h"

#define MAX_PAIRS 10000000000

static Value from_geos(char truth) { return truth == 2 ? VALUE_NONE : value_boolean(truth); }

// GEOS cannot be interrupted in some of its loops over pairs of points or segments.
static bool can_pair(Evaluator *ev, const Geometry *a, const Geometry *b) {
  if ((uint64_t)a->points * b->points > MAX_PAIRS)
    meter_fail(ev->meter, ERROR_LIMIT,
               "geometries of %u and %u points are past the limit of 10^10 pairs; simplify one",
               a->points, b->points);
  return !ev->meter->stopped;
}

static bool two_geometries(Evaluator *ev, const Call *call, Geometry **a, Geometry **b) {
  *a = geometry_of(ev, call->args[0].id);
  *b = geometry_of(ev, call->args[1].id);
  return *a && *b && can_pair(ev, *a, *b);
}

enum { INTERSECTS, DISJOINT, TOUCHES, CROSSES, OVERLAPS, CONTAINS, WITHIN, EQUALS };

// The one that has been asked about more often is prepared, as a lane is that many vehicles cross.
static Value relation(Evaluator *ev, const Call *call) {
  static char (*const tests[])(GEOSContextHandle_t, const GEOSPreparedGeometry *,
                               const GEOSGeometry *) = {
      GEOSPreparedIntersects_r, GEOSPreparedDisjoint_r, GEOSPreparedTouches_r,
      GEOSPreparedCrosses_r,    GEOSPreparedOverlaps_r, GEOSPreparedContains_r,
      GEOSPreparedWithin_r};
  Geometry *a = NULL;
  Geometry *b = NULL;
  int test = call->variant;
  if (!two_geometries(ev, call, &a, &b)) return VALUE_NONE;
  if (a->is_empty || b->is_empty || !boxes_meet(a->box, b->box))
    return value_boolean(test == DISJOINT);
  GEOSContextHandle_t context = geometry_context(ev);
  if (test == EQUALS)
    return from_geos(GEOSEquals_r(context, geometry_geos(ev, a), geometry_geos(ev, b)));
  bool swaps = ++b->uses > ++a->uses;
  Geometry *busy = swaps ? b : a;
  if (swaps && test >= CONTAINS) test = CONTAINS + WITHIN - test;
  if (!busy->prepared) busy->prepared = GEOSPrepare_r(context, geometry_geos(ev, busy));
  return from_geos(tests[test](context, busy->prepared, geometry_geos(ev, swaps ? a : b)));
}

static char matches(Evaluator *ev, Geometry *a, Geometry *b, const char *pattern) {
  return GEOSRelatePattern_r(geometry_context(ev), geometry_geos(ev, a), geometry_geos(ev, b),
                             pattern);
}

static Value relate(Evaluator *ev, const Call *call) {
  Geometry *a = NULL;
  Geometry *b = NULL;
  Str given =
      call->args[2].type == VALUE_STRING ? term_of_value(ev, &call->args[2]).text : STR_NONE;
  char pattern[10] = "";
  if (given.len == sizeof pattern - 1) memcpy(pattern, given.ptr, given.len);
  if (strspn(pattern, "TF*012") != sizeof pattern - 1 || !two_geometries(ev, call, &a, &b))
    return VALUE_NONE;
  return from_geos(matches(ev, a, b, pattern));
}

// Near each other, but neither reaching into the other.
static Value next_to(Evaluator *ev, const Call *call) {
  Geometry *a = NULL;
  Geometry *b = NULL;
  if (!two_geometries(ev, call, &a, &b) || (call->count > 2 && !value_is_number(&call->args[2])))
    return VALUE_NONE;
  double gap = call->count > 2 ? value_to_double(&call->args[2]) : NEXT_TO_METRES;
  return geometry_distance(ev, a, b) <= gap ? from_geos(matches(ev, a, b, "F********"))
                                            : value_boolean(false);
}

double metres_in(Str unit) {
  if (str_is(unit, UOM "metre") || str_is(unit, UOM "meter") ||
      str_is(unit, "http://qudt.org/vocab/unit/M"))
    return 1;
  return str_is(unit, UOM "kilometre") || str_is(unit, "http://qudt.org/vocab/unit/KiloM") ? 1000
                                                                                           : 0;
}

// The metres in a call's third argument; -1 for degrees, and 0 for an unknown unit.
static double unit_of(Evaluator *ev, const Call *call) {
  Str unit = call->count > 2 ? term_of_value(ev, &call->args[2]).text : STR(UOM "metre");
  return str_is(unit, UOM "degree") ? -1 : metres_in(unit);
}

static Value distance(Evaluator *ev, const Call *call) {
  Geometry *a = NULL;
  Geometry *b = NULL;
  double unit = unit_of(ev, call);
  double length = NAN;
  if (unit == 0 || !two_geometries(ev, call, &a, &b) || a->is_empty || b->is_empty)
    return VALUE_NONE;
  if (unit > 0)
    length = geometry_distance(ev, a, b) / unit;
  else
    GEOSDistance_r(geometry_context(ev), geometry_geos(ev, a), geometry_geos(ev, b), &length);
  ev->invalid_geometries += isnan(length); // it is nowhere on the Earth
  return isnan(length) ? VALUE_NONE : value_double(length);
}

static Value buffer(Evaluator *ev, const Call *call) {
  Geometry *geometry = geometry_of(ev, call->args[0].id);
  double unit = unit_of(ev, call);
  double radius =
      value_is_number(&call->args[1]) ? value_to_double(&call->args[1]) * fabs(unit) : NAN;
  if (!geometry || unit == 0 || !(fabs(radius) <= MAX_COORDINATE)) return VALUE_NONE;
  GEOSContextHandle_t context = geometry_context(ev);
  Chart chart = unit > 0 ? chart_around(geometry->box) : (Chart){.metres = {1, 1}};
  GEOSGeometry *flat = chart_transform(ev, chart, geometry_geos(ev, geometry), false);
  GEOSGeometry *wider = flat ? GEOSBuffer_r(context, flat, radius, 16) : NULL;
  Value result = geometry_value(ev, chart_transform(ev, chart, wider, true));
  GEOSGeom_destroy_r(context, wider);
  GEOSGeom_destroy_r(context, flat);
  return result;
}

enum { HULL, ENVELOPE, BOUNDARY, CENTROID, INTERSECTION, UNION, DIFFERENCE, SYMMETRIC_DIFFERENCE };

static Value derive(Evaluator *ev, const Call *call) {
  static GEOSGeometry *(*const unary[])(GEOSContextHandle_t, const GEOSGeometry *) = {
      GEOSConvexHull_r, GEOSEnvelope_r, GEOSBoundary_r, GEOSGetCentroid_r};
  static GEOSGeometry *(*const binary[])(GEOSContextHandle_t, const GEOSGeometry *,
                                         const GEOSGeometry *) = {
      GEOSIntersection_r, GEOSUnion_r, GEOSDifference_r, GEOSSymDifference_r};
  Geometry *a = geometry_of(ev, call->args[0].id);
  Geometry *b = geometry_of(ev, call->args[call->count - 1].id);
  if (!a || !b || (call->count > 1 && !can_pair(ev, a, b))) return VALUE_NONE;
  GEOSContextHandle_t context = geometry_context(ev);
  return geometry_value(ev, call->variant < INTERSECTION
                                ? unary[call->variant](context, geometry_geos(ev, a))
                                : binary[call->variant - INTERSECTION](
                                      context, geometry_geos(ev, a), geometry_geos(ev, b)));
}

const Function space_functions[] = {
    {GEOF "sfIntersects", 2, 2, relation, INTERSECTS, NEEDS_CONTACT},
    {GEOF "sfDisjoint", 2, 2, relation, DISJOINT, 0},
    {GEOF "sfTouches", 2, 2, relation, TOUCHES, NEEDS_CONTACT},
    {GEOF "sfCrosses", 2, 2, relation, CROSSES, NEEDS_CONTACT},
    {GEOF "sfOverlaps", 2, 2, relation, OVERLAPS, NEEDS_CONTACT},
    {GEOF "sfContains", 2, 2, relation, CONTAINS, NEEDS_CONTACT},
    {GEOF "sfWithin", 2, 2, relation, WITHIN, NEEDS_CONTACT},
    {GEOF "sfEquals", 2, 2, relation, EQUALS, NEEDS_CONTACT},
    {GEOF "relate", 3, 3, relate, 0, 0},
    {NODE "nextTo", 2, 3, next_to, 0, 0},
    {GEOF "distance", 2, 3, distance, 0, 0},
    {GEOF "metricDistance", 2, 2, distance, 0, 0},
    {GEOF "buffer", 2, 3, buffer, 0, 0},
    {GEOF "metricBuffer", 2, 2, buffer, 0, 0},
    {GEOF "convexHull", 1, 1, derive, HULL, 0},
    {GEOF "envelope", 1, 1, derive, ENVELOPE, 0},
    {GEOF "boundary", 1, 1, derive, BOUNDARY, 0},
    {GEOF "centroid", 1, 1, derive, CENTROID, 0},
    {GEOF "intersection", 2, 2, derive, INTERSECTION, 0},
    {GEOF "union", 2, 2, derive, UNION, 0},
    {GEOF "difference", 2, 2, derive, DIFFERENCE, 0},
    {GEOF "symDifference", 2, 2, derive, SYMMETRIC_DIFFERENCE, 0},
    {0},
};
