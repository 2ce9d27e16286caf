#include "syntax/jsonld/recipe.h"

#include "rdf/iri.h"
#include "rdf/number.h"
#include "rdf/vocab.h"

#include <math.h>

const Derived derived_nothing = {0};

bool identifier_term(Str expanded, Term *term) {
  if (is_blank_id(expanded))
    *term = term_blank(str_from(expanded, 2), STR_NONE);
  else if (iri_is_absolute(expanded))
    *term = term_iri(expanded);
  else
    return false;
  return true;
}

static bool is_plain_integer(Str spelling) {
  for (size_t i = spelling.ptr[0] == '-'; i < spelling.len; i++)
    if (!is_digit(spelling.ptr[i])) return false;
  return spelling.len <= 21 && !str_is(spelling, "-0");
}

static Term number_term(Str spelling, Str datatype, Arena *arena) {
  bool as_double = str_eq(datatype, STR(XSD "double"));
  // Through a double, an integer above 2^53 would lose digits.
  if (!as_double && is_plain_integer(spelling))
    return term_literal(spelling, datatype.ptr ? datatype : STR(XSD "integer"));
  enum { ROOM = 32 }; // more than either form needs, so the buffer never leaves the arena
  Buf text = {arena_alloc(arena, ROOM), 0, ROOM};
  if (double_respell(&text, spelling))
    return term_literal(buf_str(&text), datatype.ptr ? datatype : STR(XSD "double"));

  double value = 0;
  if (!double_parse(spelling, &value)) value = NAN;
  as_double = as_double || fabs(value) >= 1e21 || value != trunc(value);
  if (as_double)
    double_write(&text, value);
  else if (value == 0)
    buf_add_char(&text, '0');
  else
    double_write_plain(&text, value);
  if (!datatype.ptr) datatype = as_double ? STR(XSD "double") : STR(XSD "integer");
  return term_literal(buf_str(&text), datatype);
}

bool recipe_apply(const Recipe *recipe, JsonKind kind, Str text, Arena *arena, Term *term) {
  if (recipe->kind != MAKE_LITERAL) {
    const Definition *type = recipe->kind == MAKE_TYPE ? context_term(recipe->context, text) : NULL;
    if (type && type->context) return false;
    unsigned relative = RELATIVE_TO_BASE | (recipe->kind == MAKE_ID ? 0 : RELATIVE_TO_VOCAB);
    return identifier_term(context_expand_iri(recipe->context, text, relative, arena), term);
  }
  if (kind == JV_NUMBER)
    *term = number_term(text, recipe->datatype, arena);
  else if (kind == JV_BOOLEAN && !recipe->datatype.ptr)
    *term = term_literal(text, STR(XSD "boolean"));
  else if (recipe->language.ptr)
    *term = term_tagged(text, recipe->language);
  else
    *term = term_literal(text, recipe->datatype);
  return true;
}

bool recipe_keeps_name(const Recipe *recipe, Str text, size_t stem) {
  bool is_plain = stem < text.len;
  for (size_t i = stem; i < text.len; i++)
    is_plain &= is_alnum(text.ptr[i]) || text.ptr[i] == '-' || text.ptr[i] == '_';
  return is_plain && !context_term(recipe->context, text);
}

// A relative path is settled by its folder, as long as a plain name follows.
static size_t folder_size(const Recipe *recipe, Str text, const Term *term) {
  const char *slash = memrchr(text.ptr, '/', text.len);
  size_t stem = slash ? (size_t)(slash + 1 - text.ptr) : 0;
  bool settled =
      recipe_keeps_name(recipe, text, stem) && str_ends(term->text, str_from(text, stem));
  return settled ? stem : SIZE_MAX;
}

size_t recipe_stem(const Recipe *recipe, JsonKind kind, Str text, const Term *term) {
  if (kind != JV_STRING) return SIZE_MAX;
  if (recipe->kind == MAKE_LITERAL) return 0;
  if (recipe->kind != MAKE_ID || term->kind != TERM_IRI) return SIZE_MAX;
  // An identifier is settled by its prefix and whether two slashes follow.
  const char *colon = memchr(text.ptr, ':', text.len);
  if (!colon) return folder_size(recipe, text, term);
  size_t stem = (size_t)(colon - text.ptr) + 2 + (colon + 1 < str_end(text) && colon[1] == '/');
  bool settled =
      stem <= text.len && iri_has_scheme(text) && str_ends(term->text, str_from(text, stem));
  return settled ? stem : SIZE_MAX;
}
