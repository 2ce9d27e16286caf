// A stencil from one document and what the general processor made of it.
#include "rdf/iri.h"
#include "syntax/jsonld/slots.h"

typedef struct {
  Arena *arena;
  VEC(const Term *) terms;
} Learner;

static size_t number_term(Learner *learner, const Term *term) {
  if (!term) return 0;
  Derived *derived = CONTAINER_OF(term, Derived, term);
  if (!derived->number) {
    derived->number = learner->terms.len;
    vec_push(&learner->terms, term_copy(learner->arena, term));
  }
  return derived->number;
}

static Str keep(Arena *arena, Str text) { return text.ptr ? arena_str(arena, text) : text; }

static void learn_recipe(Learner *learner, const Json *json, Slot *slot) {
  const Derived *derived = json->use;
  number_term(learner, &derived->term);
  const Term *made = vec_last(&learner->terms);
  slot->sample = keep(learner->arena, json->text);
  slot->recipe = derived->recipe;
  slot->recipe.datatype = keep(learner->arena, slot->recipe.datatype);
  slot->recipe.language = keep(learner->arena, slot->recipe.language);
  slot->stem = recipe_stem(&slot->recipe, json->kind, json->text, made);
  slot->mould = term_mould(made);
  slot->is_relative = made->kind == TERM_IRI && !iri_has_scheme(json->text);
  if (slot->stem != SIZE_MAX && !str_eq(made->text, json->text))
    slot->expansion = (Str){made->text.ptr, made->text.len - (json->text.len - slot->stem)};
}

static Slot learn_slot(Learner *learner, const Json *json, Str raw) {
  Slot slot = {json->kind, {raw}, .is_ignored = json->use == &derived_nothing, .stem = SIZE_MAX};
  if (json->kind == JV_STRING)
    slot.seen.shared =
        (size_t)(scan_until(raw.ptr + 1, str_end(raw), json_ends_plain_text) - raw.ptr);
  if (slot.is_ignored)
    vec_push(&learner->terms, NULL);
  else
    learn_recipe(learner, json, &slot);
  return slot;
}

static void learn_quads(Learner *learner, Stencil *stencil, const Quad *quads) {
  stencil->quads = arena_alloc(learner->arena, stencil->quad_count * sizeof *stencil->quads);
  // The first pass finds the fixed terms, and so how much room all the terms need.
  for (int pass = 0; pass < 2; pass++) {
    if (pass)
      stencil->terms = arena_copy(learner->arena, learner->terms.items,
                                  learner->terms.len * sizeof(const Term *));
    for (size_t i = 0; i < stencil->quad_count; i++) {
      const Term *terms[] = {quads[i].triple.subject, quads[i].triple.predicate,
                             quads[i].triple.object, quads[i].graph};
      for (size_t j = 0; j < COUNT_OF(terms); j++) {
        size_t number = number_term(learner, terms[j]);
        if (pass) stencil->quads[i][j] = &stencil->terms[number];
      }
    }
  }
}

Stencil *stencil_new(Arena *arena, const Json *root, const Json *const *scalars,
                     size_t scalar_count, const Quad *quads, size_t quad_count) {
  Stencil *stencil = ARENA_NEW(arena, Stencil);
  *stencil = (Stencil){arena_str(arena, root->raw),
                       scalar_count,
                       .quad_count = quad_count,
                       .lines = str_count(root->raw, '\n'),
                       .slots = arena_alloc(arena, scalar_count * sizeof(Slot)),
                       .holes = arena_alloc(arena, scalar_count * sizeof(Hole)),
                       .skim.quads = arena_alloc(arena, quad_count * sizeof(uint32_t))};
  Learner learner = {arena};
  vec_push(&learner.terms, NULL);
  for (size_t i = 0; i < scalar_count; i++) {
    Str raw = {stencil->sample.ptr + (scalars[i]->raw.ptr - root->raw.ptr), scalars[i]->raw.len};
    stencil->slots[i] = learn_slot(&learner, scalars[i], raw);
  }
  learn_quads(&learner, stencil, quads);
  stencil_cut_holes(stencil);
  vec_free(&learner.terms);
  return stencil;
}
