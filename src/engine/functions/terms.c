// Functions that inspect and make RDF terms.
#include "engine/formula.h"

#include "base/hash.h"
#include "base/random.h"
#include "rdf/iri.h"
#include "rdf/vocab.h"

#include <inttypes.h>

#define KINDS(first, last) ((first) << 8 | (last))

static Value is_kind(UNUSED Evaluator *ev, const Call *call) {
  int type = (int)call->args[0].type;
  return value_boolean(type >= call->variant >> 8 && type <= (call->variant & 0xFF));
}

static Value spelling(Evaluator *ev, const Call *call) {
  return call->args[0].type == VALUE_BLANK
             ? VALUE_NONE
             : value_of_text(ev, term_of_value(ev, call->args).text, STR_NONE);
}

static Value language(Evaluator *ev, const Call *call) {
  if (!value_is_literal(call->args)) return VALUE_NONE;
  return value_of_text(
      ev, call->args[0].type == VALUE_TAGGED ? term_of_value(ev, call->args).tag : STR(""),
      STR_NONE);
}

static Value datatype(Evaluator *ev, const Call *call) {
  if (!value_is_literal(call->args)) return VALUE_NONE;
  Term literal = term_of_value(ev, call->args);
  return value_of_term(ev, term_iri(term_datatype(&literal)));
}

static Value make_iri(Evaluator *ev, const Call *call) {
  if (call->args[0].type != VALUE_STRING)
    return call->args[0].type == VALUE_IRI ? call->args[0] : VALUE_NONE;
  Arena scratch = {0};
  Str iri = iri_resolve(&scratch, term_of_value(ev, &call->args[1]).text,
                        term_of_value(ev, call->args).text);
  Value result = iri_is_absolute(iri) ? value_of_term(ev, term_iri(iri)) : VALUE_NONE;
  arena_free(&scratch);
  return result;
}

static Value make_blank(Evaluator *ev, const Call *call) {
  if (call->count && call->args[0].type != VALUE_STRING) return VALUE_NONE;
  ev->text.len = 0;
  buf_printf(&ev->text, "n%" PRIx64,
             call->count ? hash_mix(term_of_value(ev, call->args).hash, ev->solution)
                         : random_next(&ev->random));
  return value_of_term(ev, term_blank(buf_str(&ev->text), STR_NONE));
}

static Value make_typed(Evaluator *ev, const Call *call) {
  if (call->args[0].type != VALUE_STRING || call->args[1].type != VALUE_IRI) return VALUE_NONE;
  Str type = term_of_value(ev, &call->args[1]).text;
  return str_eq(type, STR(RDF "langString"))
             ? VALUE_NONE
             : value_of_term(ev, term_literal(term_of_value(ev, call->args).text, type));
}

static Value make_tagged(Evaluator *ev, const Call *call) {
  if (call->args[0].type != VALUE_STRING || call->args[1].type != VALUE_STRING) return VALUE_NONE;
  Str tag = term_of_value(ev, &call->args[1]).text;
  return language_is_valid(tag) ? value_of_text(ev, term_of_value(ev, call->args).text, tag)
                                : VALUE_NONE;
}

// The variant is true for an IRI.
static Value make_uuid(Evaluator *ev, const Call *call) {
  uint64_t high = random_next(&ev->random);
  ev->text.len = 0;
  buf_printf(&ev->text, "%s%s", call->variant ? "urn:uuid:" : "",
             uuid_from(high, random_next(&ev->random)).text);
  return value_of_term(ev, call->variant ? term_iri(buf_str(&ev->text))
                                         : term_literal(buf_str(&ev->text), STR_NONE));
}

const Function term_functions[] = {
    {"isIRI", 1, 1, is_kind, KINDS(VALUE_IRI, VALUE_IRI), 0},
    {"isURI", 1, 1, is_kind, KINDS(VALUE_IRI, VALUE_IRI), 0},
    {"isBlank", 1, 1, is_kind, KINDS(VALUE_BLANK, VALUE_BLANK), 0},
    {"isLiteral", 1, 1, is_kind, KINDS(VALUE_INTEGER, VALUE_OTHER), 0},
    {"isNumeric", 1, 1, is_kind, KINDS(VALUE_INTEGER, VALUE_DOUBLE), 0},
    {"STR", 1, 1, spelling, 0, 0},
    {"LANG", 1, 1, language, 0, 0},
    {"DATATYPE", 1, 1, datatype, 0, 0},
    {"IRI", 1, 1, make_iri, 0, USES_BASE},
    {"URI", 1, 1, make_iri, 0, USES_BASE},
    {"BNODE", 0, 1, make_blank, 0, VOLATILE},
    {"STRDT", 2, 2, make_typed, 0, 0},
    {"STRLANG", 2, 2, make_tagged, 0, 0},
    {"UUID", 0, 0, make_uuid, true, VOLATILE},
    {"STRUUID", 0, 0, make_uuid, false, VOLATILE},
    {0},
};
