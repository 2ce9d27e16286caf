// Term maps: a record's values to RDF terms.
#include "base/bytes.h"
#include "base/log.h"
#include "mapping/model.h"
#include "rdf/iri.h"
#include "rdf/vocab.h"

#define TERM_COST (2 * sizeof(Term)) // with its place in a list

static const Term *refuse(Application *a, const TermMap *map) {
  if (!a->failed && map->parts.len && map->parts.items[0].field)
    error_prefix(a->err, "%.*s", STR_SHORT(map->parts.items[0].field->text));
  a->failed = true;
  return NULL;
}

static bool is_null(const Application *a, const Json *json) {
  VEC_EACH(null, &a->source->nulls)
    if (str_eq(json->text, *null)) return true;
  return json->kind == JV_NULL;
}

// Counts `levels` down on the way back from the node, and gives the one at which they run out.
static const Json *holder_of(const Json *from, const Json *node, size_t *levels) {
  if (from == node) return from;
  JSON_EACH(child, from) {
    const Json *found = holder_of(child, node, levels);
    if (found && !*levels) return found;
    if (found) return --*levels, from;
  }
  return NULL;
}

static JsonNodes nodes_of(Application *a, Accessor *field) {
  JsonNodes found = {0};
  size_t levels = field->levels;
  const Json *root = field->from_record ? a->record->json : a->node;
  const Json *holder = levels ? holder_of(root, a->node, &levels) : root;
  if (!field->text.ptr || !root) return found;
  if (holder && !levels) select_nodes(a, &field->path, 0, holder, &found);
  for (const Json *member = root->first; member && field->is_loose && !found.len;
       member = member->next)
    if (names_are_alike(member->key, field->text)) arena_push(a->scratch, &found, member);
  field->was_seen |= found.len > 0;
  if (!found.len && !a->missing) a->missing = field;
  return found;
}

static JsonNodes values_of(Application *a, Accessor *field) {
  JsonNodes found = nodes_of(a, field);
  size_t kept = 0;
  VEC_EACH(json, &found) {
    if ((*json)->kind >= JV_ARRAY && field->takes_json && spend(a, (*json)->raw.len))
      *json = arena_copy(a->scratch, &(Json){JV_STRING, .text = arena_str(a->arena, (*json)->raw)},
                         sizeof(Json));
    if ((*json)->kind >= JV_ARRAY && !a->failed)
      a->failed =
          !fail(a->err, ERROR_INVALID, "'%.*s' is %s, not a value", STR_SHORT(field->text),
                (*json)->kind == JV_ARRAY ? "an array, which needs [*] after it" : "an object");
    if (!a->failed && !is_null(a, *json)) found.items[kept++] = *json;
  }
  found.len = kept;
  return found;
}

// Most fields are just a member with one value, which needs no list. NULL for any other.
static inline const Json *plain_value(const Application *a, Accessor *field) {
  const PathStep *step = field->path.items;
  bool is_member =
      field->path.len == 1 && step->kind == STEP_NAME && !step->descends && !field->from_record;
  const Json *json = is_member && !a->failed ? json_member(a->node, step->name) : NULL;
  if (!json || json->kind >= JV_ARRAY || is_null(a, json)) return NULL;
  if (!field->was_seen) field->was_seen = true; // other cores read what lies beside it

  return json;
}

// Text that came from a parsed cell lives in the scratch arena.
static Str text_of(const Application *a, const Accessor *field, const Json *json) {
  return field->path.len > 1 || a->node != a->record->json ? arena_str(a->arena, json->text)
                                                           : json->text;
}

// A number that gets no datatype still reads as it would in a file with decimal points.
static inline Str with_point(const Application *a, const TermMap *map, Str text) {
  Str fraction = text;
  Str whole = a->record->decimal_mark == ',' && !map->kind && !map->expression.calculator
                  ? str_cut(&fraction, ',')
                  : STR_NONE;
  Int128 digits = 0;
  int64_t places = 0;
  if (!whole.len || !integer_parse(whole, &digits) || !str_to_count(fraction, &places)) return text;
  return arena_printf(a->arena, "%.*s.%.*s", STR_ARG(whole), STR_ARG(fraction));
}

static Str natural_type(JsonKind kind, Str text, Str fractional) {
  Int128 whole = 0;
  if (kind != JV_NUMBER) return kind == JV_BOOLEAN ? STR(XSD "boolean") : STR_NONE;
  return integer_parse(text, &whole) ? STR(XSD "integer") : fractional;
}

// An expression takes a cell that reads as a number for one, or failing that for text.
static const Term *variable_term(Application *a, JsonKind kind, Str text, bool as_text) {
  if (as_text && kind != JV_BOOLEAN) return term_new(a->scratch, term_literal(text, STR_NONE));
  Str number = text;
  double value = 0;
  Decimal exact = 0;
  if (kind == JV_STRING && !a->failed)
    a->failed = !cell_number(&number, a->record->decimal_mark, a->scratch, a->err);
  if (kind == JV_STRING && number.len && is_digit(number.ptr[number.len - 1]) &&
      double_parse(number, &value))
    kind = JV_NUMBER, text = number;
  return term_new(a->scratch, term_literal(text, natural_type(kind, text,
                                                              decimal_parse(text, &exact)
                                                                  ? STR(XSD "decimal")
                                                                  : STR(XSD "double"))));
}

// NULL for an expression error, which is the record's error unless a variable had no value.
static const Term *evaluate(Application *a, const Expression *expression, const Json *value) {
  size_t count = calculator_count(expression->calculator);
  const Term **terms = ARENA_ARRAY(a->scratch, const Term *, count);
  const Json *suspect = NULL;
  for (int as_text = 0; as_text < 2; as_text++) {
    bool complete = true;
    for (size_t i = 0; i < count; i++) {
      JsonNodes found =
          expression->fields[i] ? values_of(a, expression->fields[i]) : (JsonNodes){&value, 1, 1};
      if (found.len)
        terms[i] = variable_term(a, found.items[0]->kind, found.items[0]->text, as_text);
      if (found.len) suspect = found.items[0];
      complete &= found.len > 0;
    }
    const Term *result = calculator_run(expression->calculator, terms);
    if (result || !complete || a->failed) return result;
  }
  a->failed = !fail(a->err, ERROR_INVALID,
                    "an expression cannot be worked out for '%.*s'; if that means no value, list "
                    "it under rml:null",
                    STR_SHORT(suspect ? suspect->text : STR_NONE));
  return NULL;
}

bool passes_filter(Application *a, const TriplesMap *map) {
  if (!map->filter.calculator) return true;
  const Term *result = evaluate(a, &map->filter, NULL);
  return result && str_is(result->text, "true");
}

static const Term *make_iri(Application *a, const TermMap *map, Str text) {
  Str iri = iri_has_scheme(text) ? text : arena_concat(a->arena, map->base, text);
  if (iri_is_clean(iri) && (iri.ptr == text.ptr || map->base.len))
    return term_new(a->arena, term_iri(iri));
  if (a->skips_invalid)
    log_line("line %zu: '%.*s' is not a valid IRI, so its triples are left out", a->record->line,
             STR_SHORT(iri));
  else if (!a->failed)
    error_set(a->err, ERROR_INVALID, "'%.*s' is not a valid IRI; a template would escape it",
              STR_SHORT(iri));
  return a->skips_invalid ? NULL : refuse(a, map);
}

static void add_literals(Application *a, const TermMap *map, Str text, Str natural, Terms *out) {
  const TermMap *tags = map->language ? map->language : map->datatype;
  if (a->failed || !respell(a, map, &text)) {
    refuse(a, map);
  } else if (!tags || tags->constant) {
    arena_push(a->scratch, out,
               tags ? term_cast_in(a->arena, &map->mould, text)
                    : term_new(a->arena, term_literal(text, natural)));
  } else {
    Terms found = term_map_apply(a, tags);
    VEC_EACH(tag, &found) {
      if (map->language && !language_is_valid((*tag)->text))
        a->failed =
            !fail(a->err, ERROR_INVALID, "'%.*s' is not a language tag", STR_SHORT((*tag)->text));
      arena_push(
          a->scratch, out,
          term_new(a->arena, (map->language ? term_tagged : term_literal)(text, (*tag)->text)));
    }
  }
}

static void add_term(Application *a, const TermMap *map, JsonKind kind, Str text, Terms *out) {
  Str natural = a->mapping->is_legacy ? STR_NONE : natural_type(kind, text, STR(XSD "double"));
  const Term *term = NULL;
  if (map->expression.calculator) {
    term = evaluate(a, &map->expression, &(Json){kind, .text = text});
    if (!term || !spend(a, TERM_COST + term->text.len)) return;
    term = term_copy(a->arena, term);
    text = term->text;
  }
  if (map->type == AS_LITERAL && (!term || map->datatype || map->language)) {
    add_literals(a, map, text, natural, out);
    return;
  }
  if (map->type != AS_LITERAL)
    term = map->type == AS_BLANK ? term_new(a->arena, term_blank(text, STR_NONE))
                                 : make_iri(a, map, text);
  if (term) arena_push(a->scratch, out, term);
}

ALWAYS_INLINE Str join_text(Arena *arena, Str before, Str value, TermType type, Str after) {
  char *start = arena_alloc(arena, before.len + value.len * (type <= AS_URI ? 3 : 1) + after.len);
  char *at = text_copy(start, before);
  for (size_t i = 0; i < value.len; i++) {
    uint8_t c = (uint8_t)value.ptr[i];
    bool stays =
        is_alnum(c) || type > AS_URI || (c >= 0x80 ? type == AS_IRI : is_one_of(c, "-._~"));
    *at++ = (char)(stays ? c : '%');
    if (stays) continue;
    *at++ = "0123456789ABCDEF"[c >> 4];
    *at++ = "0123456789ABCDEF"[c & 15];
  }
  return str_between(start, text_copy(at, after));
}

// `text` is the template up to the field of this part.
static void fill_template(Application *a, const TermMap *map, const TemplatePart *part, Str text,
                          Terms *out) {
  if (!part->field) {
    if (spend(a, text.len)) add_term(a, map, JV_STRING, text, out);
    return;
  }
  const Json *plain = plain_value(a, part->field);
  JsonNodes values = plain ? (JsonNodes){&plain, 1, 1} : values_of(a, part->field);
  VEC_EACH(value, &values) {
    if (!spend(a, TERM_COST + text.len + (*value)->text.len)) return;
    if (part == &vec_last(&map->parts))
      add_term(a, map, (*value)->kind, with_point(a, map, text_of(a, part->field, *value)), out);
    else
      fill_template(
          a, map, part + 1,
          join_text(a->arena, text, with_point(a, map, (*value)->text), map->type, part[1].text),
          out);
  }
}

static void fill_for_each(Application *a, const TermMap *map, Terms *out) {
  const Json *own = a->node;
  JsonNodes nodes = nodes_of(a, map->each);
  TermMap plain = {.parts = map->parts, .type = AS_LITERAL};
  Terms texts = {0};
  VEC_EACH(node, &nodes) {
    a->node = *node;
    fill_template(a, &plain, plain.parts.items, plain.parts.items[0].text, &texts);
  }
  a->node = own;
  Buf joined = {0};
  VEC_EACH(text, &texts)
    buf_printf(&joined, "%s%.*s", joined.len ? ", " : "", STR_ARG((*text)->text));
  if (texts.len) add_term(a, map, JV_STRING, arena_str(a->arena, buf_str(&joined)), out);
  buf_free(&joined);
}

// What fill_template would make, for a simple map. NULL if the field has no plain value, or on
// error.
static inline const Term *simple_term(Application *a, const TermMap *map) {
  const TemplatePart *parts = map->parts.items;
  const Json *value = plain_value(a, parts[0].field);
  if (!value || !spend(a, TERM_COST + parts[0].text.len + value->text.len)) return NULL;
  Str text =
      with_point(a, map, map->is_reference ? text_of(a, parts[0].field, value) : value->text);
  if (map->is_reference && !respell(a, map, &text)) return refuse(a, map);
  if (!map->is_reference) text = join_text(a->arena, parts[0].text, text, map->type, parts[1].text);
  return spend(a, text.len) ? term_cast_in(a->arena, &map->mould, text) : NULL;
}

NOINLINE static Terms any_terms(Application *a, const TermMap *map) {
  Terms terms = {0};
  if (map->each) {
    fill_for_each(a, map, &terms);
  } else if (map->parts.len) {
    fill_template(a, map, map->parts.items, map->parts.items[0].text, &terms);
  } else if (map->expression.calculator) {
    add_term(a, map, JV_NULL, STR_NONE, &terms);
  } else {
    const uint64_t identity[] = {a->mapping->records, (uintptr_t)map, (uintptr_t)a->node};
    arena_push(a->scratch, &terms,
               term_new(a->arena, term_blank((Str){arena_copy(a->arena, identity, sizeof identity),
                                                   sizeof identity},
                                             STR("new"))));
  }
  return terms;
}

Terms term_map_apply(Application *a, const TermMap *map) {
  if (map->constant) return (Terms){(const Term **)&map->constant, 1, 1};
  const Term *term = map->is_simple ? simple_term(a, map) : NULL;
  if (!term) return any_terms(a, map);
  const Term **only = arena_alloc(a->scratch, sizeof(const Term *));
  *only = term;
  return (Terms){only, 1, 1};
}
