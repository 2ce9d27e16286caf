// ORDER BY, LIMIT and OFFSET. Rows stay sorted from step to step, so the top k cost k to read.
// Under a LIMIT only the best few are kept sorted; the rest wait, unsorted, until those run out.
#include "engine/ops/ops.h"

#include "engine/tree.h"

typedef struct {
  Op op;
  Slice slice;
  Weight skipped, taken;
  TermId partition;

  const SortKey *keys;
  size_t key_count;
  Table rows;    // of Entry
  Forest forest; // of slots in `rows`
  Tree tree;     // each row in it comes before each row that is not
  size_t sorted; // rows in the tree
  Slot last;     // of them, or 0 if that is to be looked up
} Order;

typedef struct {
  Weight weight;
  uint64_t key;
  bool is_sorted;
} Entry;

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

static bool visit(void *self, uint32_t slot, UNUSED Weight copies) {
  const Table *rows = &((Order *)self)->rows;
  return offer(self, table_key(rows, slot), *table_weight(rows, slot));
}

static Entry *entry_at(const Order *order, Slot slot) { return table_payload(&order->rows, slot); }

static uint64_t key_of(const Order *order, const TermId *row) {
  if (order->slice.partitioned || !order->key_count) return 0;
  uint64_t key = dictionary_sort_key(order->rows.meter->dictionary, row[order->keys->column]);
  return order->keys->descending ? ~key : key;
}

// How many of the first rows the slice can reach.
static size_t rows_needed(const Order *order) {
  const Slice *slice = &order->slice;
  return slice->limit < 0 || slice->partitioned
             ? SIZE_MAX / 4
             : MIN((size_t)slice->offset + (size_t)slice->limit, SIZE_MAX / 4);
}

// With a sixteenth of the rows in hand, going through them all for more is seldom needed.
static size_t rows_kept(const Order *order) {
  return rows_needed(order) + order->rows.count / 16 + 16;
}

static Slot last_sorted(Order *order) {
  if (!order->last) order->last = tree_extreme(&order->forest, order->tree, true);
  return order->last;
}

static bool precedes_last(Order *order, Slot slot) {
  if (!order->sorted) return false;
  int side = COMPARE(entry_at(order, slot)->key, entry_at(order, last_sorted(order))->key);
  return (side ? side : compare_rows(order, slot, order->last)) < 0;
}

static void set_sorted(Order *order, Slot slot, bool is_sorted) {
  Entry *entry = entry_at(order, slot);
  tree_add(&order->forest, &order->tree, slot, entry->key, is_sorted ? 1 : -1);
  entry->is_sorted = is_sorted;
  order->sorted += is_sorted ? 1 : -1;
  order->last = 0;
}

static void sort_in(Order *order, Slot slot) {
  set_sorted(order, slot, true);
  if (order->sorted > rows_kept(order)) set_sorted(order, last_sorted(order), false);
}

static void change_row(Order *order, const TermId *row, Weight weight) {
  Slot slot = table_put(&order->rows, row);
  Entry *entry = entry_at(order, slot);
  bool is_new = !entry->weight;
  entry->weight += weight;
  if (!entry->weight) {
    if (entry->is_sorted) set_sorted(order, slot, false);
    table_remove(&order->rows, slot);
  } else if (is_new) {
    entry->key = key_of(order, row);
    if (order->sorted + 1 == order->rows.count || precedes_last(order, slot)) sort_in(order, slot);
  }
}

static void refill(Order *order) {
  TABLE_EACH(slot, &order->rows)
    if (meter_tick(order->rows.meter) && !entry_at(order, slot)->is_sorted &&
        (order->sorted < rows_kept(order) || precedes_last(order, slot)))
      sort_in(order, slot);
}

static void step_order(Op *op, Evaluator *ev) {
  Order *order = (Order *)op;
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    table_look_ahead(&order->rows, in, i);
    change_row(order, rows_at(in, i), in->weights[i]);
  }
  if (order->sorted < MIN(rows_needed(order), order->rows.count)) refill(order);
  order->skipped = order->taken = 0;
  if (!ev->meter->stopped) tree_visit(&order->forest, order->tree, visit, order);
}

static void forget_order(Op *op, UNUSED size_t input, UNUSED bool reloading) {
  Order *order = (Order *)op;
  forest_clear(&order->forest);
  order->sorted = order->tree = order->last = 0;
}

static void release_order(Op *op) { forest_free(&((Order *)op)->forest); }

Op *op_order(const Workshop *shop, Op *input, const SortKey *keys, size_t count, Slice slice) {
  static const OpClass class = {"order", step_order, forget_order, .release = release_order};
  Order *order = order_new(shop, &class, input, slice);
  order->keys = keys;
  order->key_count = count;
  order->rows = table_make(input->out.width, sizeof(Entry), shop->meter);
  order->forest = (Forest){compare_rows, order, .meter = shop->meter};
  op_own(shop, &order->op, &order->rows, 0);
  for (size_t i = 0; i < count; i++) op_sign(&order->op, keys[i].column * 2 + keys[i].descending);
  if (input->flow != FLOW_CONSTANT) order->op.flow = FLOW_WHOLE;
  return &order->op;
}
