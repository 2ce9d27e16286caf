#include "engine/geometry/geometry.h"

#include <dlfcn.h>
#include <math.h>
#include <pthread.h>

#include "rdf/vocab.h"

typedef struct Geometries {
  GEOSContextHandle_t context;
  GEOSWKTReader *wkt_reader;
  GEOSGeoJSONReader *json_reader;
  GEOSWKTWriter *writer;
  VEC(Geometry *) by_term;
} Geometries;

#define MAX_NESTING 64 // GEOS reads collections by recursion

static _Thread_local Meter *watched; // of whoever last used GEOS on this thread, or NULL
static void (*interrupt)(void);

// GEOS calls this now and then in its long loops.
static void on_progress(void) {
  if (!watched) return;
  meter_poll(watched);
  if (watched->stopped) interrupt();
}

// The C interface can only set a flag, which another thread's operation might take for its own. So
// what that flag leads to is called directly, if it can be found.
static void start_watching(void) {
  interrupt = (void (*)(void))dlsym(RTLD_DEFAULT, "_ZN4geos4util9Interrupt9interruptEv");
  if (!interrupt) interrupt = GEOS_interruptRequest;
  GEOS_interruptRegisterCallback(on_progress);
}

static Geometries *geometries_of(Evaluator *ev) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  watched = ev->meter->limits.should_stop ? ev->meter : NULL;
  if (watched) pthread_once(&once, start_watching);
  if (ev->geometries) return ev->geometries;
  GEOSContextHandle_t context = GEOS_init_r();
  Geometries all = {context, GEOSWKTReader_create_r(context), GEOSGeoJSONReader_create_r(context),
                    GEOSWKTWriter_create_r(context)};
  GEOSWKTWriter_setTrim_r(context, all.writer, 1);
  return ev->geometries = mem_copy(&all, sizeof all);
}

GEOSContextHandle_t geometry_context(Evaluator *ev) { return geometries_of(ev)->context; }

static void drop(Evaluator *ev, Geometry **place) {
  Geometry *geometry = *place;
  if (!geometry) return;
  if (geometry->prepared) GEOSPreparedGeom_destroy_r(ev->geometries->context, geometry->prepared);
  if (geometry->geos) GEOSGeom_destroy_r(ev->geometries->context, geometry->geos);
  free(geometry);
  *place = NULL;
}

void evaluator_sweep(Evaluator *ev) {
  dictionary_sweep(ev->dictionary);
  for (TermId id = 0; ev->geometries && id < ev->geometries->by_term.len; id++)
    if (!dictionary_has(ev->dictionary, id)) drop(ev, &ev->geometries->by_term.items[id]);
}

void evaluator_free_geometries(Evaluator *ev) {
  Geometries *all = ev->geometries;
  if (!all) return;
  watched = NULL;
  VEC_EACH(place, &all->by_term) drop(ev, place);
  vec_free(&all->by_term);
  GEOSWKTReader_destroy_r(all->context, all->wkt_reader);
  GEOSGeoJSONReader_destroy_r(all->context, all->json_reader);
  GEOSWKTWriter_destroy_r(all->context, all->writer);
  GEOS_finish_r(all->context);
  free(all);
}

static bool is_in_range(Box box) {
  return fabs(box.low.x) <= MAX_COORDINATE && fabs(box.low.y) <= MAX_COORDINATE &&
         fabs(box.high.x) <= MAX_COORDINATE && fabs(box.high.y) <= MAX_COORDINATE;
}

static void adopt(GEOSContextHandle_t context, Geometry *geometry, GEOSGeometry *geos) {
  Box *box = &geometry->box;
  geometry->geos = geos;
  geometry->points = (uint32_t)GEOSGetNumCoordinates_r(context, geos);
  geometry->is_empty = GEOSisEmpty_r(context, geos) == 1;
  geometry->is_point = !geometry->is_empty && GEOSGeomTypeId_r(context, geos) == GEOS_POINT;
  geometry->is_valid =
      geometry->is_empty ||
      (GEOSGeom_getExtent_r(context, geos, &box->low.x, &box->low.y, &box->high.x, &box->high.y) &&
       is_in_range(*box));
}

// Nearly all that moves is a plain point, which needs no more than its two numbers.
static bool read_point(Str text, Geometry *geometry) {
  if (!str_starts(text, STR("POINT(")) || !str_ends(text, STR(")"))) return false;
  Str rest = str_between(text.ptr + strlen("POINT("), str_end(text) - 1);
  Point point;
  if (!double_parse(str_cut(&rest, ' '), &point.x) || !double_parse(rest, &point.y)) return false;
  geometry->box = (Box){point, point};
  geometry->is_point = true;
  geometry->is_valid = is_in_range(geometry->box);
  return true;
}

// Also false if anything follows the last bracket, which GEOS would ignore.
static bool is_well_nested(Str text) {
  int depth = 0;
  for (size_t i = 0; i < text.len && depth <= MAX_NESTING && text.ptr[i]; i++) {
    depth += is_one_of(text.ptr[i], "([{");
    if (is_one_of(text.ptr[i], ")]}") && !--depth) return i + 1 == text.len;
  }
  return !depth;
}

static int swap_axes(double *x, double *y, UNUSED void *self) {
  double first = *x;
  *x = *y;
  *y = first;
  return 1;
}

// GEOS 3.11 refuses a GeoJSON position that has an altitude.
static void blank_altitudes(char *json) {
  for (char *at = json; (at = strchr(at, '[')); at++) {
    size_t size = strspn(at + 1, "0123456789+-.eE, \t\r\n");
    char *third = at[1 + size] == ']' ? memchr(at + 1, ',', size) : NULL;
    if (third) third = memchr(third + 1, ',', (size_t)(at + size - third));
    if (third) memset(third, ' ', (size_t)(at + 1 + size - third));
  }
}

static GEOSGeometry *read_geos(const Geometries *all, Str text, bool is_json) {
  Str system = !is_json && str_starts(text, STR("<")) ? str_cut(&text, '>') : STR("/CRS84");
  bool latitude_first = str_ends(system, STR("/4326"));
  text = str_trim(text);
  if ((!latitude_first && !str_ends(system, STR("/CRS84"))) || !is_well_nested(text)) return NULL;
  if (!text.len) return GEOSGeom_createEmptyCollection_r(all->context, GEOS_GEOMETRYCOLLECTION);
  char *copy = str_dup(text);
  if (is_json) blank_altitudes(copy);
  GEOSGeometry *geos = is_json
                           ? GEOSGeoJSONReader_readGeometry_r(all->context, all->json_reader, copy)
                           : GEOSWKTReader_read_r(all->context, all->wkt_reader, copy);
  free(copy);
  if (!geos || !latitude_first) return geos;
  GEOSGeometry *swapped = GEOSGeom_transformXY_r(all->context, geos, swap_axes, NULL);
  GEOSGeom_destroy_r(all->context, geos);
  return swapped;
}

static void read_term(const Geometries *all, const Term *term, Geometry *geometry) {
  bool is_json = str_is(term->tag, GEO "geoJSONLiteral");
  if (term->kind != TERM_LITERAL || (!is_json && !str_is(term->tag, GEO "wktLiteral"))) return;
  GEOSGeometry *geos =
      !is_json && read_point(term->text, geometry) ? NULL : read_geos(all, term->text, is_json);
  if (!geos) return;
  adopt(all->context, geometry, geos);
  geometry->is_valid = geometry->is_valid && GEOSisValid_r(all->context, geos) == 1;
}

static Geometry **place_of(Evaluator *ev, TermId term) {
  Geometries *all = geometries_of(ev);
  while (all->by_term.len <= term) vec_push(&all->by_term, NULL);
  return &all->by_term.items[term];
}

Geometry *geometry_of(Evaluator *ev, TermId term) {
  if (!term) return NULL;
  Geometry **place = place_of(ev, term);
  if (!*place) {
    *place = NEW(Geometry);
    read_term(ev->geometries, dictionary_term(ev->dictionary, term), *place);
    ev->invalid_geometries += !(*place)->is_valid;
  }
  return (*place)->is_valid ? *place : NULL;
}

const GEOSGeometry *geometry_geos(Evaluator *ev, Geometry *geometry) {
  if (!geometry->geos) geometry->geos = geometry_through(ev, &geometry->box.low, 1);
  return geometry->geos;
}

GEOSGeometry *geometry_through(Evaluator *ev, const Point *points, size_t count) {
  GEOSContextHandle_t context = geometry_context(ev);
  if (count == 1) return GEOSGeom_createPointFromXY_r(context, points->x, points->y);
  return GEOSGeom_createLineString_r(
      context, GEOSCoordSeq_copyFromBuffer_r(context, &points->x, (unsigned)count, false, false));
}

Value geometry_value_as(Evaluator *ev, GEOSGeometry *geos, Str wkt) {
  Value value = value_of_term(ev, term_literal(wkt, STR(GEO "wktLiteral")));
  Geometry **place = place_of(ev, value.id);
  if (*place || !value.id)
    GEOSGeom_destroy_r(geometry_context(ev), geos);
  else
    adopt(geometry_context(ev), *place = NEW(Geometry), geos);
  return value;
}

// It is read again when it is used, so that the term means the same wherever it came from.
Value geometry_value(Evaluator *ev, GEOSGeometry *geos) {
  if (!geos) return VALUE_NONE;
  const Geometries *all = geometries_of(ev);
  Geometry result = {0};
  adopt(all->context, &result, geos);
  char *wkt = result.is_valid ? GEOSWKTWriter_write_r(all->context, all->writer, geos) : NULL;
  Value value =
      wkt ? value_of_term(ev, term_literal(str_of(wkt), STR(GEO "wktLiteral"))) : VALUE_NONE;
  GEOSFree_r(all->context, wkt);
  GEOSGeom_destroy_r(all->context, geos);
  return value;
}
