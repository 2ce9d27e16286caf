#include "rdf/check.h"

#include "rdf/iri.h"

bool term_check(const Term *term, Error *err) {
  if (term->kind == TERM_TAGGED)
    return language_is_valid(term->tag) ||
           fail(err, ERROR_INVALID, "'%.*s' is not a language tag", STR_SHORT(term->tag));
  Str iri = term->kind == TERM_IRI ? term->text : term->tag;
  return (term->kind != TERM_IRI && !iri.len) || iri_is_absolute(iri) ||
         fail(err, ERROR_INVALID, "'%.*s' is not a valid absolute IRI", STR_SHORT(iri));
}
