// Weights alone cannot retract a cycle, whose pairs support each other. So this deletes every pair
// that a lost edge may have supported, and derives again those that still hold.
#include "engine/ops/ops.h"

// Edges and pairs alike. A two-column row leaves `scope` zero.
typedef struct {
  TermId scope, from, to;
} Pair;

typedef VEC(Pair) Pairs;

typedef struct {
  Op op;
  TermId start;
  Bag by_tail, by_head; // the edges
  Bag reach;            // the pairs, by where they end
  Pairs work, doubtful;
} Closure;

static const TermId *cells_of(const Closure *closure, const Pair *pair) {
  return (const TermId *)pair + 3 - closure->op.out.width;
}

static Pair pair_of(const TermId *row, size_t width) {
  return (Pair){width > 2 ? row[0] : 0, row[width - 2], row[width - 1]};
}

static Pair pair_at(const Bag *bag, Slot slot) {
  return pair_of(bag_row(bag, slot), bag->rows.width);
}

static Slot first_at(const Bag *bag, TermId scope, TermId node) {
  return bag_first(bag, (TermId[]){scope, node} + 2 - bag->buckets.width);
}

static bool reaches(const Closure *closure, Pair pair) {
  return table_find(&closure->reach.rows, cells_of(closure, &pair));
}

static Pair edge_at(const Rows *in, size_t index) { return pair_of(rows_at(in, index), in->width); }

// Queues the pairs whose path ends with this edge.
static void queue_through(Closure *closure, Pair edge) {
  if (!closure->start || closure->start == edge.from) vec_push(&closure->work, edge);
  for (Slot slot = first_at(&closure->reach, edge.scope, edge.from); slot;
       slot = bag_entry(&closure->reach, slot)->next)
    vec_push(&closure->work, (Pair){edge.scope, pair_at(&closure->reach, slot).from, edge.to});
}

// Adds or removes the queued pairs, and all that follow from them.
static void spread(Closure *closure, Meter *meter, Weight weight) {
  while (closure->work.len && meter_tick(meter)) {
    Pair pair = vec_pop(&closure->work);
    if (reaches(closure, pair) == (weight > 0)) continue;
    bag_add(&closure->reach, cells_of(closure, &pair), weight);
    rows_put(&closure->op.out, cells_of(closure, &pair), weight);
    if (weight < 0) vec_push(&closure->doubtful, pair);
    for (Slot slot = first_at(&closure->by_tail, pair.scope, pair.to); slot;
         slot = bag_entry(&closure->by_tail, slot)->next)
      vec_push(&closure->work, (Pair){pair.scope, pair.from, pair_at(&closure->by_tail, slot).to});
  }
}

static bool is_supported(const Closure *closure, Pair pair, Meter *meter) {
  if (table_find(&closure->by_tail.rows, cells_of(closure, &pair))) return true;
  for (Slot slot = first_at(&closure->by_head, pair.scope, pair.to); slot && meter_tick(meter);
       slot = bag_entry(&closure->by_head, slot)->next)
    if (reaches(closure, (Pair){pair.scope, pair.from, pair_at(&closure->by_head, slot).from}))
      return true;
  return false;
}

static void step(Op *op, Evaluator *ev) {
  Closure *closure = (Closure *)op;
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    table_look_ahead(&closure->reach.rows, in, i);
    if (in->weights[i] < 0) queue_through(closure, edge_at(in, i));
    spread(closure, ev->meter, -1);
  }
  for (size_t i = 0; i < in->count; i++) {
    Pair edge = edge_at(in, i);
    table_look_ahead(&closure->by_tail.rows, in, i);
    table_look_ahead(&closure->by_head.rows, in, i);
    bag_add(&closure->by_tail, cells_of(closure, &edge), in->weights[i]);
    bag_add(&closure->by_head, cells_of(closure, &edge), in->weights[i]);
  }
  VEC_EACH(pair, &closure->doubtful)
    if (is_supported(closure, *pair, ev->meter)) vec_push(&closure->work, *pair);
  closure->doubtful.len = 0;
  spread(closure, ev->meter, 1);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    Pair edge = edge_at(in, i);
    table_look_ahead(&closure->reach.rows, in, i);
    table_look_ahead(&closure->by_tail.rows, in, i);
    if (in->weights[i] > 0 && table_find(&closure->by_tail.rows, cells_of(closure, &edge)))
      queue_through(closure, edge);
    spread(closure, ev->meter, 1);
  }
}

static void release(Op *op) {
  vec_free(&((Closure *)op)->work);
  vec_free(&((Closure *)op)->doubtful);
}

Op *op_closure(const Workshop *shop, Op *edges, TermId start) {
  static const OpClass class = {"closure", step, .release = release};
  static const uint32_t tail[] = {0, 1};
  static const uint32_t scoped_head[] = {0, 2};
  const uint32_t *head = edges->out.width > 2 ? scoped_head : tail + 1;
  Closure *closure = op_new(shop, &class, sizeof *closure, edges->out.width);
  closure->start = start;
  Bag *bags[] = {&closure->by_tail, &closure->by_head, &closure->reach};
  for (size_t i = 0; i < COUNT_OF(bags); i++) {
    *bags[i] =
        bag_make(edges->out.width, i ? head : tail, edges->out.width - 1, shop->arena, shop->meter);
    op_own_bag(shop, &closure->op, bags[i], 0);
  }
  op_connect(shop, &closure->op, edges);
  op_sign(&closure->op, start);
  return &closure->op;
}
