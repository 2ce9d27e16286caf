#include "rdf/element.h"

#include "rdf/time.h"

void elements_clear(Elements *elements) {
  arena_reset(&elements->arena);
  elements->list.len = 0;
}

void elements_free(Elements *elements) {
  arena_free(&elements->arena);
  vec_free(&elements->list);
}

const Term *element_mint(Str stream, int64_t position, Arena *arena) {
  size_t room = stream.len + 32;
  Buf iri = {arena_alloc(arena, room), 0, room}; // roomy enough never to leave the arena
  buf_add(&iri, stream);
  buf_add(&iri, STR("/elements/"));
  buf_add_uint(&iri, (uint64_t)position);
  return term_new(arena, term_iri(buf_str(&iri)));
}

void element_rename(Element *element, const Term *name) {
  for (size_t i = 0; i < element->size; i++) {
    Triple *triple = &element->triples[i];
    if (term_eq(triple->subject, element->name)) triple->subject = name;
    if (term_eq(triple->object, element->name)) triple->object = name;
  }
  element->name = name;
}

static size_t term_size_bound(const Term *term) {
  enum { PUNCTUATION = 32, LONGEST_ESCAPE = 6 };
  return PUNCTUATION + term->tag.len +
         term->text.len * (term_is_literal(term) ? LONGEST_ESCAPE : 1);
}

size_t triple_size_bound(const Triple *triple) {
  return term_size_bound(triple->subject) + term_size_bound(triple->predicate) +
         term_size_bound(triple->object);
}

bool element_refuse_size(const Element *element, Error *err) {
  error_set(err, ERROR_LIMIT, "the element is larger than the limit of %zu MiB",
            ELEMENT_MAX_SIZE / MIB);
  err->line = element->line;
  return false;
}

bool element_check_skew(const Element *element, Time now, Time max_skew, Error *err) {
  if (element->time <= now + max_skew) return true;
  error_set(err, ERROR_INVALID,
            "the timestamp %s is in the future: the clock reads %s, and 'max_skew' allows %g s",
            timestamp_text(element->time).text, timestamp_text(now).text,
            (double)max_skew / SECOND);
  err->line = element->line;
  return false;
}
