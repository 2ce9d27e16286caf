#include "syntax/jsonld/shapes.h"

// Bounds the search among shapes that part at one place.
#define MAX_ALTERNATIVES 48

typedef struct {
  JsonKind kind;
  Recipe recipe;
  Str sample; // the scalar that it was learned from, absent if the scalar has no effect
} Slot;

typedef struct {
  size_t slot_count, term_count, quad_count, lines;
  Slot *slots;
  const Term **terms; // NULL, then the term of each slot's sample, then the fixed terms
  uint32_t (*quads)[4];
} Shape;

// Fixed bytes, then either a scalar and further steps, or the end of a shape.
typedef struct Step {
  Str bytes;
  JsonKind scalar; // JV_NULL at the end
  struct Step *alternative, *next;
  Shape *shape;
} Step;

void shapes_free(Shapes *shapes) {
  vec_free(&shapes->scalars);
  vec_free(&shapes->terms);
  shapes->first = NULL;
}

static bool fill(Shapes *shapes, const Shape *shape, Arena *arena, Quads *quads) {
  vec_reserve(&shapes->terms, shape->term_count);
  const Term **terms =
      memcpy(shapes->terms.items, shape->terms, shape->term_count * sizeof(const Term *));
  for (size_t i = 0; i < shape->slot_count; i++) {
    const Slot *slot = &shape->slots[i];
    Str text = shapes->scalars.items[i];
    if (!slot->sample.ptr || str_eq(text, slot->sample)) continue;
    Term *term = arena_alloc(arena, sizeof *term);
    if (!recipe_apply(&slot->recipe, slot->kind, text, arena, term)) return false;
    terms[i + 1] = term;
  }
  vec_reserve(quads, shape->quad_count);
  for (size_t i = 0; i < shape->quad_count; i++) {
    const uint32_t *quad = shape->quads[i];
    quads->items[quads->len++] =
        (Quad){{terms[quad[0]], terms[quad[1]], terms[quad[2]]}, terms[quad[3]]};
  }
  return true;
}

const char *shapes_match(Shapes *shapes, Str text, Arena *arena, Quads *quads, size_t *lines) {
  shapes->scalars.len = 0;
  for (const Step *step = shapes->first; step;) {
    const char *after = str_starts(text, step->bytes) ? text.ptr + step->bytes.len : NULL;
    if (after && step->shape) {
      *lines = step->shape->lines;
      return fill(shapes, step->shape, arena, quads) ? after : NULL;
    }
    vec_reserve(&shapes->scalars, 1);
    if (after)
      after = json_scan(step->scalar, after, str_end(text), arena,
                        &shapes->scalars.items[shapes->scalars.len]);
    step = after ? step->next : step->alternative;
    if (!after) continue;
    shapes->scalars.len++;
    text = str_between(after, str_end(text));
  }
  return NULL;
}

typedef struct {
  Arena *arena;
  Step **place;     // where the next step belongs; NULL if the tree has no room
  const char *done; // the end of the last scalar
  VEC(Slot) slots;
  VEC(const Term *) terms;
} Learner;

static Step *add_step(Learner *learner, const char *until, JsonKind scalar) {
  Str bytes = str_between(learner->done, until);
  Step **place = learner->place;
  for (size_t tried = 0;
       place && *place && !((*place)->scalar == scalar && str_eq((*place)->bytes, bytes)); tried++)
    place = tried < MAX_ALTERNATIVES ? &(*place)->alternative : NULL;
  learner->place = NULL;
  if (!place) return NULL;
  if (!*place) {
    *place = ARENA_NEW(learner->arena, Step);
    **place = (Step){arena_str(learner->arena, bytes), .scalar = scalar};
  }
  learner->place = &(*place)->next;
  return *place;
}

static uint32_t number_term(Learner *learner, const Term *term) {
  if (!term) return 0;
  Derived *derived = CONTAINER_OF(term, Derived, term);
  if (!derived->number) {
    derived->number = learner->terms.len;
    vec_push(&learner->terms, term_copy(learner->arena, term));
  }
  return (uint32_t)derived->number;
}

static Str keep(Arena *arena, Str text) { return text.ptr ? arena_str(arena, text) : text; }

static void learn_scalars(Learner *learner, const Json *json, bool ignored) {
  ignored = ignored || json->use == &derived_nothing;
  JSON_EACH(child, json) learn_scalars(learner, child, ignored);
  if (json->kind == JV_NULL || json->kind >= JV_ARRAY || !(ignored || json->use)) return;
  if (!add_step(learner, json->raw.ptr, json->kind)) return;
  learner->done = str_end(json->raw);
  Slot slot = {.kind = json->kind};
  if (ignored) {
    vec_push(&learner->terms, NULL);
  } else {
    const Derived *derived = json->use;
    number_term(learner, &derived->term);
    slot.sample = keep(learner->arena, json->text);
    slot.recipe = derived->recipe;
    slot.recipe.datatype = keep(learner->arena, slot.recipe.datatype);
    slot.recipe.language = keep(learner->arena, slot.recipe.language);
  }
  vec_push(&learner->slots, slot);
}

static Shape *make_shape(Learner *learner, const Quad *quads, size_t count) {
  Arena *arena = learner->arena;
  Shape *shape = ARENA_NEW(arena, Shape);
  shape->quads = arena_alloc(arena, count * sizeof *shape->quads);
  for (size_t i = 0; i < count; i++) {
    const Term *terms[] = {quads[i].triple.subject, quads[i].triple.predicate,
                           quads[i].triple.object, quads[i].graph};
    for (size_t j = 0; j < COUNT_OF(terms); j++)
      shape->quads[i][j] = number_term(learner, terms[j]);
  }
  shape->quad_count = count;
  shape->slot_count = learner->slots.len;
  shape->term_count = learner->terms.len;
  shape->slots = arena_copy(arena, learner->slots.items, shape->slot_count * sizeof(Slot));
  shape->terms = arena_copy(arena, learner->terms.items, shape->term_count * sizeof(const Term *));
  return shape;
}

void shapes_learn(Shapes *shapes, Arena *arena, const Json *root, const Quad *quads, size_t count) {
  Learner learner = {.arena = arena, .place = &shapes->first, .done = root->raw.ptr};
  vec_push(&learner.terms, NULL);
  learn_scalars(&learner, root, false);
  Step *last = add_step(&learner, str_end(root->raw), JV_NULL);
  if (last && !last->shape) {
    last->shape = make_shape(&learner, quads, count);
    last->shape->lines = str_count(root->raw, '\n');
  }
  vec_free(&learner.slots);
  vec_free(&learner.terms);
}
