#include "engine/tap.h"

#include "base/hash.h"
#include "rdf/vocab.h"

Tap *tap_new(const Workshop *shop, const TapSpec *spec, Flow flow) {
  static const OpClass class = {.name = "match"};
  int last = -1;
  for (size_t i = 0; i < POSITIONS; i++) last = MAX(last, spec->columns[i]);
  Tap *tap = op_new(shop, &class, sizeof *tap, last + 1 + spec->with_arrival);
  tap->spec = *spec;
  tap->op.flow = flow;
  tap->is_plain = true;
  for (int i = 0, filled = 0; i < POSITIONS; i++) {
    if (spec->columns[i] == filled)
      tap->positions[filled++] = (uint8_t)i;
    else if (spec->columns[i] >= 0 || (spec->constants[i] && i != AT_PREDICATE))
      tap->is_plain = false;
  }
  op_sign(&tap->op, (uint64_t)spec->source.windows << 4 | spec->source.statics << 3 |
                        spec->in_graph << 2 | spec->only_names << 1 | spec->with_arrival);
  for (size_t i = 0; i < POSITIONS; i++)
    op_sign(&tap->op, spec->constants[i] ? spec->constants[i]->hash : (uint64_t)spec->columns[i]);
  return tap;
}

static bool is_pair(const Tap *tap) {
  const TapSpec *spec = &tap->spec;
  return tap->is_plain && spec->constants[AT_PREDICATE] && !spec->in_graph &&
         spec->columns[AT_SUBJECT] == 0 && spec->columns[AT_OBJECT] == 1 && tap->op.out.width == 2;
}

void tap_set_add(TapSet *set, Arena *arena, const Tap *tap) {
  const Term *predicate = tap->spec.constants[AT_PREDICATE];
  arena_push(arena, &set->taps, tap);
  set->wants_names |= tap->spec.only_names;
  set->wants_time |= predicate && term_is_iri(predicate, STR(GENERATED_AT_TIME));
  for (size_t i = 0; i < PREDICATE_BUCKETS && !tap->spec.only_names; i++) {
    if (predicate && i != predicate_bucket(predicate)) continue;
    bool is_alone = !set->buckets[i].len;
    set->pairs[i] = predicate && is_alone && is_pair(tap)
                        ? (PairTap){predicate->hash, fact_head(tap)}
                        : (PairTap){0};
    arena_push(arena, &set->buckets[i], tap);

    set->predicates |= (uint64_t)1 << i;
  }
}

static void add_premise(TapSet *set, const Term *predicate) {
  set->predicates |= (uint64_t)1 << predicate_bucket(predicate);
  set->pairs[predicate_bucket(predicate)] = (PairTap){0};
}

static bool may_match(const TapSet *set, const Consequence *consequence) {
  const Term *predicate = consequence->class ? set->type : consequence->property;
  VEC_EACH(tap, &set->taps) {
    const Term *const *wanted = (*tap)->spec.constants;
    if ((*tap)->spec.only_names ||
        (wanted[AT_PREDICATE] && !term_eq(wanted[AT_PREDICATE], predicate)))
      continue;
    if (!consequence->class ||
        (wanted[AT_OBJECT] ? term_eq(wanted[AT_OBJECT], consequence->class) : !consequence->hidden))
      return true;
  }
  return false;
}

static void keep_useful(TapSet *set, Arena *arena, const Premises *all, Premises *useful) {
  for (size_t i = 0; i < all->lists.len; i++)
    VEC_EACH(consequence, &all->lists.items[i])
      if (may_match(set, consequence))
        premises_add(useful, arena, all->terms.terms.items[i], *consequence);
}

void tap_set_entail(TapSet *set, Arena *arena, const Entailments *entailments) {
  Entailments *useful = entailments_new(arena);
  set->type = term_new(arena, term_iri(STR(RDF "type")));
  keep_useful(set, arena, &entailments->properties, &useful->properties);
  keep_useful(set, arena, &entailments->classes, &useful->classes);
  VEC_EACH(property, &useful->properties.terms.terms) add_premise(set, *property);
  if (useful->classes.lists.len) add_premise(set, set->type);
  if (useful->classes.lists.len || useful->properties.lists.len) set->entailments = useful;
}
