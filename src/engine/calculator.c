#include "engine/calculator.h"

#include "base/random.h"
#include "engine/plan/planner.h"
#include "rdf/vocab.h"

#define MAX_MEMORY (64 * MIB)
#define MAX_WORK 50000000

struct Calculator {
  Query *query;
  Dictionary dictionary;
  Meter meter;
  Evaluator ev;
  const Formula *formula;
  Vars vars;
  TermId *row;
};

static bool has_pattern(const Expr *expr) {
  VEC_EACH(arg, &expr->args)
    if (has_pattern(*arg)) return true;
  return expr->kind == EXPR_EXISTS;
}

static bool compile(Calculator *calculator, Error *err) {
  Query *query = calculator->query;
  const Pattern *filter = query->root->left;
  if (filter->kind != PATTERN_FILTER || filter->left->kind != PATTERN_TRIPLES ||
      filter->left->triples.len || has_pattern(filter->expr))
    return fail(err, ERROR_INVALID, "expected one expression, without EXISTS");
  expr_add_mentioned(filter->expr, &calculator->vars, &query->arena);
  Plan plan = {{&query->arena, &calculator->meter}, &calculator->ev};
  Planner planner = {&plan,     &plan.shop, &query->arena, query, (Var)query->variables.len,
                     .err = err};
  Relation inputs = relation_values(&planner, &calculator->vars, NULL, 0);
  calculator->formula = plan_formula(&planner, &inputs, filter->expr, &(Scope){0});
  calculator->row = ARENA_ARRAY(&query->arena, TermId, calculator->vars.len);
  return !planner.failed;
}

Calculator *calculator_new(Str expression, Error *err) {
  Calculator *calculator = NEW(Calculator);
  dictionary_init(&calculator->dictionary);
  calculator->meter = (Meter){.dictionary = &calculator->dictionary};
  calculator->ev = (Evaluator){&calculator->dictionary, &calculator->meter};
  random_bytes(&calculator->ev.random, sizeof calculator->ev.random);
  char *text = mem_printf("PREFIX xsd: <" XSD "> PREFIX math: <" MATH "> PREFIX geo: <" GEO
                          "> PREFIX geof: <" GEOF "> ASK { FILTER(\n%.*s\n) }",
                          STR_ARG(expression));
  calculator->query = query_parse(str_of(text), STR_NONE, err);
  free(text);
  if (calculator->query && compile(calculator, err)) return calculator;
  err->line = err->column = 0;
  calculator_free(calculator);
  return NULL;
}

void calculator_free(Calculator *calculator) {
  if (!calculator) return;
  query_free(calculator->query);
  evaluator_free(&calculator->ev);
  dictionary_free(&calculator->dictionary);
  free(calculator);
}

size_t calculator_count(const Calculator *calculator) { return calculator->vars.len; }

Str calculator_variable(const Calculator *calculator, size_t index) {
  return calculator->query->variables.items[calculator->vars.items[index]];
}

// It may be on a node's loop, where no timeout applies.
static bool should_stop(void *self, Error *reason) {
  return ((const Meter *)self)->work > MAX_WORK &&
         !fail(reason, ERROR_LIMIT, "it takes too many steps");
}

static void load(Calculator *calculator, const Term *const *values) {
  Dictionary *dictionary = &calculator->dictionary;
  if (dictionary_is_due(dictionary)) evaluator_sweep(&calculator->ev);
  calculator->meter = (Meter){.dictionary = dictionary};
  if (calculator->formula->is_volatile) {
    calculator->ev.now = clock_wall();
    calculator->ev.solution++;
  }
  for (size_t i = 0; i < calculator->vars.len; i++)
    calculator->row[i] = values[i] ? dictionary_add(dictionary, values[i]) : 0;
  calculator->meter.limits =
      (Limits){meter_used(&calculator->meter) + MAX_MEMORY, should_stop, &calculator->meter};
}

const Term *calculator_run(Calculator *calculator, const Term *const *values) {
  load(calculator, values);
  TermId id = formula_term(calculator->formula, &calculator->ev, calculator->row);
  return id ? dictionary_term(&calculator->dictionary, id) : NULL;
}

bool calculator_holds(Calculator *calculator, const Term *const *values) {
  load(calculator, values);
  return formula_holds(calculator->formula, &calculator->ev, calculator->row);
}

size_t calculator_work(const Calculator *calculator) {
  return calculator->meter.stopped ? SIZE_MAX : calculator->meter.work;
}
