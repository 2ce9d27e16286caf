#include "engine/geometry/tracks.h"

#include <math.h>

#include "engine/geometry/geometry.h"

#define JITTER 1.0 // metres by which a position may be off without that being a turn

static void write_point(Buf *out, Point point) {
  double_write_plain(out, point.x);
  buf_add_char(out, ' ');
  double_write_plain(out, point.y);
}

// Copying a point's own digits is much faster than printing them.
static void write_position(Buf *out, const Term *term, Point point) {
  bool is_plain = str_starts(term->text, STR("POINT(")) && str_ends(term->text, STR(")")) &&
                  str_count(term->text, ' ') == 1;
  if (is_plain)
    buf_add(out, str_between(term->text.ptr + strlen("POINT("), str_end(term->text) - 1));
  else
    write_point(out, point);
}

// The sum of the turns of the smoothed line, clockwise.
static Value total_turn(Evaluator *ev, Points *points) {
  GEOSContextHandle_t context = geometry_context(ev);
  Chart chart = chart_around((Box){points->items[0], points->items[0]});
  VEC_EACH(point, points) *point = chart_place(&chart, *point);
  if (points->len < 3) return value_double(0);
  GEOSGeometry *line = geometry_through(ev, points->items, points->len);
  GEOSGeometry *smooth = GEOSSimplify_r(context, line, JITTER);
  int count = smooth ? GEOSGeomGetNumPoints_r(context, smooth) : 0;
  if (count > 2)
    GEOSCoordSeq_copyToBuffer_r(context, GEOSGeom_getCoordSeq_r(context, smooth), &points->items->x,
                                false, false);
  double turn = 0;
  for (const Point *p = points->items + 2; p < points->items + count; p++) {
    Point before = {p[-1].x - p[-2].x, p[-1].y - p[-2].y};
    Point after = {p->x - p[-1].x, p->y - p[-1].y};
    turn += atan2(before.y * after.x - before.x * after.y, before.x * after.x + before.y * after.y);
  }
  GEOSGeom_destroy_r(context, smooth);
  GEOSGeom_destroy_r(context, line);
  return value_double(turn * 180 / M_PI);
}

static Time time_of(const Evaluator *ev, Sighting sighting) {
  const Value *time = dictionary_value(ev->dictionary, sighting.time);
  if (value_is_moment(time)) return time->moment.time;
  return time->type == VALUE_INTEGER ? (Time)(time->integer >> ARRIVAL_POSITION_BITS) : 0;
}

// Where it will be at the velocity of its last second. False if that is not known, or is zero.
static bool project(Evaluator *ev, const Sighting *sightings, size_t count, Time ahead, Point *to) {
  Time end = time_of(ev, sightings[count - 1]);
  size_t first = count - 1;
  while (first && end - time_of(ev, sightings[first]) < SECOND) first--;
  Time elapsed = end - time_of(ev, sightings[first]);
  Point from = geometry_of(ev, sightings[first].position)->box.low;
  Point last = geometry_of(ev, sightings[count - 1].position)->box.low;
  double scale = elapsed > 0 ? (double)ahead / (double)elapsed : 0;
  *to = (Point){last.x + (last.x - from.x) * scale, last.y + (last.y - from.y) * scale};
  return to->x != last.x || to->y != last.y;
}

static Value as_line(Evaluator *ev, const Points *points) {
  Buf *text = &ev->text;
  buf_add_char(text, ')');
  Str wkt = buf_str(text);
  if (points->len == 1) {
    wkt = str_from(wkt, strlen("LINESTRING") - strlen("POINT"));
    memcpy(text->ptr + (wkt.ptr - text->ptr), "POINT(", sizeof "POINT(" - 1);
  }
  return geometry_value_as(ev, geometry_through(ev, points->items, points->len), wkt);
}

static Value as_hull(Evaluator *ev, const Points *points) {
  GEOSGeometry *line = geometry_through(ev, points->items, points->len);
  Value hull = geometry_value(ev, GEOSConvexHull_r(geometry_context(ev), line));
  GEOSGeom_destroy_r(geometry_context(ev), line);
  return hull;
}

// Leaves out a point that repeats the one before. If it `spells` them, they also go to ev->text.
static bool gather(Evaluator *ev, const Sighting *sightings, size_t count, bool spells,
                   Points *points) {
  ev->text.len = 0;
  vec_reserve(points, count + 1);
  for (size_t i = 0; i < count; i++) {
    if (i + ROWS_AHEAD < count)
      PREFETCH(dictionary_term(ev->dictionary, sightings[i + ROWS_AHEAD].position));
    const Geometry *geometry = geometry_of(ev, sightings[i].position);
    if (!geometry || !geometry->is_point) return false;
    Point point = geometry->box.low;
    if (points->len && vec_last(points).x == point.x && vec_last(points).y == point.y) continue;
    if (spells) buf_add(&ev->text, points->len ? STR(", ") : STR("LINESTRING("));
    if (spells)
      write_position(&ev->text, dictionary_term(ev->dictionary, sightings[i].position), point);
    vec_push(points, point);
  }
  return points->len > 0;
}

Value track_result(Evaluator *ev, const AggregateSpec *spec, const Sighting *sightings,
                   size_t count) {
  Points points = {0};
  Value result = VALUE_NONE;
  bool is_line = spec->kind == AGGREGATE_LINE || spec->kind == AGGREGATE_TRAJECTORY;
  if (gather(ev, sightings, count, is_line, &points)) {
    Point next;
    if (spec->kind == AGGREGATE_TRAJECTORY && project(ev, sightings, count, spec->ahead, &next)) {
      buf_add_text(&ev->text, ", ");
      write_point(&ev->text, next);
      vec_push(&points, next);
    }
    result = is_line                           ? as_line(ev, &points)
             : spec->kind == AGGREGATE_POLYGON ? as_hull(ev, &points)
                                               : total_turn(ev, &points);
  }
  vec_free(&points);
  return result;
}
