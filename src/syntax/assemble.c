#include "syntax/assemble.h"

#include "base/bytes.h"
#include "rdf/time.h"
#include "rdf/vocab.h"

// How many links away from an element's name a description is still followed to it.
#define ANNOTATION_DEPTH 16

ALWAYS_INLINE bool is_generated_at(const Term *predicate) {
  // A producer that forgets to declare the prefix still means the same, as does C-SPARQL's.
  return (predicate->kind == TERM_IRI && text_equal(predicate->text, STR(GENERATED_AT_TIME))) ||
         term_is_iri(predicate, STR("prov:generatedAtTime")) ||
         term_is_iri(predicate, STR(PROV "generatedAt")) ||
         term_is_iri(predicate, STR("prov:generatedAt"));
}

static bool time_rules_match(const TimeRules *rules, const Term *predicate) {
  return rules->predicate.ptr ? term_is_iri(predicate, rules->predicate)
                              : is_generated_at(predicate);
}

static bool take_time(Element *element, const Term *literal, const TimeRules *rules, Error *err) {
  Time time = 0;
  if (!timestamp_parse(literal->text, rules->zone, &time, err)) return false;
  if (element->time != NO_TIME && element->time != time)
    return fail(err, ERROR_INVALID, "the element has two timestamps, %s and %s",
                timestamp_text(element->time).text, timestamp_text(time).text);
  element->time = time;
  return true;
}

// A timestamp may also stand inside the graph: on its name or, for a predicate that the stream
// chose, on any subject, in which case the latest counts.
static bool find_inner_time(Element *element, const TimeRules *rules, Error *err) {
  Time latest = NO_TIME;
  for (const Triple *triple = element->triples; triple < element->triples + element->graph_size;
       triple++) {
    if (!time_rules_match(rules, triple->predicate) ||
        !(rules->predicate.ptr || term_eq(triple->subject, element->name)))
      continue;
    element->time = NO_TIME;
    if (!take_time(element, triple->object, rules, err)) return false;
    latest = MAX(latest, element->time);
  }
  element->time = latest;
  return true;
}

// prov:generatedAtTime always carries the element's timestamp onwards. Where the stream takes that
// from another predicate, the element's own value of it is kept as dcterms:created.
static Triple annotation(Triple triple, const Term *name, Arena *arena) {
  if (is_generated_at(triple.predicate) && term_eq(triple.subject, name))
    triple.predicate = term_new(arena, term_iri(STR(DCTERMS "created")));
  return triple;
}

// Makes one element of all the quads. Without a name they are a plain graph.
static bool add_element(QuadSpan span, const Term *name, const TimeRules *rules, Elements *out,
                        Error *err) {
  static _Thread_local TermMould unnamed;
  if (!unnamed.kind) unnamed = term_mould(&(Term){.tag = STR("unnamed"), .kind = TERM_BLANK});
  Element element = {name ? name : term_cast_in(&out->arena, &unnamed, STR("element")), NO_TIME,
                     arena_alloc(&out->arena, span.count * sizeof(Triple)),
                     .line = span.lines ? span.lines[0] : span.line};
  const Quad *end = span.quads + span.count;
  const Quad *first_outside = end;
  const Quad *last_outside = span.quads;
  Triple *next = element.triples;
  for (const Quad *quad = span.quads; quad < end; quad++) {
    if (!quad->graph && name) {
      first_outside = MIN(first_outside, quad);
      last_outside = quad;
    } else if (quad->triple.subject) {
      *next++ = quad->triple;
    }
  }
  element.graph_size = element.size = (uint32_t)(next - element.triples);

  bool ok = true;
  for (const Quad *quad = first_outside; ok && quad <= last_outside; quad++) {
    if (quad->graph) continue;
    bool is_time =
        time_rules_match(rules, quad->triple.predicate) && term_eq(quad->triple.subject, name);
    if (is_time) ok = take_time(&element, quad->triple.object, rules, err);
    if (!is_time || rules->predicate.ptr)
      element.triples[element.size++] = annotation(quad->triple, name, &out->arena);
    if (!ok && span.lines) element.line = span.lines[quad - span.quads];
  }
  if (ok && element.time == NO_TIME) ok = find_inner_time(&element, rules, err);
  if (ok)
    vec_push(&out->list, element);
  else
    err->line = element.line;
  return ok;
}

typedef struct {
  TermSet subjects; // the graphs' names first, then what their annotations mention
  VEC(size_t) owners;
} Ownership;

static void claim(Ownership *ownership, const Term *term, size_t owner) {
  if (!term_is_literal(term) && term_set_add(&ownership->subjects, term) == ownership->owners.len)
    vec_push(&ownership->owners, owner);
}

// Finds for each quad the number of its element's name; `names` stands for no element.
static size_t find_owners(QuadSpan span, const TimeRules *rules, Ownership *ownership,
                          size_t *owners) {
  for (size_t i = 0; i < span.count; i++) {
    const Quad *quad = &span.quads[i];
    bool names_one = quad->graph || time_rules_match(rules, quad->triple.predicate);
    if (names_one)
      claim(ownership, quad->graph ? quad->graph : quad->triple.subject, ownership->owners.len);
  }
  size_t names = ownership->owners.len;
  for (size_t pass = 0, known = 0; pass < ANNOTATION_DEPTH && known < ownership->owners.len;
       pass++) {
    known = ownership->owners.len;
    for (size_t i = 0; i < span.count; i++) {
      const Quad *quad = &span.quads[i];
      size_t found =
          term_set_find(&ownership->subjects, quad->graph ? quad->graph : quad->triple.subject);
      owners[i] = found == TERM_ABSENT ? names : ownership->owners.items[found];
      if (!quad->graph && found != TERM_ABSENT) claim(ownership, quad->triple.object, owners[i]);
    }
  }
  return names;
}

__attribute__((noinline)) static bool add_many(QuadSpan span, bool is_plain, const TimeRules *rules,
                                               Elements *out, Error *err) {
  Arena scratch = {0};
  Ownership ownership = {0};
  size_t *owners = ARENA_ARRAY(&scratch, size_t, span.count);
  size_t names = find_owners(span, rules, &ownership, owners);

  for (size_t i = 0; is_plain && i < span.count; i++)
    if (owners[i] == names) owners[i] = 0; // what no timestamp leads to comes with the first

  // A counting sort by owner. Afterwards ends[n] is where the quads of owner n end.
  size_t *ends = ARENA_ARRAY(&scratch, size_t, names + 2);
  Quad *sorted = ARENA_ARRAY(&scratch, Quad, span.count);
  size_t *lines = ARENA_ARRAY(&scratch, size_t, span.count);
  for (size_t i = 0; i < span.count; i++) ends[owners[i] + 1]++;
  for (size_t n = 0; n <= names; n++) ends[n + 1] += ends[n];
  for (size_t i = 0; i < span.count; i++) {
    lines[ends[owners[i]]] = span.lines ? span.lines[i] : span.line;
    sorted[ends[owners[i]]++] = span.quads[i];
  }
  bool ok = true;
  for (size_t n = 0, start = 0; ok && n <= names; start = ends[n++]) {
    QuadSpan own = {sorted + start, ends[n] - start, lines + start, 0};
    if (own.count)
      ok = add_element(own, n < names && !is_plain ? ownership.subjects.terms.items[n] : NULL,
                       rules, out, err);
  }
  term_set_free(&ownership.subjects);
  vec_free(&ownership.owners);
  arena_free(&scratch);
  return ok;
}

NOINLINE static bool add_any(QuadSpan span, const TimeRules *rules, Elements *out, Error *err) {
  const Term *name = NULL;
  for (size_t i = 0; i < span.count; i++) {
    const Term *graph = span.quads[i].graph;
    if (graph == name || !graph) continue;
    if (name && !term_eq(graph, name)) return add_many(span, false, rules, out, err);
    name = graph;
  }
  if (UNLIKELY(!name && rules->splits && rules->predicate.ptr))
    return add_many(span, true, rules, out, err);
  return !span.count || add_element(span, name, rules, out, err);
}

inline const Quad *assemble_usual_stamp(const Quad *quads, size_t count) {
  const Quad *stamp = quads[0].graph ? &quads[count - 1] : quads;
  const Quad *graph = quads[0].graph ? quads : quads + 1;
  if (count < 2 || stamp->graph || !is_generated_at(stamp->triple.predicate)) return NULL;
  for (size_t i = 0; i < count - 1; i++)
    if (graph[i].graph != stamp->triple.subject || !graph[i].triple.subject) return NULL;
  return stamp;
}

static inline bool add_usual(const QuadSpan *span, const TimeRules *rules, Elements *out,
                             Error *err) {
  const Quad *stamp = assemble_usual_stamp(span->quads, span->count);
  Time time = 0;
  if (!stamp || !timestamp_parse(stamp->triple.object->text, rules->zone, &time, err)) return false;
  const Quad *graph = span->quads + (stamp == span->quads);
  uint32_t size = (uint32_t)span->count - 1;
  Triple *triples = arena_alloc(&out->arena, size * sizeof(Triple));
  for (size_t i = 0; i < size; i++) triples[i] = graph[i].triple;
  vec_push(&out->list, (Element){stamp->triple.subject, time, triples, size, size, span->line});
  return true;
}

bool assemble_elements(QuadSpan span, const TimeRules *rules, Elements *out, Error *err) {
  return (span.count > 1 && !span.lines && !rules->predicate.ptr &&
          add_usual(&span, rules, out, err)) ||
         add_any(span, rules, out, err);
}

// Whether a default-graph quad describes something that the run's annotations have mentioned.
static bool is_mentioned(const Quad *quads, size_t index) {
  enum { LOOK_BACK = 64 };
  for (size_t i = index; i-- > 0 && index - i < LOOK_BACK;)
    if (!quads[i].graph && (term_eq(quads[i].triple.object, quads[index].triple.subject) ||
                            term_eq(quads[i].triple.subject, quads[index].triple.subject)))
      return true;
  return false;
}

size_t assemble_measure_run(const Quad *quads, size_t count, const TimeRules *rules,
                            bool *regular) {
  const Term *name = quads[0].graph ? quads[0].graph : quads[0].triple.subject;
  bool has_time = false;
  bool has_graph = false;
  size_t size = 0;
  for (; size < count; size++) {
    const Quad *quad = &quads[size];
    bool is_time = !quad->graph && time_rules_match(rules, quad->triple.predicate);
    bool is_own = term_eq(quad->graph ? quad->graph : quad->triple.subject, name);
    if (!is_own && (quad->graph || is_time || !is_mentioned(quads, size))) break;
    // A name that is used again starts again with whichever part came first.
    if (has_time && has_graph && (quads[0].graph ? quad->graph != NULL : is_time)) break;
    has_time |= is_time;
    has_graph |= quad->graph != NULL;
  }
  *regular = has_time && has_graph;
  return size;
}
