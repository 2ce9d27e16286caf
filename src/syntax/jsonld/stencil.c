#include "syntax/jsonld/slots.h"

#include "syntax/assemble.h"

size_t stencil_lines(const Stencil *stencil) { return stencil->lines; }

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

void stencil_cut_holes(Stencil *stencil) {
  const char *done = stencil->sample.ptr;
  stencil->hole_count = 0;
  for (size_t i = 0; i < stencil->slot_count; i++) {
    const Slot *slot = &stencil->slots[i];
    if (!slot->seen.varies) continue;
    stencil->holes[stencil->hole_count++] =
        (Hole){variation_lead(&slot->seen, &done), slot, &stencil->terms[i + 1],
               slot->stem < slot->seen.shared && !slot->is_relative};
  }
  stencil->ending = str_between(done, str_end(stencil->sample));
}

bool stencil_fill(Stencil *stencil, const SlotScalar *scalars, Arena *arena, Quads *quads) {
  bool widened = false;
  for (size_t i = 0; i < stencil->slot_count; i++)
    widened |= variation_widen(&stencil->slots[i].seen, scalars[i].raw);
  if (widened) stencil_cut_holes(stencil);
  Term *term = arena_alloc(arena, stencil->hole_count * sizeof *term);
  for (const Hole *hole = stencil->holes; hole < stencil->holes + stencil->hole_count; hole++) {
    if (!make_term(hole->slot, scalars[hole->slot - stencil->slots].text, arena, term))
      return false;
    *hole->term = term++;
  }
  quads_add_from(quads, stencil->quads, stencil->quad_count);
  return true;
}

NOINLINE static const char *read_scalar(const Slot *slot, const char *at, const char *end,
                                        Arena *arena, Term *term) {
  Str text;
  at = json_scan(slot->kind, at, end, arena, &text);
  return at && make_term(slot, text, arena, term) ? at : NULL;
}

// `at` is just past the hole's fixed bytes. A term that is not `whole` may get only its text, with
// nothing expanded.
ALWAYS_INLINE const char *read_hole(const Hole *hole, const char *at, const char *end, bool whole,
                                    Arena *arena, Term *term) {
  const Slot *slot = hole->slot;
  const char *start = at - slot->seen.shared;
  if (!hole->has_stem) return read_scalar(slot, start, end, arena, term);
  at = slot->mould.kind == TERM_IRI ? scan_until(at, end, ends_plain_iri)
                                    : scan_until(at, end, json_ends_plain_text);
  if (UNLIKELY(at == end || *at != '"')) return read_scalar(slot, start, end, arena, term);
  if (whole)
    cast(slot, str_between(start + 1, at), arena, term);
  else
    term->text = str_between(start + 1, at);
  return at + 1;
}

// Gives the stencil's terms their values. When skimming, it gives up at a blank node that is
// wanted.
ALWAYS_INLINE const char *read_holes(Stencil *stencil, Str text, bool skims, Arena *arena) {
  const char *at = text.ptr;
  const char *end = str_end(text);
  Term *next =
      arena_alloc(arena, (skims ? stencil->skim.slot_count : stencil->hole_count) * sizeof *next);
  for (Hole *hole = stencil->holes, *last = hole + stencil->hole_count; hole < last; hole++) {
    if (UNLIKELY(!bytes_start(at, end, hole->fixed))) return NULL;
    bool whole = !skims || hole->slot->is_wanted;
    Term *term = whole ? next++ : &hole->spare;
    at = read_hole(hole, at + hole->fixed.len, end, whole, arena, term);
    if (UNLIKELY(!at || (skims && whole && term->kind == TERM_BLANK))) return NULL;
    *hole->term = term;
  }
  return bytes_start(at, end, stencil->ending) ? at + stencil->ending.len : NULL;
}

FLATTEN NOINLINE static const char *skim(Stencil *stencil, Piece *piece) {
  const SkimPlan *plan = &stencil->skim;
  const char *end = read_holes(stencil, piece->text, true, piece->arena);
  if (!end) return NULL;
  Triple *triples = arena_alloc(piece->arena, plan->quad_count * sizeof *triples);
  for (size_t i = 0; i < plan->quad_count; i++) {
    const Place *quad = stencil->quads[plan->quads[i]];
    triples[i] = (Triple){*quad[0], *quad[1], *quad[2]};
  }
  piece->skimmed = (Skimmed){(*plan->time)->text, *plan->name, triples, plan->quad_count};
  return end;
}

static Slot *slot_at(const Stencil *stencil, Place place) {
  size_t number = (size_t)(place - stencil->terms);
  return number && number <= stencil->slot_count ? &stencil->slots[number - 1] : NULL;
}

static void want(Stencil *stencil, Place place) {
  Slot *slot = slot_at(stencil, place);
  stencil->skim.is_possible &= (*place)->kind != TERM_BLANK;
  stencil->skim.slot_count += slot && !slot->is_wanted;
  if (slot) slot->is_wanted = true;
}

// `quads` are those that it has just made.
NOINLINE static void plan_skim(Stencil *stencil, const Interest *interest, const Quad *quads) {
  const Quad *stamp = assemble_usual_stamp(quads, stencil->quad_count);
  SkimPlan *plan = &stencil->skim;
  *plan = (SkimPlan){*interest, true, stamp != NULL, .quads = plan->quads};
  if (!stamp) return;
  for (size_t i = 0; i < stencil->slot_count; i++) stencil->slots[i].is_wanted = false;
  plan->name = interest->names ? stencil->quads[stamp - quads][0] : stencil->terms;
  plan->time = stencil->quads[stamp - quads][2];
  if (interest->names) want(stencil, plan->name);
  if (!term_is_literal(stamp->triple.object)) plan->is_possible = false;
  for (uint32_t i = 0; i < stencil->quad_count; i++) {
    if (&quads[i] == stamp || !interest_covers(interest, quads[i].triple.predicate)) continue;
    plan->quads[plan->quad_count++] = i;
    want(stencil, stencil->quads[i][0]);
    want(stencil, stencil->quads[i][2]);
  }
}

static inline bool has_plan(const Stencil *stencil, const Interest *interest) {
  const SkimPlan *plan = &stencil->skim;
  return interest && plan->is_made && plan->interest.predicates == interest->predicates &&
         plan->interest.names == interest->names;
}

FLATTEN NOINLINE static const char *read_whole(Stencil *stencil, Piece *piece) {
  const char *end = read_holes(stencil, piece->text, false, piece->arena);
  if (!end) return NULL;
  quads_add_from(piece->quads, stencil->quads, stencil->quad_count);
  if (piece->interest && !has_plan(stencil, piece->interest))
    plan_skim(stencil, piece->interest,
              piece->quads->items + piece->quads->len - stencil->quad_count);
  return end;
}

const char *stencil_match(Stencil *stencil, Piece *piece) {
  return has_plan(stencil, piece->interest) && stencil->skim.is_possible
             ? skim(stencil, piece)
             : read_whole(stencil, piece);
}
