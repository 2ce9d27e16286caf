#include "mapping/rml/compiler.h"
#include "rdf/vocab.h"

Str rml_name(const Term *term) {
  static const char *const namespaces[] = {RML, "http://www.w3.org/ns/r2rml#",
                                           "http://semweb.mmlab.be/ns/rml#",
                                           "http://semweb.mmlab.be/ns/ql#", NODE};
  for (size_t i = 0; term && term->kind == TERM_IRI && i < COUNT_OF(namespaces); i++)
    if (str_starts(term->text, str_of(namespaces[i])))
      return str_from(term->text, strlen(namespaces[i]));
  return STR_NONE;
}

void rml_refuse(Compiler *c, const char *problem, Str text) {
  if (!c->failed)
    error_set(c->err, ERROR_INVALID, "%s%s%.*s%s", problem, text.ptr ? " '" : "", STR_SHORT(text),
              text.ptr ? "'" : "");
  c->failed = true;
}

Terms rml_all(Compiler *c, const Term *node, const char *name) {
  Terms objects = {0};
  if (!node) return objects;
  INDEX_EACH(triple, &c->index, node, NULL, false)
  if (str_is(rml_name(triple->predicate), name)) arena_push(c->arena, &objects, triple->object);
  return objects;
}

const Term *rml_one(Compiler *c, const Term *node, const char *name) {
  Terms objects = rml_all(c, node, name);
  if (objects.len > 1) rml_refuse(c, "there is more than one", str_of(name));
  return objects.len ? objects.items[0] : NULL;
}

void rml_check_vocabulary(Compiler *c) {
  static const char known[] =
      "logicalSource source path root iterator referenceFormulation null encoding subjectMap "
      "subject class graphMap graph "
      "predicateObjectMap predicateMap predicate objectMap object constant reference column "
      "template termType datatype datatypeMap "
      "language languageMap parentTriplesMap joinCondition child childMap parent parentMap baseIRI "
      "timestamp expression filter let each timezone dateOrder decimalMark";
  VEC_EACH(triple, &c->mapping->graph->triples) {
    Nearest nearest = {.wanted = rml_name(triple->predicate)};
    if (c->failed || !nearest.wanted.ptr || nearest_among(&nearest, known)) continue;
    rml_refuse(c, "wesp does not know the property", triple->predicate->text);
    error_suggest(c->err, &nearest);
  }
}
