#include "evaluate.h"

#include "reading.h"
#include "targets.h"

#include "base/random.h"
#include "engine/explain.h"
#include "engine/report.h"
#include "reason/atoms.h"

enum { ROUNDS = 4, MAX_TRIPLES = 24, MAX_REPORTS = 12, MAX_POLLS = 10 };

static const struct {
  const char *text, *datatype;
} literals[] = {
    {"1", XSD "integer"},
    {"-9223372036854775807", XSD "integer"},
    {"2.5", XSD "decimal"},
    {"1e308", XSD "double"},
    {"NaN", XSD "double"},
    {"true", XSD "boolean"},
    {"caf\xC3\xA9", ""},
    {"", ""},
    {"2027-01-31T10:00:00Z", XSD "dateTime"},
    {"PT1S", XSD "dayTimeDuration"},
    {"POINT(10 56)", "http://www.opengis.net/ont/geosparql#wktLiteral"},
};

typedef struct {
  Arena arena;
  uint64_t random;
  VEC(Triple) triples;
} Maker;

// Variables mostly stand for one of two nodes, so that patterns join.
static const Term *make_term(Maker *m, Atom atom, bool may_be_literal) {
  if (atom.term) return atom.term;
  size_t choice = random_next(&m->random) % (2 * COUNT_OF(literals));
  if (!may_be_literal || choice >= COUNT_OF(literals))
    return term_new(&m->arena, term_iri(choice % 2 ? STR("urn:a") : STR("urn:b")));
  return term_new(&m->arena,
                  term_literal(str_of(literals[choice].text), str_of(literals[choice].datatype)));
}

static void make_triple(Maker *m, const TriplePattern *pattern, const Path *path) {
  if (m->triples.len == MAX_TRIPLES) return;
  if (path && path->left) {
    make_triple(m, pattern, path->left);
    if (path->right) make_triple(m, pattern, path->right);
    return;
  }
  Triple triple;
  triple.subject = make_term(m, pattern->subject, false);
  triple.predicate = make_term(m, path ? (Atom){path->iri} : pattern->predicate, false);
  triple.object = make_term(m, pattern->object, true);
  if (!term_is_literal(triple.subject)) arena_push(&m->arena, &m->triples, triple);
}

static void make_matches(Maker *m, const Pattern *pattern) {
  if (!pattern) return;
  VEC_EACH(triple, &pattern->triples) make_triple(m, triple, triple->path);
  make_matches(m, pattern->left);
  make_matches(m, pattern->right);
}

static Element make_element(Maker *m, const Query *query, Time time) {
  m->triples.len = 0;
  make_matches(m, query->root);
  VEC_EACH(definition, &query->definitions) make_matches(m, definition->body);
  uint32_t size = (uint32_t)m->triples.len;
  return (Element){element_mint(BASE, time, &m->arena), time,
                   arena_copy(&m->arena, m->triples.items, size * sizeof(Triple)), size, size};
}

static void load_statics(Engine *engine, Maker *m, const Query *query) {
  Graph *graph = graph_new();
  for (int round = 0; round < 2; round++) {
    Element element = make_element(m, query, 0);
    for (size_t i = 0; i < element.size; i++) graph_add(graph, &element.triples[i]);
  }
  Dataset dataset = {0};
  dataset_add(&dataset, graph, STR("urn:a"), true);
  graph_release(graph);
  engine_set_dataset(engine, &dataset);
}

static void feed(Engine *engine, Maker *m, const Query *query, const Element *given, size_t count) {
  for (size_t input = 0; input < query->streams.len; input++) {
    engine_push_all(engine, input, given, count, 0);
    Time step = MIN(MAX(query->windows.items[input].step, SECOND), DAY);
    for (int round = 0; round < ROUNDS; round++) {
      Element element = make_element(m, query, step * round * round / 2);
      engine_push(engine, input, &element, (int64_t)count + round);
    }
  }
  engine_finish(engine);
}

static void write_reports(Engine *engine, const Query *query, Buf *out) {
  Error err = {0};
  ReportWriter writer = {
      query, query->form == FORM_CONSTRUCT || query->unit ? FORMAT_JSONLD : FORMAT_JSON, out, BASE};
  for (int i = 0; i < MAX_REPORTS; i++) {
    StepResult step = engine_step(engine, &err);
    if (!succeeded(step != STEP_FAILED, &err) || step == STEP_WAITING) break;
    const Solutions *solutions = engine_solutions(engine, 0);
    if (solutions->count > 100) continue;
    if (query->unit)
      atoms_write(out, query, solutions, &(LogClock){query->unit, .style = CLOCK_DATES});
    Elements elements = {0};
    report_to_elements(query, solutions, BASE, &elements);
    check_round_trip(&elements);
    elements_free(&elements);
    if (!succeeded(report_write(&writer, solutions, &err), &err)) break;
  }
  report_writer_free(&writer);
}

// A query may be costly, but then it must keep asking whether to stop.
static bool should_stop(void *self, Error *reason) {
  int *polls = self;
  return ++*polls > MAX_POLLS && !fail(reason, ERROR_LIMIT, "that is enough");
}

static bool answer(UNUSED void *self, UNUSED Str endpoint, UNUSED Str query, Buf *out,
                   UNUSED Error *err) {
  buf_add_text(out, "{\"head\": {\"vars\": []}, \"results\": {\"bindings\": [{}]}}");
  return true;
}

void evaluate(const Query *query, const Element *given, size_t count) {
  Error err = {0};
  int polls = 0;
  EngineOptions options = {{16 * MIB, should_stop, &polls}, {answer}};
  Engine *engine = engine_new(&query, 1, &options, &err);
  if (!succeeded(engine, &err)) return;
  Buf out = {0};
  explain_as_text(&out, query, engine_plan(engine));
  Maker maker = {0};
  load_statics(engine, &maker, query);
  feed(engine, &maker, query, given, count);
  write_reports(engine, query, &out);
  engine_free(engine);
  arena_free(&maker.arena);
  buf_free(&out);
}
