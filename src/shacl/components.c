// The constraint components of SHACL Core.
#include "base/utf8.h"
#include "rdf/vocab.h"
#include "shacl/model.h"

enum { AT_LEAST, AT_MOST };
enum { BELOW = 1, STRICTLY = 2 };

static bool is_within(size_t count, const Constraint *constraint) {
  return constraint->component->variant == AT_LEAST ? (Int128)count >= constraint->value.integer
                                                    : (Int128)count <= constraint->value.integer;
}

static bool has_class(Check *check, const Constraint *constraint, const Term *value) {
  return is_instance(check, value, constraint->term);
}

static bool has_datatype(UNUSED Check *check, const Constraint *constraint, const Term *value) {
  return term_is_literal(value) && str_eq(term_datatype(value), constraint->term->text) &&
         value_of(value).type != VALUE_MALFORMED;
}

// The kinds are named for what they allow, as in sh:BlankNodeOrIRI.
static bool has_kind(UNUSED Check *check, const Constraint *constraint, const Term *value) {
  Str kind = constraint->term->text;
  return value->kind == TERM_IRI ? str_ends(kind, STR("IRI")) || str_ends(kind, STR("IRIOrLiteral"))
         : term_is_literal(value) ? str_ends(kind, STR("Literal"))
                                  : str_starts(kind, STR(SH "BlankNode"));
}

static bool precedes(Check *check, const Term *a, const Value *x, const Term *b, const Value *y,
                     bool strictly) {
  if (value_is_number(x) && value_is_number(y)) return value_compare_numbers(x, y) < !strictly;
  // A time without a zone has no certain order with one that has, unless they are far apart.
  if (value_is_moment(x) && value_is_moment(y) && x->moment.zoned != y->moment.zoned &&
      llabs(x->moment.time - y->moment.time) <= 14 * HOUR)
    return false;
  return calculator_holds(strictly ? check->shacl->less : check->shacl->at_most,
                          (const Term *[]){a, b});
}

static bool is_in_range(Check *check, const Constraint *constraint, const Term *value) {
  int variant = constraint->component->variant;
  Value own = value_of(value);
  return variant & BELOW ? precedes(check, value, &own, constraint->term, &constraint->value,
                                    variant & STRICTLY)
                         : precedes(check, constraint->term, &constraint->value, value, &own,
                                    variant & STRICTLY);
}

static bool has_length(UNUSED Check *check, const Constraint *constraint, const Term *value) {
  return value->kind != TERM_BLANK && is_within(utf8_length(value->text), constraint);
}

static bool matches(Check *check, const Constraint *constraint, const Term *value) {
  Calculator *calculator = check->shacl->matches;
  bool holds =
      calculator_holds(calculator, (const Term *[]){value, constraint->term, constraint->flags});
  size_t usual = 1000 + 4 * value->text.len; // to go through the text once costs nothing
  return check_spend(check, (MAX(calculator_work(calculator), usual) - usual) / 10) && holds;
}

static bool has_language(Check *check, const Constraint *constraint, const Term *value) {
  VEC_EACH(range, &constraint->members.terms)
    if (calculator_holds(check->shacl->has_language, (const Term *[]){value, *range})) return true;
  return false;
}

static bool is_member(UNUSED Check *check, const Constraint *constraint, const Term *value) {
  return term_set_find(&constraint->members, value) != TERM_ABSENT;
}

enum { NONE, ALL, ANY, ONE };

static bool fits_shapes(Check *check, const Constraint *constraint, const Term *value) {
  int variant = constraint->component->variant;
  size_t count = 0;
  VEC_EACH(shape, &constraint->shapes)
    if (variant != ANY || !count) count += check_node(check, *shape, value, NULL);
  return count == (variant == NONE ? 0 : variant == ALL ? constraint->shapes.len : 1);
}

static void check_property(Check *check, const Constraint *constraint) {
  VEC_EACH(value, &check->values)
    check->conforms &= check_node(check, constraint->shapes.items[0], *value, check->findings);
}

static void check_count(Check *check, const Constraint *constraint) {
  if (!is_within(check->values.len, constraint)) check_fail(check, constraint, NULL, NULL);
}

static void check_qualified(Check *check, const Constraint *constraint) {
  size_t count = 0;
  VEC_EACH(value, &check->values) {
    bool counts = true;
    VEC_EACH(shape, &constraint->shapes)
      counts =
          counts && check_node(check, *shape, *value, NULL) == (shape == constraint->shapes.items);
    count += counts;
  }
  if (constraint->shapes.len && !is_within(count, constraint))
    check_fail(check, constraint, NULL, NULL);
}

static void check_has_value(Check *check, const Constraint *constraint) {
  VEC_EACH(value, &check->values)
    if (term_eq(*value, constraint->term)) return;
  check_fail(check, constraint, NULL, NULL);
}

static void check_unique_language(Check *check, const Constraint *constraint) {
  TermSet seen = {0};
  TermSet repeated = {0};
  VEC_EACH(value, &check->values) {
    if ((*value)->kind != TERM_TAGGED) continue;
    const Term *language = term_new(&check->shacl->scratch, term_tagged(STR(""), (*value)->tag));
    size_t counts[] = {seen.terms.len, repeated.terms.len};
    if (term_set_add(&seen, language) < counts[0] && term_set_add(&repeated, language) == counts[1])
      check_fail(check, constraint, NULL, NULL);
  }
  term_set_free(&seen);
  term_set_free(&repeated);
}

static Terms others_of(const Check *check, const Constraint *constraint) {
  return path_values(check, &(Path){PATH_LINK, constraint->term}, check->focus);
}

// Reports those of `these` that are, or are not, among `those`.
static void report_among(Check *check, const Constraint *constraint, const Terms *these,
                         const Terms *those, bool among) {
  TermSet set = {0};
  VEC_EACH(term, those) term_set_add(&set, *term);
  VEC_EACH(term, these)
    if ((term_set_find(&set, *term) != TERM_ABSENT) == among)
      check_fail(check, constraint, *term, NULL);
  term_set_free(&set);
}

// The variant is true for sh:disjoint, and false for sh:equals.
static void check_overlap(Check *check, const Constraint *constraint) {
  Terms others = others_of(check, constraint);
  report_among(check, constraint, &check->values, &others, constraint->component->variant);
  if (!constraint->component->variant)
    report_among(check, constraint, &others, &check->values, false);
}

static void check_order(Check *check, const Constraint *constraint) {
  Terms others = others_of(check, constraint);
  VEC_EACH(value, &check->values)
    VEC_EACH(other, &others) {
      if (!check_spend(check, 1)) return;
      Value x = value_of(*value);
      Value y = value_of(*other);
      if (!precedes(check, *value, &x, *other, &y, constraint->component->variant))
        check_fail(check, constraint, *value, NULL);
    }
}

static void check_closed(Check *check, const Constraint *constraint) {
  VEC_EACH(value, &check->values) INDEX_EACH(triple, check->data, *value, NULL, false)
  if (!is_member(check, constraint, triple->predicate))
    check_fail(check, constraint, triple->object, triple->predicate);
}

const Component components[] = {
    {"minCount", "MinCount", TAKES_COUNT, NULL, check_count, AT_LEAST},
    {"maxCount", "MaxCount", TAKES_COUNT, NULL, check_count, AT_MOST},
    {"class", "Class", TAKES_TERM, has_class},
    {"datatype", "Datatype", TAKES_TERM, has_datatype},
    {"nodeKind", "NodeKind", TAKES_TERM, has_kind},
    {"minInclusive", "MinInclusive", TAKES_TERM, is_in_range, NULL, 0},
    {"minExclusive", "MinExclusive", TAKES_TERM, is_in_range, NULL, STRICTLY},
    {"maxInclusive", "MaxInclusive", TAKES_TERM, is_in_range, NULL, BELOW},
    {"maxExclusive", "MaxExclusive", TAKES_TERM, is_in_range, NULL, BELOW | STRICTLY},
    {"minLength", "MinLength", TAKES_COUNT, has_length, NULL, AT_LEAST},
    {"maxLength", "MaxLength", TAKES_COUNT, has_length, NULL, AT_MOST},
    {"pattern", "Pattern", TAKES_TERM, matches},
    {"languageIn", "LanguageIn", TAKES_LIST, has_language},
    {"uniqueLang", "UniqueLang", TAKES_SWITCH, NULL, check_unique_language},
    {"equals", "Equals", TAKES_TERM, NULL, check_overlap, false},
    {"disjoint", "Disjoint", TAKES_TERM, NULL, check_overlap, true},
    {"lessThan", "LessThan", TAKES_TERM, NULL, check_order, true},
    {"lessThanOrEquals", "LessThanOrEquals", TAKES_TERM, NULL, check_order, false},
    {"not", "Not", TAKES_SHAPE, fits_shapes, NULL, NONE},
    {"and", "And", TAKES_SHAPES, fits_shapes, NULL, ALL},
    {"or", "Or", TAKES_SHAPES, fits_shapes, NULL, ANY},
    {"xone", "Xone", TAKES_SHAPES, fits_shapes, NULL, ONE},
    {"node", "Node", TAKES_SHAPE, fits_shapes, NULL, ALL},
    {"property", "Property", TAKES_SHAPE, NULL, check_property},
    {"qualifiedMinCount", "QualifiedMinCount", TAKES_COUNT, NULL, check_qualified, AT_LEAST},
    {"qualifiedMaxCount", "QualifiedMaxCount", TAKES_COUNT, NULL, check_qualified, AT_MOST},
    {"closed", "Closed", TAKES_SWITCH, NULL, check_closed},
    {"hasValue", "HasValue", TAKES_TERM, NULL, check_has_value},
    {"in", "In", TAKES_LIST, is_member},
    {0},
};
