#include "engine/matcher.h"

#include "engine/ops/ops.h"
#include "rdf/vocab.h"

// The reading of one element or static graph.
typedef struct {
  Matcher *matcher;
  const TapSet *set;
  Facts *facts;
  uint64_t scope; // of its blank nodes
  const Term *graph;
  bool in_default, is_named;
  Time time;
  int64_t position;
  TermId arrival;      // once interned
  const Term *subject; // the latest that is waiting, which the next triple is likely to share
  size_t subject_number;
} Reading;

void matcher_settle(Matcher *matcher) {
  TermId ids[MATCHER_ROOM];
  dictionary_add_all(matcher->ev->dictionary, matcher->terms, matcher->term_count, ids);
  for (size_t i = 0; i < matcher->cell_count; i++) *matcher->cells[i] = ids[*matcher->cells[i]];
  matcher->term_count = matcher->cell_count = 0;
}

NOINLINE static const Term *scope_blank(const Reading *reading, const Term *blank, size_t number) {
  // Two 64-bit hashes, so that no window is large enough to make two nodes collide.
  uint64_t halves[] = {reading->scope, blank->hash};
  __typeof__(&reading->matcher->blanks[0]) scoped = &reading->matcher->blanks[number];
  scoped->label[0] = 'b';
  for (size_t i = 0; i < 4; i++) {
    uint64_t letters = (halves[i / 2] >> i % 2 * 4 & 0x0F0F0F0F0F0F0F0F) + 0x6161616161616161;
    memcpy(scoped->label + 1 + 8 * i, &letters, sizeof letters);
  }
  scoped->term = term_blank((Str){scoped->label, sizeof scoped->label}, STR_NONE);
  return &scoped->term;
}

static inline void put_term(const Reading *reading, size_t number, const Term *term) {
  Matcher *matcher = reading->matcher;
  if (term->kind == TERM_BLANK) term = scope_blank(reading, term, number);
  dictionary_expect(matcher->ev->dictionary, term);
  matcher->terms[number] = term;
}

static inline size_t add_term(const Reading *reading, const Term *term) {
  put_term(reading, reading->matcher->term_count, term);
  return reading->matcher->term_count++;
}

static inline size_t add_subject(Reading *reading, const Term *subject) {
  if (subject != reading->subject) reading->subject_number = add_term(reading, subject);
  reading->subject = subject;
  return reading->subject_number;
}

static inline void put_cell(Matcher *matcher, TermId *cell, size_t number) {
  *cell = (TermId)number;
  matcher->cells[matcher->cell_count++] = cell;
}

#define LONGEST_FACT (POSITIONS + 2)

// Settling also comes before the facts move, since cells point into them.
NOINLINE static void make_room(Reading *reading) {
  Facts *facts = reading->facts;
  bool moves = facts->len + LONGEST_FACT > facts->cap;
  if (facts->len || reading->matcher->cell_count + POSITIONS > MATCHER_ROOM) {
    matcher_settle(reading->matcher);
    reading->subject = NULL;
  }
  if (!moves) return;
  size_t cap = facts->cap * 2 + 16;
  facts->words = meter_resize(reading->matcher->ev->meter, facts->words,
                              facts->cap * sizeof(TermId), cap * sizeof(TermId));
  facts->cap = cap;
}

static inline TermId *add_fact(Reading *reading, const Tap *tap) {
  Facts *facts = reading->facts;
  if (UNLIKELY(facts->len + LONGEST_FACT > facts->cap ||
               reading->matcher->cell_count + POSITIONS > MATCHER_ROOM))
    make_room(reading);
  TermId *fact = facts->words + facts->len;
  facts->len += 1 + tap->op.out.width;
  *fact = fact_head(tap);
  return fact + 1;
}

static bool agrees(const Tap *tap, const Term *const terms[POSITIONS]) {
  const TapSpec *spec = &tap->spec;
  for (size_t i = POSITIONS; i-- > 0;) {
    const Term *wanted =
        spec->columns[i] < 0 ? spec->constants[i] : terms[tap->positions[spec->columns[i]]];
    if (wanted && !term_eq(wanted, terms[i])) return false;
  }
  return true;
}

static TermId arrival_of(Reading *reading) {
  Value order = value_integer((Int128)reading->time * ((Int128)1 << ARRIVAL_POSITION_BITS) +
                              reading->position);
  if (!reading->arrival && reading->time != NO_TIME)
    reading->arrival = dictionary_add_value(reading->matcher->ev->dictionary, &order);
  return reading->arrival;
}

static void match(Reading *reading, const Tap *tap, const Triple *triple) {
  const TapSpec *spec = &tap->spec;
  const Term *terms[] = {reading->graph, triple->subject, triple->predicate, triple->object};
  if (!(spec->in_graph ? reading->is_named : reading->in_default) ||
      (!tap->is_plain && !agrees(tap, terms)))
    return;
  TermId *row = add_fact(reading, tap);
  size_t count = tap->op.out.width - spec->with_arrival;
  for (size_t i = 0; i < count; i++)
    put_cell(reading->matcher, &row[i],
             tap->positions[i] == AT_SUBJECT ? add_subject(reading, triple->subject)
                                             : add_term(reading, terms[tap->positions[i]]));
  if (spec->with_arrival) row[count] = arrival_of(reading);
}

// An annotation matches only patterns that name its predicate.
NOINLINE static void match_taps(Reading *reading, const Triple *triple, bool is_annotation,
                                bool is_hidden) {
  VEC_EACH(entry, &reading->set->buckets[predicate_bucket(triple->predicate)]) {
    const Tap *tap = *entry;
    const Term *predicate = tap->spec.constants[AT_PREDICATE];
    if ((is_hidden && !tap->spec.constants[AT_OBJECT]) ||
        (predicate ? predicate->hash != triple->predicate->hash : is_annotation))
      continue;
    match(reading, tap, triple);
  }
}

NOINLINE static void match_consequences(Reading *reading, const Triple *triple,
                                        bool is_annotation) {
  const TapSet *set = reading->set;
  const Consequences *consequences =
      triple->predicate->hash == set->type->hash
          ? premises_find(&set->entailments->classes, triple->object)
          : premises_find(&set->entailments->properties, triple->predicate);
  for (size_t i = 0; consequences && i < consequences->len; i++) {
    const Consequence *next = &consequences->items[i];
    Triple inferred = {next->inverse ? triple->object : triple->subject,
                       next->class ? set->type : next->property,
                       next->class     ? next->class
                       : next->inverse ? triple->subject
                                       : triple->object};
    if (!term_is_literal(inferred.subject))
      match_taps(reading, &inferred, is_annotation, next->hidden);
  }
}

// Does what match_taps would, with its counts in registers, for as long as the taps are pairs and
// there is room. Returns the first triple that it leaves.
ALWAYS_INLINE const Triple *match_pairs(const Reading *reading, const Triple *triple,
                                        const Triple *end) {
  Matcher *matcher = reading->matcher;
  const TapSet *set = reading->set;
  Facts *facts = reading->facts;
  size_t words = facts->len;
  size_t cells = matcher->cell_count;
  size_t terms = matcher->term_count;
  size_t subject = 0;
  for (const Term *last = NULL; triple < end; triple++) {
    size_t bucket = predicate_bucket(triple->predicate);
    PairTap pair = set->pairs[bucket];
    if (pair.head ? pair.predicate != triple->predicate->hash : !(set->predicates >> bucket & 1))
      continue;
    if (!pair.head || words + 3 > facts->cap || cells + 2 > MATCHER_ROOM) break;
    if (triple->subject != last) put_term(reading, subject = terms++, last = triple->subject);
    put_term(reading, terms, triple->object);
    TermId *fact = facts->words + words;
    fact[0] = pair.head;
    fact[1] = (TermId)subject;
    fact[2] = (TermId)terms++;
    matcher->cells[cells++] = &fact[1];
    matcher->cells[cells++] = &fact[2];
    words += 3;
  }
  facts->len = words;
  matcher->cell_count = cells;
  matcher->term_count = terms;
  return triple;
}

// Those from `graph_size` on are annotations.
ALWAYS_INLINE void match_triples(Reading *reading, const Triple *triples, size_t graph_size,
                                 size_t size) {
  if (!size) return;
  const Triple *end = triples + size;

  for (const Triple *triple = triples; triple < end; triple++) {
    if (reading->in_default && (triple = match_pairs(reading, triple, end)) == end) break;
    match_taps(reading, triple, triple >= triples + graph_size, false);
    if (reading->set->entailments)
      match_consequences(reading, triple, triple >= triples + graph_size);
  }
}

static void match_name(Reading *reading) {
  VEC_EACH(tap, &reading->set->taps)
    if ((*tap)->spec.only_names) match(reading, *tap, &(Triple){0});
}

NOINLINE static void match_timestamp(Reading *reading) {
  Buf *text = &reading->matcher->ev->text;
  text->len = 0;
  Value value = value_date_time(reading->time);
  value_write(text, &value);
  Term predicate = term_iri(STR(GENERATED_AT_TIME));
  Term time = term_literal(buf_str(text), STR(XSD "dateTime"));
  match_triples(reading, &(Triple){reading->graph, &predicate, &time}, 0, 1);
  matcher_settle(reading->matcher);
}

void matcher_add_element(Matcher *matcher, const TapSet *set, const Element *element, size_t input,
                         int64_t position, Facts *facts) {
  Reading reading = {matcher,       set,  facts, (uint64_t)position * QUERY_MAX_WINDOWS + input,
                     element->name, true, true,  element->time,
                     position};
  if (set->wants_names) match_name(&reading);
  match_triples(&reading, element->triples, element->graph_size, element->size);
  if (set->wants_time) match_timestamp(&reading);
}

void matcher_add_dataset(Matcher *matcher, const TapSet *set, const Dataset *dataset,
                         Facts *facts) {
  for (size_t i = 0; set->taps.len && i < dataset->len; i++) {
    const DatasetGraph *entry = &dataset->items[i];
    const Graph *scope = entry->graph->sibling ? entry->graph->sibling : entry->graph;
    size_t first = 0;
    while (dataset->items[first].graph != scope) first++;
    Term name = term_iri(entry->name);
    Reading reading = {
        matcher, set, facts, UINT64_MAX - first, &name, entry->in_default, entry->name.ptr != NULL,
        NO_TIME};
    match_name(&reading);
    for (size_t t = 0; t < entry->graph->triples.len && meter_tick(matcher->ev->meter); t++)
      match_triples(&reading, &entry->graph->triples.items[t], 1, 1);
    matcher_settle(matcher);
  }
}
