#pragma once
// Geometry literals as GEOS has them, read once for each term. Coordinates are longitude and
// latitude on WGS 84.

#define GEOS_USE_ONLY_R_API
#include <geos_c.h>

#include "engine/formula.h"

#define MAX_COORDINATE 1e9 // far below what overruns the buffer of GEOS 3.11's writer

typedef struct {
  double x, y;
} Point;

typedef VEC(Point) Points;

typedef struct {
  Point low, high;
} Box;

typedef struct {

  Box box;
  GEOSGeometry *geos; // NULL until a point needs it
  const GEOSPreparedGeometry *prepared;
  uint32_t uses, points; // of which a plain point counts none
  bool is_valid, is_point, is_empty;
} Geometry;

GEOSContextHandle_t geometry_context(Evaluator *ev);
// NULL if it is no valid geometry. It lasts until the dictionary is swept.
Geometry *geometry_of(Evaluator *ev, TermId term);
const GEOSGeometry *geometry_geos(Evaluator *ev, Geometry *geometry);
// A WKT literal. Takes over `geos`, and is an error for NULL.
Value geometry_value(Evaluator *ev, GEOSGeometry *geos);
// The same where the caller has the text already.
Value geometry_value_as(Evaluator *ev, GEOSGeometry *geos, Str wkt);
// A line, or a point if there is just one.
GEOSGeometry *geometry_through(Evaluator *ev, const Point *points, size_t count);

static inline bool boxes_meet(Box a, Box b) {
  return a.low.x <= b.high.x && b.low.x <= a.high.x && a.low.y <= b.high.y && b.low.y <= a.high.y;
}

// metres.c
// A flat map in metres, true near its origin.
typedef struct {
  Point origin, metres; // to a degree
} Chart;

Chart chart_around(Box box);
Point chart_place(const Chart *chart, Point point);
// A new geometry on the chart, or back from it.
GEOSGeometry *chart_transform(Evaluator *ev, Chart chart, const GEOSGeometry *geos, bool back);
// NaN if either is empty.
double geometry_distance(Evaluator *ev, Geometry *a, Geometry *b);
// Holds everything within that distance of the box.
Box box_widen(Box box, double metres);
