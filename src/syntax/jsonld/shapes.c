#include "syntax/jsonld/shapes.h"

#include "rdf/iri.h"

// Bounds the search among shapes that part at one place.
#define MAX_ALTERNATIVES 48

typedef struct {
  JsonKind kind;
  Recipe recipe;
  Str sample; // the scalar that it was learned from, absent if the scalar has no effect

  // A scalar whose first `stem` bytes are the sample's gives a term like the sample's, with
  // `expansion` in their place. SIZE_MAX if only the recipe can tell.
  size_t stem;
  uint64_t stem_bytes, stem_mask; // of a short one
  Str expansion;
  TermMould mould;
  bool varies; // it has been seen to differ from the sample
} Slot;

typedef struct {
  size_t slot_count, term_count, quad_count, lines;
  Slot *slots;
  const Term **terms; // NULL, then the latest term of each slot, then the fixed terms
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

  shapes->first = NULL;
}

static inline bool has_stem(const Slot *slot, Str text) {
  if (slot->stem > text.len) return false;
  if (slot->stem > 8 || text.len < 8) return str_starts(text, (Str){slot->sample.ptr, slot->stem});
  uint64_t head = 0;
  memcpy(&head, text.ptr, sizeof head);
  return (head & slot->stem_mask) == slot->stem_bytes;
}

static inline bool make_term(const Slot *slot, Str text, Arena *arena, Term *term) {
  if (!has_stem(slot, text)) return recipe_apply(&slot->recipe, slot->kind, text, arena, term);
  if (slot->mould.kind == TERM_IRI && !iri_is_clean(text)) return false;
  if (slot->expansion.ptr) text = arena_concat(arena, slot->expansion, str_from(text, slot->stem));
  *term = term_cast(&slot->mould, text);
  return true;
}

static bool fill(Shapes *shapes, Shape *shape, Arena *arena, Quads *quads) {
  const Term **terms = shape->terms;
  Term *made = arena_alloc(arena, shape->slot_count * sizeof *made);
  for (size_t i = 0; i < shape->slot_count; i++) {
    Slot *slot = &shape->slots[i];
    Str text = shapes->scalars.items[i];
    if (!slot->varies && (!slot->sample.ptr || str_eq(text, slot->sample))) continue;
    slot->varies = true;
    if (!make_term(slot, text, arena, &made[i])) return false;
    terms[i + 1] = &made[i];
  }
  vec_reserve(quads, shape->quad_count);
  Quad *out = quads->items + quads->len;
  quads->len += shape->quad_count;
  for (size_t i = 0; i < shape->quad_count; i++) {
    const uint32_t *quad = shape->quads[i];
    out[i] = (Quad){{terms[quad[0]], terms[quad[1]], terms[quad[2]]}, terms[quad[3]]};
  }
  return true;
}

const char *shapes_match(Shapes *shapes, Str text, Arena *arena, Quads *quads, size_t *lines) {
  const char *at = text.ptr;
  const char *end = str_end(text);
  Str *scalar = shapes->scalars.items;
  for (const Step *step = shapes->first; step;) {
    bool matches =
        (size_t)(end - at) >= step->bytes.len && !memcmp(at, step->bytes.ptr, step->bytes.len);
    const char *after = matches ? at + step->bytes.len : NULL;
    if (after && step->shape) {
      *lines = step->shape->lines;
      return fill(shapes, step->shape, arena, quads) ? after : NULL;
    }
    if (after) after = json_scan(step->scalar, after, end, arena, scalar);
    step = after ? step->next : step->alternative;
    if (!after) continue;
    scalar++;
    at = after;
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
    const Term *made = vec_last(&learner->terms);
    slot.stem = recipe_stem(&slot.recipe, json->kind, json->text, made);
    slot.mould = term_mould(made);
    if (slot.stem <= 8) {
      memcpy(&slot.stem_bytes, json->text.ptr, slot.stem);
      memset(&slot.stem_mask, 0xFF, slot.stem);
    }
    if (slot.stem != SIZE_MAX && !str_eq(made->text, json->text))
      slot.expansion = (Str){made->text.ptr, made->text.len - (json->text.len - slot.stem)};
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
  vec_reserve(&shapes->scalars, learner.slots.len + 1);
  Step *last = add_step(&learner, str_end(root->raw), JV_NULL);
  if (last && !last->shape) {
    last->shape = make_shape(&learner, quads, count);
    last->shape->lines = str_count(root->raw, '\n');
  }
  vec_free(&learner.slots);
  vec_free(&learner.terms);
}
