// Operators that remember their input's rows and weights.
#include "engine/ops/ops.h"

typedef struct {
  Op op;
  Table rows;
} Counting;

static Op *counting_new(const Workshop *shop, const OpClass *class, Op *input) {
  Counting *counting = op_new(shop, class, sizeof *counting, input->out.width);
  counting->rows = table_make(input->out.width, sizeof(Weight), shop->meter);
  op_connect(shop, &counting->op, input);
  op_own(shop, &counting->op, &counting->rows, 0);
  return &counting->op;
}

static void add_rows(Table *table, const Rows *rows) {
  for (size_t i = 0; i < rows->count && meter_tick(table->meter); i++) {
    table_look_ahead(table, rows, i);
    table_add_weight(table, rows_at(rows, i), rows->weights[i]);
  }
}

static void put_table(Rows *rows, const Table *table) {
  TABLE_EACH(slot, table)
    if (*table_weight(table, slot))
      rows_put(rows, table_key(table, slot), *table_weight(table, slot));
}

static void step_distinct(Op *op, Evaluator *ev) {
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    table_look_ahead(&((Counting *)op)->rows, in, i);
    Weight before = table_add_weight(&((Counting *)op)->rows, rows_at(in, i), in->weights[i]);
    int change = (before + in->weights[i] > 0) - (before > 0);
    if (change) rows_put(&op->out, rows_at(in, i), change);
  }
}

Op *op_distinct(const Workshop *shop, Op *input) {
  static const OpClass class = {"distinct", .step = step_distinct};
  return input->class == &class ? input : counting_new(shop, &class, input);
}

static void step_snapshot(Op *op, UNUSED Evaluator *ev) {
  const Op *input = op->inputs.items[0];
  if (op_lists_input(op)) {
    input->class->list(input, &op->out);
    return;
  }
  add_rows(&((Counting *)op)->rows, &input->out);
  put_table(&op->out, &((Counting *)op)->rows);
}

Op *op_snapshot(const Workshop *shop, Op *input) {
  static const OpClass class = {"snapshot", .step = step_snapshot};
  Op *op = counting_new(shop, &class, input);
  op->flow = FLOW_WHOLE;
  return op;
}

bool op_lists_input(const Op *op) {
  return op->class->step == step_snapshot && op->inputs.items[0]->class->list &&
         op->inputs.items[0]->flow == FLOW_CHANGES;
}

typedef struct {
  Op op;
  Table current, changes;
  bool lasting, replacing;
} Difference;

static void forget_difference(Op *op, UNUSED size_t input, bool reloading) {
  Difference *difference = (Difference *)op;
  difference->replacing = true;
  if (reloading && !difference->lasting) table_clear(&difference->current);
}

static void step_difference(Op *op, Evaluator *ev) {
  Difference *difference = (Difference *)op;
  Table *changes = &difference->changes;
  const Rows *in = op_input(op, 0);
  // Rows that cancel are left in place, so that the changes keep the input's order.
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    Slot slot = table_put(changes, rows_at(in, i));
    *table_weight(changes, slot) += in->weights[i];
  }
  if (difference->replacing) {
    TABLE_EACH(old, &difference->current) {
      Slot slot = table_put(changes, table_key(&difference->current, old));
      *table_weight(changes, slot) -= *table_weight(&difference->current, old);
    }
  }
  put_table(&op->out, changes);
  add_rows(&difference->current, &op->out);
  table_clear(changes);
  difference->replacing = false;
}

Op *op_difference(const Workshop *shop, Op *input, bool lasting) {
  static const OpClass class = {"difference", step_difference, .forget = forget_difference};
  Difference *difference = op_new(shop, &class, sizeof *difference, input->out.width);
  Op *op = &difference->op;
  difference->current = difference->changes =
      table_make(input->out.width, sizeof(Weight), shop->meter);
  difference->lasting = lasting;
  op_connect(shop, op, input);
  op_sign(op, lasting);
  op_own(shop, op, &difference->current, NO_INPUT);
  op_own(shop, op, &difference->changes, NO_INPUT);
  op->flow = FLOW_CHANGES;
  return op;
}

Table *op_difference_rows(Op *op) {
  return op->class->step == step_difference ? &((Difference *)op)->current : NULL;
}

bool op_difference_is_empty(const Op *difference) {
  return !((const Difference *)difference)->current.count;
}
