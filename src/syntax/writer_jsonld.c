// JSON-LD with absolute IRIs, so that any reader can take it without fetching or knowing anything.
#include "syntax/writer.h"

#include "rdf/time.h"
#include "rdf/vocab.h"
#include "syntax/json.h"

typedef struct {
  Writer *writer;
  Buf *out;
  size_t limit;
  bool clashed; // an IRI has the scheme "prov", which the context would take for a prefix
} Jsonld;

static void put_iri(Jsonld *jsonld, Str iri) {
  jsonld->clashed |= str_starts(iri, STR("prov:"));
  char *at = buf_reserve(jsonld->out, iri.len + 2);
  at[0] = at[iri.len + 1] = '"';
  memcpy(at + 1, iri.ptr, iri.len);
  jsonld->out->len += iri.len + 2;
}

static void put_resource(Jsonld *jsonld, const Term *term) {
  if (term->kind == TERM_IRI) {
    put_iri(jsonld, term->text);
    return;
  }
  buf_add_char(jsonld->out, '"');
  writer_put_blank(jsonld->writer, term);
  buf_add_char(jsonld->out, '"');
}

// Whether JSON's own number or truth reads back, in any reader, as this very literal.
static bool is_native(const Term *literal) {
  Str text = literal->text;
  if (str_eq(literal->tag, STR(XSD "boolean")))
    return str_is(text, "true") || str_is(text, "false");
  if (!str_eq(literal->tag, STR(XSD "integer"))) return false;
  if (str_is(text, "0")) return true;
  if (str_starts(text, STR("-"))) text = str_from(text, 1);
  int64_t size = 0;
  return text.len <= 15 && str_to_count(text, &size) && text.ptr[0] != '0';
}

static void put_object(Jsonld *jsonld, const Term *term) {
  Buf *out = jsonld->out;
  if (!term_is_literal(term)) {
    buf_add(out, STR("{\"@id\":"));
    put_resource(jsonld, term);
    buf_add_char(out, '}');
  } else if (!term->tag.len) {
    json_write_string(out, term->text);
  } else if (is_native(term)) {
    buf_add(out, term->text);
  } else {
    buf_add(out, STR("{\"@value\":"));
    json_write_string(out, term->text);
    buf_add(out, term->kind == TERM_TAGGED ? STR(",\"@language\":") : STR(",\"@type\":"));
    put_iri(jsonld, term->tag);
    buf_add_char(out, '}');
  }
}

// Writes one key and its values, and returns the first triple that has another.
static const Placed *put_property(Jsonld *jsonld, const Placed *first, const Placed *end) {
  Buf *out = jsonld->out;
  bool as_type = term_is_iri(first->triple->predicate, STR(RDF "type"));
  const Placed *stop = first;
  for (; stop < end && stop->subject_rank == first->subject_rank &&
         stop->predicate_rank == first->predicate_rank;
       stop++)
    as_type = as_type && !term_is_literal(stop->triple->object);
  buf_add_char(out, ',');
  put_iri(jsonld, as_type ? STR("@type") : first->triple->predicate->text);
  buf_add(out, stop - first > 1 ? STR(":[") : STR(":"));
  for (const Placed *placed = first; placed < stop && out->len <= jsonld->limit; placed++) {
    if (placed > first) buf_add_char(out, ',');
    (as_type ? put_resource : put_object)(jsonld, placed->triple->object);
  }
  if (stop - first > 1) buf_add_char(out, ']');
  return stop;
}

// Writes the grouped triples: those about `inlined` as keys of the open object, or else the others
// as a list of node objects.
static void put_subjects(Jsonld *jsonld, const Term *inlined, bool only_inlined) {
  Buf *out = jsonld->out;
  const Placed *at = jsonld->writer->order.items;
  const Placed *end = at + jsonld->writer->order.len;
  for (bool first = true; at < end && out->len <= jsonld->limit;) {
    const Placed *start = at;
    if ((inlined && term_eq(at->triple->subject, inlined)) != only_inlined) {
      at++;
      continue;
    }
    if (!only_inlined) {
      buf_add(out, first ? STR("{\"@id\":") : STR(",{\"@id\":"));
      put_resource(jsonld, at->triple->subject);
    }
    while (at < end && at->subject_rank == start->subject_rank && out->len <= jsonld->limit)
      at = put_property(jsonld, at, end);
    if (!only_inlined) buf_add_char(out, '}');
    first = false;
  }
}

static void put_graph(Jsonld *jsonld, const Triple *triples, size_t count) {
  buf_add(jsonld->out, STR(",\"@graph\":["));
  writer_group(jsonld->writer, triples, count);
  if (count) put_subjects(jsonld, NULL, false);
  buf_add(jsonld->out, STR("]}"));
}

static void put_annotations(Jsonld *jsonld, const Element *element) {
  const Triple *annotations = element->triples + element->graph_size;
  size_t count = element->size - element->graph_size;
  if (!count) return;
  writer_group(jsonld->writer, annotations, count);
  put_subjects(jsonld, element->name, true);
  bool others = false;
  for (size_t i = 0; i < count; i++) others |= !term_eq(annotations[i].subject, element->name);
  if (!others) return;
  buf_add(jsonld->out, STR(",\"@included\":["));
  put_subjects(jsonld, element->name, false);
  buf_add_char(jsonld->out, ']');
}

static void put_element(Jsonld *jsonld, const Element *element, bool prefixed) {
  Buf *out = jsonld->out;
  buf_add(out, prefixed
                   ? STR("{\"@context\":{\"prov\":\"" PROV
                         "\",\"prov:generatedAtTime\":{\"@type\":\"" XSD "dateTime\"}},\"@id\":")
                   : STR("{\"@context\":{\"time\":{\"@id\":\"" GENERATED_AT_TIME
                         "\",\"@type\":\"" XSD "dateTime\"}},\"@id\":"));
  put_resource(jsonld, element->name);
  if (element->time != NO_TIME) {
    buf_add(out, prefixed ? STR(",\"prov:generatedAtTime\":\"") : STR(",\"time\":\""));
    timestamp_write(out, element->time);
    buf_add_char(out, '"');
  }
  put_annotations(jsonld, element);
  put_graph(jsonld, element->triples, element->graph_size);
}

bool writer_put_jsonld_element(Writer *writer, const Element *element) {
  Buf *out = writer->out;
  size_t start = out->len;
  Jsonld jsonld = {writer, out, start + ELEMENT_MAX_SIZE, false};
  put_element(&jsonld, element, true);
  if (jsonld.clashed) {
    out->len = start;
    put_element(&jsonld, element, false);
  }
  bool fits = out->len <= jsonld.limit;
  if (fits)
    buf_add_char(out, '\n');
  else
    out->len = start;
  return fits;
}

void writer_put_jsonld_graph(Writer *writer, const Term *name, const Triple *triples,
                             size_t count) {
  Jsonld jsonld = {writer, writer->out, SIZE_MAX, false};
  if (name) {
    buf_add(writer->out, STR("{\"@id\":"));
    put_resource(&jsonld, name);
    put_graph(&jsonld, triples, count);
  } else {
    writer_group(writer, triples, count);
    put_subjects(&jsonld, NULL, false);
  }
}
