#include "syntax/jsonld/shapes.h"

#include "base/bytes.h"

// Bounds the search among shapes that part at one place.
#define MAX_ALTERNATIVES 48
// One of them gives way once this many shapes have found no room since it was last of use.
#define PATIENCE 256

// A search that fails adds one to the doubt, and one that succeeds takes away what it saved.
#define MOST_DOUBT 128U
#define SEARCHES_SAVED 4U

// Fixed bytes, then either a scalar and further steps, or the end of a shape.
typedef struct Step {
  Str bytes;
  JsonKind scalar;    // JV_NULL at the end
  bool is_steady;     // the same `next` followed this end the last two times
  unsigned last_used; // by the count of refusals
  struct Step *alternative;

  struct Step *next; // after an end, the end of the document that last followed it
  Stencil *stencil;
} Step;

void shapes_free(Shapes *shapes) {
  vec_free(&shapes->scalars);
  shapes->first = shapes->latest = NULL;
}

// Finds the end of the shape that the text at `*place` has, and moves that past the document.
static Step *search(Shapes *shapes, const char **place, const char *end, Arena *arena) {
  const char *at = *place;
  SlotScalar *scalar = shapes->scalars.items;
  for (Step *step = shapes->first; step;) {
    const char *start = bytes_start(at, end, step->bytes) ? at + step->bytes.len : NULL;
    if (start) step->last_used = shapes->refusals;
    if (start && step->stencil) {
      *place = start;
      return step;
    }
    const char *after = start ? json_scan(step->scalar, start, end, arena, &scalar->text) : NULL;
    step = after ? step->next : step->alternative;
    if (!after) continue;
    scalar++->raw = str_between(start, after);
    at = after;
  }
  return NULL;
}

NOINLINE static const char *match_any(Shapes *shapes, Piece *piece, Step **found) {
  if (shapes->doubt > MOST_DOUBT / 2 && ++shapes->skipped % 17) return NULL;
  const char *at = piece->text.ptr;
  Step *end = *found = search(shapes, &at, str_end(piece->text), piece->arena);
  shapes->doubt =
      end ? shapes->doubt - MIN(shapes->doubt, SEARCHES_SAVED) : MIN(shapes->doubt + 1, MOST_DOUBT);
  if (!end || !stencil_fill(end->stencil, shapes->scalars.items, piece->arena, piece->quads))
    return NULL;
  Step *latest = shapes->latest;
  if (latest) latest->is_steady = latest->next == end;
  if (latest) latest->next = end;
  return at;
}

const char *shapes_match(Shapes *shapes, Piece *piece) {
  Step *latest = shapes->latest;
  Step *found = latest && latest->is_steady ? latest->next : NULL;
  const char *at = found ? stencil_match(found->stencil, piece) : NULL;
  if (!at && !(at = match_any(shapes, piece, &found))) return NULL;
  shapes->latest = found;
  piece->lines = stencil_lines(found->stencil);
  return at;
}

typedef struct {
  Shapes *shapes;
  Arena *arena;
  Step **place;     // where the next step belongs; NULL if the tree has no room
  const char *done; // the end of the last scalar
  VEC(const Json *) scalars;
} Learner;

// Where the step is among some alternatives, or may go. NULL if there is no room.
static Step **find_place(Shapes *shapes, Step **place, Str bytes, JsonKind scalar) {
  Step **stale = NULL;
  size_t tried = 0;
  for (; *place; place = &(*place)->alternative, tried++) {
    if ((*place)->scalar == scalar && str_eq((*place)->bytes, bytes)) return place;
    if (!stale && shapes->refusals - (*place)->last_used > PATIENCE) stale = place;
  }
  if (tried <= MAX_ALTERNATIVES) return place;
  shapes->refusals += !stale;
  if (!stale) return NULL;
  *stale = (*stale)->alternative;
  return *stale ? place : stale;
}

static Step *add_step(Learner *learner, const char *until, JsonKind scalar) {
  Str bytes = str_between(learner->done, until);
  Step **place = learner->place ? find_place(learner->shapes, learner->place, bytes, scalar) : NULL;
  learner->place = NULL;
  if (!place) return NULL;
  if (!*place) {
    *place = ARENA_NEW(learner->arena, Step);
    **place =
        (Step){arena_str(learner->arena, bytes), scalar, .last_used = learner->shapes->refusals};
  }
  learner->place = &(*place)->next;
  return *place;
}

static void learn_scalars(Learner *learner, Json *json, bool ignored) {
  if (ignored) json->use = &derived_nothing;
  JSON_EACH(child, json) learn_scalars(learner, child, json->use == &derived_nothing);
  if (json->kind == JV_NULL || json->kind >= JV_ARRAY || !json->use) return;
  if (!add_step(learner, json->raw.ptr, json->kind)) return;
  learner->done = str_end(json->raw);
  vec_push(&learner->scalars, json);
}

void shapes_learn(Shapes *shapes, Arena *arena, Json *root, const Quad *quads, size_t count) {
  Learner learner = {shapes, arena, .place = &shapes->first, .done = root->raw.ptr};
  learn_scalars(&learner, root, false);
  vec_reserve(&shapes->scalars, learner.scalars.len + 1);
  Step *last = add_step(&learner, str_end(root->raw), JV_NULL);
  if (last && !last->stencil)
    last->stencil =
        stencil_new(arena, root, learner.scalars.items, learner.scalars.len, quads, count);
  vec_free(&learner.scalars);
}
