#include "syntax/writer.h"

#include "rdf/time.h"
#include "rdf/vocab.h"
#include "syntax/json.h"

#define SMALL 24
#define DOCUMENT_START "{\"@context\":{},\"@graph\":["
#define DOCUMENT_END "]}\n"

void writer_free(Writer *writer) {
  term_set_free(&writer->blanks);
  arena_free(&writer->blank_copies);
  vec_free(&writer->order);
}

static int compare_placed(const void *a, const void *b) {
  const Placed *x = a;
  const Placed *y = b;
  if (x->subject_rank != y->subject_rank) return COMPARE(x->subject_rank, y->subject_rank);
  if (x->predicate_rank != y->predicate_rank) return COMPARE(x->predicate_rank, y->predicate_rank);
  return COMPARE(x->triple, y->triple);
}

// Subjects, and the predicates of a subject that has few, keep the order in which they first
// appear.
void writer_group(Writer *writer, const Triple *triples, size_t count) {
  writer->order.len = 0;
  vec_reserve(&writer->order, count);
  Placed *order = writer->order.items;
  TermSet subjects = {0};
  TermSet predicates = {0};
  bool sorted = true;
  for (size_t i = 0; i < count; i++) {
    order[i] = (Placed){i, i, &triples[i]};
    if (count > SMALL) {
      order[i].subject_rank = term_set_add(&subjects, triples[i].subject);
      order[i].predicate_rank = term_set_add(&predicates, triples[i].predicate);
    }
    for (size_t j = i; count <= SMALL && j-- > 0;) {
      if (!term_eq(triples[j].subject, triples[i].subject)) continue;
      order[i].subject_rank = j;
      if (term_eq(triples[j].predicate, triples[i].predicate)) order[i].predicate_rank = j;
    }
    sorted = sorted && (!i || compare_placed(&order[i - 1], &order[i]) < 0);
  }
  writer->order.len = count;
  if (!sorted) qsort(order, count, sizeof *order, compare_placed);
  if (count <= SMALL) return;
  term_set_free(&subjects);
  term_set_free(&predicates);
}

void writer_put_blank(Writer *writer, const Term *blank) {
  size_t number = term_set_find(&writer->blanks, blank);
  if (number == TERM_ABSENT)
    number = term_set_add(&writer->blanks, term_copy(&writer->blank_copies, blank));
  buf_add(writer->out, STR("_:b"));
  buf_add_uint(writer->out, writer->labels_before + number);
}

static void write_iri(Buf *out, Str iri) {
  buf_add_char(out, '<');
  buf_add(out, iri);
  buf_add_char(out, '>');
}

void write_term(Buf *out, const Term *term) {
  if (term->kind == TERM_IRI) {
    write_iri(out, term->text);
  } else if (term->kind == TERM_BLANK) {
    buf_add(out, STR("_:"));
    buf_add(out, term->text);
  } else {
    json_write_string(out, term->text); // JSON's escapes are a subset of N-Triples'
    if (term->tag.len) buf_add_text(out, term->kind == TERM_TAGGED ? "@" : "^^");
    if (term->kind == TERM_TAGGED)
      buf_add(out, term->tag);
    else if (term->tag.len)
      write_iri(out, term->tag);
  }
}

static void put_term(Writer *writer, const Term *term, const char *after) {
  if (term->kind == TERM_BLANK)
    writer_put_blank(writer, term);
  else
    write_term(writer->out, term);
  buf_add_text(writer->out, after);
}

static void put_lines(Writer *writer, const Term *graph, const Triple *triples, size_t count) {
  for (const Triple *triple = triples; triple < triples + count; triple++) {
    put_term(writer, triple->subject, " ");
    put_term(writer, triple->predicate, " ");
    put_term(writer, triple->object, " ");
    if (graph) put_term(writer, graph, " ");
    buf_add(writer->out, STR(".\n"));
  }
}

static void put_turtle(Writer *writer, const Term *graph, const Triple *triples, size_t count) {
  Buf *out = writer->out;
  const char *indent = graph ? "  " : "";
  if (graph) put_term(writer, graph, " {\n");
  writer_group(writer, triples, count);
  const Triple *previous = NULL;
  VEC_EACH(placed, &writer->order) {
    const Triple *triple = placed->triple;
    bool same_subject = previous && term_eq(previous->subject, triple->subject);
    bool same_predicate = same_subject && term_eq(previous->predicate, triple->predicate);
    if (previous) buf_add_text(out, same_predicate ? ", " : same_subject ? " ;\n    " : " .\n");
    if (!same_predicate) buf_add_text(out, indent);
    if (!same_subject) put_term(writer, triple->subject, " ");
    if (!same_predicate && term_is_iri(triple->predicate, STR(RDF "type")))
      buf_add(out, STR("a "));
    else if (!same_predicate)
      put_term(writer, triple->predicate, " ");
    put_term(writer, triple->object, "");
    previous = triple;
  }
  if (count) buf_add(out, STR(" .\n"));
  if (graph) buf_add(out, STR("}\n"));
}

static void put_graph(Writer *writer, const Term *graph, const Triple *triples, size_t count) {
  if (writer->format == FORMAT_JSONLD)
    writer_put_jsonld_graph(writer, graph, triples, count);
  else if (writer->format == FORMAT_TRIG || writer->format == FORMAT_TURTLE)
    put_turtle(writer, graph, triples, count);
  else
    put_lines(writer, graph, triples, count);
}

static void put_annotations(Writer *writer, const Element *element) {
  if (element->time != NO_TIME) {
    put_term(writer, element->name, " <" GENERATED_AT_TIME "> \"");
    timestamp_write(writer->out, element->time);
    buf_add(writer->out, STR("\"^^<" XSD "dateTime> .\n"));
  }
  put_graph(writer, NULL, element->triples + element->graph_size,
            element->size - element->graph_size);
}

bool writer_add_element(Writer *writer, const Element *element, Error *err) {
  bool fits = true;
  if (writer->format == FORMAT_JSONLD) {
    fits = writer_put_jsonld_element(writer, element);
  } else {
    bool named = format_has_graphs(writer->format);
    if (named) put_annotations(writer, element);
    put_graph(writer, named ? element->name : NULL, element->triples, element->graph_size);
    writer->labels_before += writer->blanks.terms.len;
  }
  if (writer->blanks.terms.len) arena_reset(&writer->blank_copies);
  term_set_clear(&writer->blanks);
  return fits || element_refuse_size(element, err);
}

static bool same_graph(const Quad *a, const Quad *b) {
  return a->graph && b->graph ? term_eq(a->graph, b->graph) : a->graph == b->graph;
}

bool writer_add_quads(Writer *writer, const Quad *quads, size_t count, Error *err) {
  for (size_t i = 0; i < count; i++)
    if (quads[i].graph && !format_has_graphs(writer->format))
      return fail(
          err, ERROR_UNSUPPORTED,
          "the data has named graphs, which this format cannot hold; use trig, nquads or jsonld");
  bool is_jsonld = writer->format == FORMAT_JSONLD;
  if (is_jsonld) buf_add_text(writer->out, DOCUMENT_START);
  size_t opened = writer->out->len;
  VEC(Triple) run = {0};
  for (size_t i = 0; i < count; i++) {
    if (quads[i].triple.subject) vec_push(&run, quads[i].triple);
    if (!run.len || (i + 1 < count && same_graph(&quads[i], &quads[i + 1]))) continue;
    if (is_jsonld && writer->out->len > opened) buf_add_char(writer->out, ',');
    put_graph(writer, quads[i].graph, run.items, run.len);
    run.len = 0;
  }
  vec_free(&run);
  if (is_jsonld) buf_add_text(writer->out, DOCUMENT_END);
  return true;
}

void write_triples(Buf *out, Format format, const Triple *triples, size_t count) {
  Writer writer = {format, .out = out};
  if (format == FORMAT_JSONLD) buf_add_text(out, DOCUMENT_START);
  if (count) put_graph(&writer, NULL, triples, count);
  if (format == FORMAT_JSONLD) buf_add_text(out, DOCUMENT_END);
  writer_free(&writer);
}
