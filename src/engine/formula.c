#include "engine/formula.h"

#include <math.h>

void evaluator_free(Evaluator *ev) {
  evaluator_free_geometries(ev);
  buf_free(&ev->text);
  arena_free(&ev->regex_arena);
}

const Function *function_named(Str name, Nearest *nearest) {
  static const Function *const tables[] = {
      logic_functions, number_functions, string_functions, regex_functions,  term_functions,
      time_functions,  cast_functions,   space_functions,  vector_functions, rule_functions};
  bool is_iri = str_find(name, STR(":"));
  for (size_t i = 0; i < COUNT_OF(tables); i++)
    for (const Function *function = tables[i]; function->name; function++)
      if ((is_iri ? str_eq : str_eq_nocase)(str_of(function->name), name)) return function;
  for (size_t i = 0; nearest && i < COUNT_OF(tables); i++)
    for (const Function *function = tables[i]; function->name && tables[i] != rule_functions;
         function++)
      nearest_offer(nearest, str_of(function->name));
  return NULL;
}

Value formula_call(const Formula *formula, Evaluator *ev, const TermId *row) {
  Value args[4]; // a function that takes more is lazy
  Call call = {formula, args, formula->count, formula->function->variant, row};
  for (size_t i = 0; i < formula->count && !(formula->function->flags & LAZY); i++) {
    args[i] = formula_value(formula->args[i], ev, row);
    if (!args[i].type) return VALUE_NONE;
  }
  return formula->function->run(ev, &call);
}

int truth_of(Evaluator *ev, const Value *value) {
  switch (value->type) {
  case VALUE_BOOLEAN: return value->boolean;
  case VALUE_INTEGER:
  case VALUE_DECIMAL: return value->integer != 0;
  case VALUE_FLOAT:
  case VALUE_DOUBLE: return value->real != 0 && !isnan(value->real);
  case VALUE_STRING:
  case VALUE_TAGGED: return term_of_value(ev, value).text.len > 0;
  case VALUE_MALFORMED:
    return value_type_of(term_of_value(ev, value).tag) <= VALUE_BOOLEAN ? 0 : -1;
  default: return -1;
  }
}

Term term_of_value(Evaluator *ev, const Value *value) {
  return *dictionary_term(ev->dictionary, dictionary_add_value(ev->dictionary, value));
}

Value value_of_term(Evaluator *ev, Term term) {
  if (term.text.len > KIB && !meter_allows(ev->meter, term.text.len)) return VALUE_NONE;
  return *dictionary_value(ev->dictionary, dictionary_add(ev->dictionary, &term));
}

Value value_of_text(Evaluator *ev, Str text, Str language) {
  return value_of_term(ev,
                       language.len ? term_tagged(text, language) : term_literal(text, STR_NONE));
}
