// ORDER BY, LIMIT and OFFSET. Rows stay sorted from step to step, so the top k cost k to read.
#include "engine/ops/ops.h"

#include "engine/tree.h"

typedef struct {
  Op op;
  Slice slice;
  Weight skipped, taken;
  TermId partition;

  const SortKey *keys;
  size_t key_count;
  Table rows;
  Forest forest; // of slots in `rows`
  Tree tree;
} Order;

// Emits as much of the next row as lies in the slice. False when no later row can.
static bool offer(Order *order, const TermId *row, Weight weight) {
  if (order->slice.partitioned && row[0] != order->partition) {
    order->partition = row[0];
    order->skipped = order->taken = 0;
  }
  Weight skip = MIN(weight, order->slice.offset - order->skipped);
  Weight take = order->slice.limit < 0 ? weight - skip
                                       : MIN(weight - skip, order->slice.limit - order->taken);
  order->skipped += skip;
  order->taken += take;
  if (take) rows_put(&order->op.out, row, take);
  return order->slice.partitioned || order->taken != order->slice.limit;
}

static Order *order_new(const Workshop *shop, const OpClass *class, Op *input, Slice slice) {
  Order *order = op_new(shop, class, sizeof *order, input->out.width);
  order->slice = slice;
  op_connect(shop, &order->op, input);
  op_sign(&order->op, (uint64_t)slice.offset * 2 + slice.partitioned);
  op_sign(&order->op, (uint64_t)slice.limit);
  return order;
}

static void step_slice(Op *op, UNUSED Evaluator *ev) {
  Order *order = (Order *)op;
  const Rows *in = op_input(op, 0);
  order->skipped = order->taken = 0;
  for (size_t i = 0; i < in->count && offer(order, rows_at(in, i), in->weights[i]);) i++;
}

Op *op_slice(const Workshop *shop, Op *input, Slice slice) {
  static const OpClass class = {"slice", .step = step_slice};
  return &order_new(shop, &class, input, slice)->op;
}

// Rows that tie on the keys are ordered by all their terms, so that a replay gives the same slice.
static int compare_rows(const void *self, uint32_t a, uint32_t b) {
  const Order *order = self;
  const Dictionary *dictionary = order->rows.meter->dictionary;
  const TermId *x = table_key(&order->rows, a);
  const TermId *y = table_key(&order->rows, b);
  if (order->slice.partitioned && x[0] != y[0]) return dictionary_compare(dictionary, x[0], y[0]);
  for (const SortKey *key = order->keys; key < order->keys + order->key_count; key++) {
    int result = dictionary_compare_values(dictionary, x[key->column], y[key->column]);
    if (result) return key->descending ? -result : result;
  }
  for (size_t i = 0; i < order->rows.width; i++)
    if (x[i] != y[i]) return dictionary_compare(dictionary, x[i], y[i]);
  return 0;
}

static bool visit(void *self, uint32_t slot, Weight weight) {
  return offer(self, table_key(&((Order *)self)->rows, slot), weight);
}

static void step_order(Op *op, Evaluator *ev) {
  Order *order = (Order *)op;
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    Slot slot = table_put(&order->rows, rows_at(in, i));
    tree_add(&order->forest, &order->tree, slot, in->weights[i]);
    if (!(*table_weight(&order->rows, slot) += in->weights[i])) table_remove(&order->rows, slot);
  }
  order->skipped = order->taken = 0;
  if (!ev->meter->stopped) tree_visit(&order->forest, order->tree, visit, order);
}

static void forget_order(Op *op, UNUSED size_t input, UNUSED bool reloading) {
  forest_clear(&((Order *)op)->forest);
  ((Order *)op)->tree = 0;
}

static void release_order(Op *op) { forest_free(&((Order *)op)->forest); }

Op *op_order(const Workshop *shop, Op *input, const SortKey *keys, size_t count, Slice slice) {
  static const OpClass class = {"order", step_order, forget_order, .release = release_order};
  Order *order = order_new(shop, &class, input, slice);
  order->keys = keys;
  order->key_count = count;
  order->rows = table_make(input->out.width, sizeof(Weight), shop->meter);
  order->forest = (Forest){compare_rows, order, .meter = shop->meter};
  op_own(shop, &order->op, &order->rows, 0);
  for (size_t i = 0; i < count; i++) op_sign(&order->op, keys[i].column * 2 + keys[i].descending);
  if (input->flow != FLOW_CONSTANT) order->op.flow = FLOW_WHOLE;
  return &order->op;
}
