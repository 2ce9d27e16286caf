#include "syntax/jsonld/stencil.h"

#include "base/bytes.h"
#include "rdf/iri.h"

typedef struct {
  JsonKind kind;
  Str raw;     // in the sample
  bool varies; // it has been seen to differ from the sample
  bool is_ignored;
  size_t shared; // plain bytes, from the opening quote on, that every string here has started with
  Recipe recipe;

  // A scalar whose first `stem` bytes are the sample's gives a term like the sample's, with
  // `expansion` in their place. SIZE_MAX if only the recipe can tell.
  size_t stem;
  bool is_relative;
  Str sample, expansion;
  TermMould mould;
} Slot;

// Bytes that have never differed, and then the rest of a slot's scalar.
typedef struct {
  Str fixed;
  const Slot *slot;
  const Term **term;
  bool has_stem; // the fixed bytes include it
} Hole;

struct Stencil {
  Str sample;
  size_t slot_count, hole_count, quad_count, lines;
  Slot *slots;
  Hole *holes;
  Str ending;                     // after the last hole
  const Term **terms;             // NULL, then the latest term of each slot, then the fixed terms
  const Term *const *(*quads)[4]; // places among them
};

size_t stencil_lines(const Stencil *stencil) { return stencil->lines; }

// Reading

ALWAYS_INLINE void cast(const Slot *slot, Str text, Arena *arena, Term *term) {
  if (slot->expansion.ptr) {
    size_t len = slot->expansion.len + text.len - slot->stem;
    char *whole = arena_alloc(arena, len);
    text_copy(text_copy(whole, slot->expansion), str_from(text, slot->stem));
    text = (Str){whole, len};
  }
  *term = term_cast(&slot->mould, text);
}

static bool make_term(const Slot *slot, Str text, Arena *arena, Term *term) {
  if (slot->is_ignored) return true;
  if (slot->stem > text.len || !bytes_equal(text.ptr, slot->sample.ptr, slot->stem) ||
      (slot->is_relative && !recipe_keeps_name(&slot->recipe, text, slot->stem)))
    return recipe_apply(&slot->recipe, slot->kind, text, arena, term);
  if (slot->mould.kind == TERM_IRI && !slot->is_relative && !iri_is_clean(text)) return false;
  cast(slot, text, arena, term);
  return true;
}

static inline void add_quads(const Stencil *stencil, Quads *quads) {
  vec_reserve(quads, stencil->quad_count);
  Quad *out = quads->items + quads->len;
  quads->len += stencil->quad_count;
  for (size_t i = 0; i < stencil->quad_count; i++) {
    const Term *const *const *quad = stencil->quads[i];
    out[i] = (Quad){{*quad[0], *quad[1], *quad[2]}, *quad[3]};
  }
}

static void cut_holes(Stencil *stencil) {
  const char *done = stencil->sample.ptr;
  stencil->hole_count = 0;
  for (size_t i = 0; i < stencil->slot_count; i++) {
    const Slot *slot = &stencil->slots[i];
    if (!slot->varies) continue;
    stencil->holes[stencil->hole_count++] =
        (Hole){str_between(done, slot->raw.ptr + slot->shared), slot, &stencil->terms[i + 1],
               slot->stem < slot->shared && !slot->is_relative};
    done = str_end(slot->raw);
  }
  stencil->ending = str_between(done, str_end(stencil->sample));
}

// Takes note of how a scalar differs from the sample. True if that is news.
static inline bool widen(Slot *slot, Str raw) {
  if (slot->varies ? raw.len >= slot->shared && bytes_equal(raw.ptr, slot->raw.ptr, slot->shared)
                   : text_equal(raw, slot->raw))
    return false;
  size_t same = 0;
  while (same < MIN(slot->shared, raw.len) && raw.ptr[same] == slot->raw.ptr[same]) same++;
  slot->shared = same;
  slot->varies = true;
  return true;
}

bool stencil_fill(Stencil *stencil, const SlotScalar *scalars, Arena *arena, Quads *quads) {
  bool widened = false;
  for (size_t i = 0; i < stencil->slot_count; i++)
    widened |= widen(&stencil->slots[i], scalars[i].raw);
  if (widened) cut_holes(stencil);
  Term *term = arena_alloc(arena, stencil->hole_count * sizeof *term);
  for (const Hole *hole = stencil->holes; hole < stencil->holes + stencil->hole_count; hole++) {
    if (!make_term(hole->slot, scalars[hole->slot - stencil->slots].text, arena, term))
      return false;
    *hole->term = term++;
  }
  add_quads(stencil, quads);
  return true;
}

static inline Bytes16 ends_plain_iri(Bytes16 c) { return iri_forbids(c) | (c < 0); }

NOINLINE static const char *read_scalar(const Slot *slot, const char *at, const char *end,
                                        Arena *arena, Term *term) {
  Str text;
  at = json_scan(slot->kind, at, end, arena, &text);
  return at && make_term(slot, text, arena, term) ? at : NULL;
}

// `at` is just past the hole's fixed bytes.
ALWAYS_INLINE const char *read_hole(const Hole *hole, const char *at, const char *end, Arena *arena,
                                    Term *term) {
  const Slot *slot = hole->slot;
  const char *start = at - slot->shared;
  if (!hole->has_stem) return read_scalar(slot, start, end, arena, term);
  at = slot->mould.kind == TERM_IRI ? scan_until(at, end, ends_plain_iri)
                                    : scan_until(at, end, json_ends_plain_text);
  if (UNLIKELY(at == end || *at != '"')) return read_scalar(slot, start, end, arena, term);
  cast(slot, str_between(start + 1, at), arena, term);
  return at + 1;
}

FLATTEN const char *stencil_match(Stencil *stencil, Str text, Arena *arena, Quads *quads) {
  const char *at = text.ptr;
  const char *end = str_end(text);
  Term *term = arena_alloc(arena, stencil->hole_count * sizeof *term);
  const Hole *last = stencil->holes + stencil->hole_count;
  for (const Hole *hole = stencil->holes; hole < last; hole++) {
    if (UNLIKELY(!bytes_start(at, end, hole->fixed))) return NULL;
    at = read_hole(hole, at + hole->fixed.len, end, arena, term);
    if (UNLIKELY(!at)) return NULL;
    *hole->term = term++;
  }
  if (!bytes_start(at, end, stencil->ending)) return NULL;
  add_quads(stencil, quads);
  return at + stencil->ending.len;
}

// Learning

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
  Slot slot = {json->kind, raw, .is_ignored = json->use == &derived_nothing, .stem = SIZE_MAX};
  if (json->kind == JV_STRING)
    slot.shared = (size_t)(scan_until(raw.ptr + 1, str_end(raw), json_ends_plain_text) - raw.ptr);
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
                       .holes = arena_alloc(arena, scalar_count * sizeof(Hole))};
  Learner learner = {arena};
  vec_push(&learner.terms, NULL);
  for (size_t i = 0; i < scalar_count; i++) {
    Str raw = {stencil->sample.ptr + (scalars[i]->raw.ptr - root->raw.ptr), scalars[i]->raw.len};
    stencil->slots[i] = learn_slot(&learner, scalars[i], raw);
  }
  learn_quads(&learner, stencil, quads);
  cut_holes(stencil);
  vec_free(&learner.terms);
  return stencil;
}
