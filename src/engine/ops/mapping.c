#include "engine/ops/ops.h"

#include "base/hash.h"

typedef struct {
  Op op;
  const TermId *cells;
  size_t count;
} Values;

static void step_values(Op *op, UNUSED Evaluator *ev) {
  const Values *values = (Values *)op;
  for (size_t i = 0; i < values->count; i++)
    rows_put(&op->out, values->cells + i * op->out.width, 1);
}

Op *op_values(const Workshop *shop, size_t width, const TermId *cells, size_t count) {
  static const OpClass class = {"values", .step = step_values};
  Values *values = op_new(shop, &class, sizeof *values, width);
  values->cells = cells;
  values->count = count;
  op_sign(&values->op,
          hash_bytes((Str){(const char *)cells, count * width * sizeof *cells}, count + 1));
  return &values->op;
}

typedef struct {
  Op op;
  const Formula *formula;
} Computing;

static Op *computing_new(const Workshop *shop, const OpClass *class, Op *input,
                         const Formula *formula, size_t width) {
  Computing *computing = op_new(shop, class, sizeof *computing, width);
  computing->formula = formula;
  op_connect(shop, &computing->op, input);
  op_sign(&computing->op, formula->hash);
  return &computing->op;
}

// A volatile formula is evaluated for each copy of a row, and any other once for them all.
static inline void each_solution(Op *op, Evaluator *ev,
                                 void (*apply)(Computing *, Evaluator *, const TermId *, Weight)) {
  Computing *computing = (Computing *)op;
  const Rows *in = op_input(op, 0);
  uint64_t step = ev->solution;
  for (size_t i = 0, number = 0; i < in->count && meter_tick(ev->meter); i++) {
    if (i + ROWS_AHEAD < in->count)
      dictionary_prefetch(ev->dictionary, rows_at(in, i + ROWS_AHEAD), in->width);
    if (!computing->formula->is_volatile) apply(computing, ev, rows_at(in, i), in->weights[i]);
    for (Weight copy = 0;
         computing->formula->is_volatile && copy < in->weights[i] && meter_tick(ev->meter);
         copy++) {
      ev->solution = hash_mix(step, number++);
      apply(computing, ev, rows_at(in, i), 1);
    }
  }
  ev->solution = step;
}

static inline void filter(Computing *computing, Evaluator *ev, const TermId *row, Weight weight) {
  if (formula_holds(computing->formula, ev, row)) rows_put(&computing->op.out, row, weight);
}

static void step_filter(Op *op, Evaluator *ev) { each_solution(op, ev, filter); }

Op *op_filter(const Workshop *shop, Op *input, const Formula *condition) {
  static const OpClass class = {"filter", .step = step_filter};
  return computing_new(shop, &class, input, condition, input->out.width);
}

static inline void extend(Computing *computing, Evaluator *ev, const TermId *row, Weight weight) {
  size_t width = computing->op.out.width - 1;
  TermId *extended = rows_add(&computing->op.out, weight);
  row_copy(extended, row, width);
  extended[width] = formula_term(computing->formula, ev, row);
}

static void step_extend(Op *op, Evaluator *ev) { each_solution(op, ev, extend); }

Op *op_extend(const Workshop *shop, Op *input, const Formula *formula) {
  static const OpClass class = {"bind", .step = step_extend};
  return computing_new(shop, &class, input, formula, input->out.width + 1);
}

typedef struct {
  Op op;
  Columns columns;
} Projection;

static void step_project(Op *op, UNUSED Evaluator *ev) {
  const uint32_t *columns = ((Projection *)op)->columns.items;
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count; i++) {
    TermId *row = rows_add(&op->out, in->weights[i]);
    for (size_t c = 0; c < op->out.width; c++)
      row[c] = columns[c] == UNBOUND_COLUMN ? 0 : rows_at(in, i)[columns[c]];
  }
}

Op *op_project(const Workshop *shop, Op *input, Columns columns) {
  static const OpClass class = {"project", .step = step_project};
  Projection *projection = op_new(shop, &class, sizeof *projection, columns.len);
  projection->columns = columns;
  op_connect(shop, &projection->op, input);
  op_sign_columns(&projection->op, &columns);
  return &projection->op;
}

bool op_is_projection(const Op *op) { return op->class->step == step_project; }

static void step_union(Op *op, Evaluator *ev) {
  VEC_EACH(input, &op->inputs) {
    const Rows *in = &(*input)->out;
    for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++)
      rows_put(&op->out, rows_at(in, i), in->weights[i]);
  }
}

Op *op_union(const Workshop *shop, Op *left, Op *right) {
  static const OpClass class = {"union", .step = step_union};
  Op *op = op_new(shop, &class, sizeof *op, left->out.width);
  op_connect(shop, op, left);
  op_connect(shop, op, right);
  return op;
}
