#include "engine/tap.h"

#include "base/hash.h"
#include "engine/ops/ops.h"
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

void facts_emit(const Facts *facts, Tap *const *taps, Weight weight) {
  for (size_t at = 0; at < facts->len;) {
    Rows *out = &taps[facts->words[at]]->op.out;
    rows_put(out, facts->words + at + 1, weight);
    at += 1 + out->width;
  }
}

void facts_mark(const Facts *facts, Tap *const *taps, Dictionary *dictionary) {
  for (size_t at = 0; at < facts->len;) {
    size_t width = taps[facts->words[at]]->op.out.width;
    dictionary_mark(dictionary, facts->words + at + 1, width);
    at += 1 + width;
  }
}

void facts_free(Facts *facts, Meter *meter) {
  meter_resize(meter, facts->words, facts->cap * sizeof(TermId), 0);
  *facts = (Facts){0};
}

static uint64_t bit_of(const Term *predicate) { return (uint64_t)1 << (predicate->hash >> 58); }

void tap_set_add(TapSet *set, Arena *arena, const Tap *tap) {
  const Term *predicate = tap->spec.constants[AT_PREDICATE];
  arena_push(arena, &set->taps, tap);
  set->wants_names |= tap->spec.only_names;
  set->wants_time |= predicate && term_is_iri(predicate, STR(GENERATED_AT_TIME));
  if (!tap->spec.only_names) set->predicates |= predicate ? bit_of(predicate) : UINT64_MAX;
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
  VEC_EACH(property, &useful->properties.terms.terms) set->predicates |= bit_of(*property);
  if (useful->classes.lists.len) set->predicates |= bit_of(set->type);
  if (useful->classes.lists.len || useful->properties.lists.len) set->entailments = useful;
}

// The reading of one element or static graph.
typedef struct {
  const TapSet *set;
  Evaluator *ev;
  Facts *facts;
  uint64_t scope; // of its blank nodes
  Value arrival;
  bool in_default, is_named;
  const Term *terms[POSITIONS];
  TermId ids[POSITIONS]; // of `terms`, once interned
} Reading;

static void set_term(Reading *reading, size_t position, const Term *term) {
  if (reading->terms[position] != term) reading->ids[position] = 0;
  reading->terms[position] = term;
}

static TermId intern_blank(const Reading *reading, const Term *blank) {
  // Two 64-bit hashes, so that no window is large enough to make two nodes collide.
  uint64_t halves[] = {reading->scope, blank->hash};
  char label[1 + 2 * 16] = "b";
  for (size_t i = 0; i < 4; i++) {
    uint64_t letters = (halves[i / 2] >> i % 2 * 4 & 0x0F0F0F0F0F0F0F0F) + 0x6161616161616161;
    memcpy(label + 1 + 8 * i, &letters, sizeof letters);
  }
  Term scoped = term_blank((Str){label, sizeof label}, STR_NONE);
  return dictionary_add(reading->ev->dictionary, &scoped);
}

static inline TermId id_at(Reading *reading, size_t position) {
  const Term *term = reading->terms[position];
  if (!reading->ids[position])
    reading->ids[position] = term->kind == TERM_BLANK
                                 ? intern_blank(reading, term)
                                 : dictionary_add(reading->ev->dictionary, term);
  return reading->ids[position];
}

static bool agrees(Reading *reading, const Tap *tap) {
  const TapSpec *spec = &tap->spec;
  for (size_t i = 0; i < POSITIONS; i++) {
    const Term *wanted = spec->columns[i] < 0 ? spec->constants[i]
                                              : reading->terms[tap->positions[spec->columns[i]]];
    if (wanted && !term_eq(wanted, reading->terms[i])) return false;
  }
  return true;
}

static inline void match(Reading *reading, const Tap *tap) {
  const TapSpec *spec = &tap->spec;
  if (!(spec->in_graph ? reading->is_named : reading->in_default) ||
      (!tap->is_plain && !agrees(reading, tap)))
    return;
  Facts *facts = reading->facts;
  if (UNLIKELY(facts->len + POSITIONS + 2 > facts->cap)) {
    size_t cap = facts->cap * 2 + 16;
    facts->words = meter_resize(reading->ev->meter, facts->words, facts->cap * sizeof(TermId),
                                cap * sizeof(TermId));
    facts->cap = cap;
  }
  TermId *row = facts->words + facts->len + 1;
  size_t terms = tap->op.out.width - spec->with_arrival;
  facts->len += 1 + tap->op.out.width;
  row[-1] = tap->index;
  for (size_t i = 0; i < terms; i++) row[i] = id_at(reading, tap->positions[i]);
  if (spec->with_arrival)
    row[terms] = reading->arrival.id =
        dictionary_add_value(reading->ev->dictionary, &reading->arrival);
}

// An annotation matches only patterns that name its predicate.
static inline void match_taps(Reading *reading, const Triple *triple, bool is_annotation,
                              bool is_hidden) {
  set_term(reading, AT_SUBJECT, triple->subject);
  set_term(reading, AT_PREDICATE, triple->predicate);
  set_term(reading, AT_OBJECT, triple->object);
  VEC_EACH(tap, &reading->set->taps) {
    const Term *predicate = (*tap)->spec.constants[AT_PREDICATE];
    if (is_hidden && !(*tap)->spec.constants[AT_OBJECT]) continue;
    if (predicate ? predicate->hash == triple->predicate->hash
                  : !is_annotation && !(*tap)->spec.only_names)
      match(reading, *tap);
  }
}

static void match_consequences(Reading *reading, const Triple *triple, bool is_annotation,
                               const Consequences *consequences) {
  for (size_t i = 0; consequences && i < consequences->len; i++) {
    const Consequence *next = &consequences->items[i];
    Triple inferred = {next->inverse ? triple->object : triple->subject,
                       next->class ? reading->set->type : next->property,
                       next->class     ? next->class
                       : next->inverse ? triple->subject
                                       : triple->object};
    if (!term_is_literal(inferred.subject))
      match_taps(reading, &inferred, is_annotation, next->hidden);
  }
}

static inline void match_triple(Reading *reading, const Triple *triple, bool is_annotation) {
  const TapSet *set = reading->set;
  if (!(set->predicates & bit_of(triple->predicate))) return;
  match_taps(reading, triple, is_annotation, false);
  if (!set->entailments) return;
  match_consequences(reading, triple, is_annotation,
                     triple->predicate->hash == set->type->hash
                         ? premises_find(&set->entailments->classes, triple->object)
                         : premises_find(&set->entailments->properties, triple->predicate));
}

static void match_name(Reading *reading) {
  VEC_EACH(tap, &reading->set->taps)
    if ((*tap)->spec.only_names) match(reading, *tap);
}

static void match_timestamp(Reading *reading, const Element *element) {
  Buf *text = &reading->ev->text;
  text->len = 0;
  value_write(text,
              &(Value){.type = VALUE_DATE_TIME, .moment = {.time = element->time, .zoned = true}});
  Term predicate = term_iri(STR(GENERATED_AT_TIME));
  Term time = term_literal(buf_str(text), STR(XSD "dateTime"));
  match_triple(reading, &(Triple){element->name, &predicate, &time}, true);
}

void tap_set_warm(const TapSet *set, const Dictionary *dictionary, const Element *elements,
                  size_t count) {
  uint64_t hashes[128];
  size_t found = 0;
  for (const Element *element = elements; element < elements + count; element++) {
    const Term *subject = NULL;
    for (size_t i = 0; i < element->size && found + 2 <= COUNT_OF(hashes); i++) {
      const Triple *triple = &element->triples[i];
      if (!(set->predicates & bit_of(triple->predicate))) continue;
      if (triple->subject != subject) hashes[found++] = (subject = triple->subject)->hash;
      hashes[found++] = triple->object->hash;
    }
  }
  dictionary_warm(dictionary, hashes, found);
}

void tap_set_match_element(const TapSet *set, Evaluator *ev, const Element *element, size_t input,
                           int64_t position, Facts *facts) {
  Value arrival =
      value_integer((Int128)element->time * ((Int128)1 << ARRIVAL_POSITION_BITS) + position);
  Reading reading = {set,     ev,   facts, (uint64_t)position * QUERY_MAX_WINDOWS + input,
                     arrival, true, true,  {element->name},
                     {0}};
  if (set->wants_names) match_name(&reading);
  for (size_t i = 0; i < element->size; i++)
    match_triple(&reading, &element->triples[i], i >= element->graph_size);
  if (set->wants_time) match_timestamp(&reading, element);
}

void tap_set_match_dataset(const TapSet *set, Evaluator *ev, const Dataset *dataset, Facts *facts) {
  for (size_t i = 0; set->taps.len && i < dataset->len; i++) {
    const DatasetGraph *entry = &dataset->items[i];
    const Graph *scope = entry->graph->sibling ? entry->graph->sibling : entry->graph;
    size_t first = 0;
    while (dataset->items[first].graph != scope) first++;
    Term name = term_iri(entry->name);
    Reading reading = {set,
                       ev,
                       facts,
                       UINT64_MAX - first,
                       VALUE_NONE,
                       entry->in_default,
                       entry->name.ptr != NULL,
                       {&name},
                       {0}};
    match_name(&reading);
    for (size_t t = 0; t < entry->graph->triples.len && meter_tick(ev->meter); t++)
      match_triple(&reading, &entry->graph->triples.items[t], false);
  }
}
