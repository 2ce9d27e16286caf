#include "engine/report.h"

#include "base/map.h"
#include "rdf/vocab.h"

// The positions of a template, resolved against the report's columns.
typedef struct {
  const Term *term;
  int column; // or -1
} Place;

typedef struct {
  const Solutions *solutions;
  Elements *out;
  VEC(Place) places;  // three to a triple
  VEC(size_t) starts; // for rules: where the places of each shown predicate start, and the last end
  VEC(Triple) triples;
  size_t size; // an upper bound on the JSON-LD of `triples`
  Map seen;    // a constructed graph is a set; rows of SELECT never repeat a triple
  bool is_set;
} Builder;

static Place place_of(const Query *query, Atom atom) {
  const Vars *vars = &query->root->vars;
  for (size_t i = 0; !atom.term && i < vars->len; i++)
    if (vars->items[i] == atom.var) return (Place){NULL, (int)i};
  return (Place){atom.term, -1};
}

static void add_template(Builder *builder, const Query *query, const TriplePatterns *template) {
  VEC_EACH(triple, template) {
    const Atom atoms[] = {triple->subject, triple->predicate, triple->object};
    for (size_t i = 0; i < COUNT_OF(atoms); i++)
      arena_push(&builder->out->arena, &builder->places, place_of(query, atoms[i]));
  }
}

static Place own_term(Builder *builder, Str stream, Str name) {
  Arena *arena = &builder->out->arena;
  Str iri = arena_printf(arena, "%.*s#%.*s", STR_ARG(stream), STR_ARG(name));
  return (Place){term_new(arena, term_iri(iri)), -1};
}

static void describe_row(Builder *builder, const Term *row, Place property, Place value) {
  const Place places[] = {{row, -1}, property, value};
  for (size_t i = 0; i < COUNT_OF(places); i++)
    arena_push(&builder->out->arena, &builder->places, places[i]);
}

static void prepare(Builder *builder, const Query *query, Str stream) {
  Arena *arena = &builder->out->arena;
  const Term *row = term_new(arena, term_blank(STR("row"), STR_NONE));
  builder->is_set = query->template.len > 0;
  add_template(builder, query, &query->template);
  for (size_t i = 0; query->form != FORM_CONSTRUCT && i < builder->solutions->width; i++)
    describe_row(builder, row, own_term(builder, stream, builder->solutions->variables[i]),
                 (Place){NULL, (int)i});
  VEC_EACH(shown, &query->shown) {
    arena_push(arena, &builder->starts, builder->places.len);
    add_template(builder, query, &shown->template);
    builder->is_set |= shown->template.len > 0;
    if (shown->template.len) continue;
    describe_row(builder, row, (Place){term_new(arena, term_iri(STR(RDF "type"))), -1},
                 own_term(builder, stream, shown->name));
    for (size_t i = 1; i <= shown->arity; i++)
      describe_row(builder, row, own_term(builder, stream, arena_printf(arena, "arg%zu", i)),
                   (Place){NULL, (int)i});
  }
  if (query->shown.len) arena_push(arena, &builder->starts, builder->places.len);
}

static const Term *fill(Builder *builder, const Place *place, size_t row, Str scope) {
  if (place->term)
    return place->term->kind == TERM_BLANK
               ? term_new(&builder->out->arena, term_blank(place->term->text, scope))
               : place->term;
  TermId id =
      place->column < 0
          ? 0
          : builder->solutions->cells[row * builder->solutions->width + (size_t)place->column];
  return id ? dictionary_term(builder->solutions->dictionary, id) : NULL;
}

static bool is_new(Builder *builder, const Triple *triple) {
  uint64_t hashes[] = {triple->subject->hash, triple->predicate->hash, triple->object->hash};
  Str key = {(const char *)hashes, sizeof hashes};
  if (map_get(&builder->seen, key)) return false;
  map_put(&builder->seen, &builder->out->arena, arena_str(&builder->out->arena, key), builder);
  return true;
}

// Makes an element of the first `count` triples.
static void flush(Builder *builder, size_t count) {
  if (!count) return;
  Arena *arena = &builder->out->arena;
  Triple *triples = arena_copy(arena, builder->triples.items, count * sizeof(Triple));
  const Term *name = term_new(arena, term_blank(STR("report"), STR("unnamed")));
  vec_push(&builder->out->list,
           (Element){name, builder->solutions->time, triples, (uint32_t)count, (uint32_t)count, 0});
  vec_remove(&builder->triples, 0, count);
}

static void add_row(Builder *builder, size_t row) {
  Str scope = {arena_copy(&builder->out->arena, &row, sizeof row), sizeof row};
  size_t before = builder->triples.len;
  size_t size = 0;
  const Term *subject = NULL;
  const size_t *range = builder->starts.len
                            ? &builder->starts.items[report_shown_at(builder->solutions, row)]
                            : (size_t[]){0, builder->places.len};
  for (size_t i = range[0]; i < range[1]; i += 3) {
    const Place *places = &builder->places.items[i];
    if (i == range[0] || !places->term || places->term != places[-3].term)
      subject = fill(builder, places, row, scope);
    Triple triple = {subject, fill(builder, places + 1, row, scope),
                     fill(builder, places + 2, row, scope)};
    if (!subject || !triple.predicate || !triple.object || term_is_literal(subject) ||
        triple.predicate->kind != TERM_IRI)
      continue;
    if (builder->is_set && !is_new(builder, &triple)) continue;
    vec_push(&builder->triples, triple);
    size += triple_size_bound(&triple);
  }
  builder->size += size;
  if (builder->size <= ELEMENT_MAX_SIZE - ELEMENT_OVERHEAD || builder->solutions->time == NO_TIME)
    return;
  flush(builder, before);
  builder->size = size;
}

void report_to_elements(const Query *query, const Solutions *solutions, Str stream, Elements *out) {
  if (!solutions->count) return;
  Builder builder = {solutions, .out = out};
  prepare(&builder, query, stream);
  for (size_t row = 0; row < solutions->count; row++) add_row(&builder, row);
  flush(&builder, builder.triples.len);
  vec_free(&builder.triples);
}

bool report_write(ReportWriter *writer, const Solutions *solutions, Error *err) {
  bool once = solutions->time == NO_TIME;
  if (!format_is_rdf(writer->format)) {
    if (once || solutions->count)
      results_write(writer->out, writer->format, solutions, !writer->count++, writer->drain);
    return true;
  }
  Elements *elements = &writer->elements;
  elements_clear(elements);
  report_to_elements(writer->query, solutions, writer->stream, elements);
  if (once) {
    const Element *graph = elements->list.len ? elements->list.items : &(Element){0};
    write_triples(writer->out, writer->format, graph->triples, graph->size);
    return true;
  }
  writer->writer.format = writer->format;
  writer->writer.out = writer->out;
  VEC_EACH(element, &elements->list) {
    if (element > elements->list.items && writer->drain.take)
      writer->drain.take(writer->drain.self);
    element->name = element_mint(writer->stream, writer->count++, &elements->arena);
    if (!writer_add_element(&writer->writer, element, err)) return false;
  }
  return true;
}

void report_writer_free(ReportWriter *writer) {
  writer_free(&writer->writer);
  elements_free(&writer->elements);
}
