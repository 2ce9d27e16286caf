#include "engine/geometry/nearby.h"

#include "engine/geometry/geometry.h"

// NULL for what is near nothing.
static GEOSGeometry *extent_of(Evaluator *ev, TermId term, double metres) {
  const Geometry *geometry = geometry_of(ev, term);
  if (!geometry || geometry->is_empty) return NULL;
  Box box = box_widen(geometry->box, metres);
  return geometry_through(ev, (Point[]){box.low, box.high}, 2);
}

static void on_found(void *item, void *self) {
  vec_push(&((Nearby *)self)->found, (Slot)(uintptr_t)item);
}

static void build(Nearby *nearby, const Table *rows, uint32_t column) {
  GEOSContextHandle_t context = geometry_context(nearby->ev);
  nearby->tree = GEOSSTRtree_create_r(context, 10);
  TABLE_EACH(slot, rows) {
    GEOSGeometry *extent = extent_of(nearby->ev, table_key(rows, slot)[column], 0);
    if (!extent) continue;
    // The tree copies the envelope, and never follows the pointer.
    GEOSSTRtree_insert_r(context, nearby->tree, extent,
                         (void *)(uintptr_t)slot); // NOLINT(*-int-to-ptr)
    GEOSGeom_destroy_r(context, extent);
  }
}

void nearby_search(Nearby *nearby, Evaluator *ev, const Table *rows, uint32_t column,
                   TermId geometry, double metres) {
  nearby->ev = ev;
  nearby->found.len = 0;
  GEOSGeometry *extent = rows->count ? extent_of(ev, geometry, metres) : NULL;
  if (!extent) return;
  if (!nearby->tree) build(nearby, rows, column);
  GEOSSTRtree_query_r(geometry_context(ev), nearby->tree, extent, on_found, nearby);
  GEOSGeom_destroy_r(geometry_context(ev), extent);
}

void nearby_forget(Nearby *nearby) {
  if (nearby->tree) GEOSSTRtree_destroy_r(geometry_context(nearby->ev), nearby->tree);
  nearby->tree = NULL;
  vec_free(&nearby->found);
}
