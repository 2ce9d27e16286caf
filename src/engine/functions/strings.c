#include "engine/formula.h"

#include "base/utf8.h"
#include "rdf/iri.h"

#include <math.h>
#include <openssl/evp.h>
#include <utf8proc.h>

static Value length(Evaluator *ev, const Call *call) {
  return value_is_text(call->args) ? value_integer(utf8_length(term_of_value(ev, call->args).text))
                                   : VALUE_NONE;
}

// Where the character with this number, counted from 1, starts.
static const char *character_at(Str text, double number) {
  size_t at = 0;
  for (size_t seen = 1; at < text.len && (double)seen < number; seen++) do
      at++;
    while (at < text.len && (text.ptr[at] & 0xC0) == 0x80);
  return text.ptr + at;
}

static Value substring(Evaluator *ev, const Call *call) {
  const Value *args = call->args;
  if (!value_is_text(args) || !value_is_number(&args[1]) ||
      !value_is_number(&args[call->count - 1]))
    return VALUE_NONE;
  Term term = term_of_value(ev, args);
  double start = floor(value_to_double(&args[1]) + 0.5);
  double end = call->count > 2 ? start + floor(value_to_double(&args[2]) + 0.5) : INFINITY;
  return value_of_text(
      ev,
      start < end ? str_between(character_at(term.text, start), character_at(term.text, end))
                  : STR(""),
      term.tag);
}

// The variant is true for upper case.
static Value change_case(Evaluator *ev, const Call *call) {
  if (!value_is_text(call->args)) return VALUE_NONE;
  Term term = term_of_value(ev, call->args);
  ev->text.len = 0;
  for (Str rest = term.text; rest.len;) {
    uint32_t code = 0;
    size_t size = utf8_decode(rest, &code);
    if (call->variant && code == 0xDF)
      buf_add(&ev->text, STR("SS")); // ß has no single capital
    else if (!size ||
             !utf8_encode(&ev->text, (uint32_t)(call->variant ? utf8proc_toupper
                                                              : utf8proc_tolower)((int32_t)code)))
      return VALUE_NONE;
    rest = str_from(rest, size);
  }
  return value_of_text(ev, buf_str(&ev->text), term.tag);
}

enum { STARTS, ENDS, CONTAINS, BEFORE, AFTER };

static Value search(Evaluator *ev, const Call *call) {
  if (!value_is_text(&call->args[0]) || !value_is_text(&call->args[1])) return VALUE_NONE;
  Term whole = term_of_value(ev, &call->args[0]);
  Term part = term_of_value(ev, &call->args[1]);
  if (part.tag.len && !str_eq_nocase(whole.tag, part.tag)) return VALUE_NONE;
  if (call->variant <= ENDS)
    return value_boolean((call->variant == STARTS ? str_starts : str_ends)(whole.text, part.text));
  const char *found = str_find(whole.text, part.text);
  if (call->variant == CONTAINS) return value_boolean(found != NULL);
  if (!found) return value_of_text(ev, STR(""), STR_NONE);
  return value_of_text(ev,
                       call->variant == BEFORE
                           ? str_between(whole.text.ptr, found)
                           : str_between(found + part.text.len, str_end(whole.text)),
                       whole.tag);
}

static Value encode_for_uri(Evaluator *ev, const Call *call) {
  if (!value_is_text(call->args)) return VALUE_NONE;
  ev->text.len = 0;
  iri_encode(&ev->text, term_of_value(ev, call->args).text, "");
  return value_of_text(ev, buf_str(&ev->text), STR_NONE);
}

static Value concatenate(Evaluator *ev, const Call *call) {
  Buf text = {0}; // not the shared scratch, which the arguments may use
  Str language = STR_NONE;
  bool ok = true;
  for (size_t i = 0; ok && i < call->count; i++) {
    Value part = formula_value(call->formula->args[i], ev, call->row);
    Term term = term_of_value(ev, &part);
    ok = value_is_text(&part) && meter_allows(ev->meter, text.len + term.text.len);
    if (ok) buf_add(&text, term.text);
    language = !i || str_eq_nocase(language, term.tag) ? term.tag : STR_NONE;
  }
  Value result = ok ? value_of_text(ev, buf_str(&text), language) : VALUE_NONE;
  buf_free(&text);
  return result;
}

static Value language_matches(Evaluator *ev, const Call *call) {
  if (call->args[0].type != VALUE_STRING || call->args[1].type != VALUE_STRING) return VALUE_NONE;
  Str tag = term_of_value(ev, &call->args[0]).text;
  Str range = term_of_value(ev, &call->args[1]).text;
  if (str_is(range, "*")) return value_boolean(tag.len > 0);
  if (tag.len > range.len && tag.ptr[range.len] == '-') tag.len = range.len;
  return value_boolean(str_eq_nocase(tag, range));
}

static Value digest(Evaluator *ev, const Call *call) {
  if (call->args[0].type != VALUE_STRING) return VALUE_NONE;
  Str text = term_of_value(ev, call->args).text;
  unsigned char bytes[EVP_MAX_MD_SIZE];
  size_t size = 0;
  if (!EVP_Q_digest(NULL, call->formula->function->name, NULL, text.ptr, text.len, bytes, &size))
    return VALUE_NONE;
  ev->text.len = 0;
  for (size_t i = 0; i < size * 2; i++)
    buf_add_char(&ev->text, "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 15]);
  return value_of_text(ev, buf_str(&ev->text), STR_NONE);
}

const Function string_functions[] = {
    {"STRLEN", 1, 1, length, 0, 0},
    {"SUBSTR", 2, 3, substring, 0, 0},
    {"UCASE", 1, 1, change_case, true, 0},
    {"LCASE", 1, 1, change_case, false, 0},
    {"STRSTARTS", 2, 2, search, STARTS, 0},
    {"STRENDS", 2, 2, search, ENDS, 0},
    {"CONTAINS", 2, 2, search, CONTAINS, 0},
    {"STRBEFORE", 2, 2, search, BEFORE, 0},
    {"STRAFTER", 2, 2, search, AFTER, 0},
    {"ENCODE_FOR_URI", 1, 1, encode_for_uri, 0, 0},
    {"CONCAT", 0, ANY_COUNT, concatenate, 0, LAZY},
    {"LANGMATCHES", 2, 2, language_matches, 0, 0},
    {"MD5", 1, 1, digest, 0, 0},
    {"SHA1", 1, 1, digest, 0, 0},
    {"SHA256", 1, 1, digest, 0, 0},
    {"SHA384", 1, 1, digest, 0, 0},
    {"SHA512", 1, 1, digest, 0, 0},
    {0},
};
