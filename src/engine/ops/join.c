// The one binary join. The right's changes meet the left's old rows, then the left's changes meet
// the right's new rows. For all but an inner join, each left row's note counts its matches.
#include "engine/geometry/nearby.h"
#include "engine/ops/ops.h"

typedef struct {
  Columns key;
  Bag rows;
  Bag wild; // rows that leave part of the key unbound, and so may match anything
  Nearby nearby;
} Side;

enum { LEFT, RIGHT };

typedef struct {
  Op op;
  JoinSpec spec;
  Side sides[2];
  bool loose_key; // no shared variable is certain, so the key is made of uncertain ones
  bool checks;    // equal keys do not settle that a pair matches
  size_t left_width;
  TermId *key, *pair;
} Join;

// The row that is being matched against the other side.
typedef struct {
  Join *join;
  Evaluator *ev;
  const TermId *row;
  Weight weight, matches;
} Probe;

static bool merge(Join *join, const TermId *left, const TermId *right) {
  const JoinSpec *spec = &join->spec;
  row_copy(join->pair, left, join->left_width);
  row_pick(join->pair + join->left_width, right, spec->added.items, spec->added.len);
  if (!join->checks) return true;
  bool overlaps = spec->kind != JOIN_MINUS;
  VEC_EACH(shared, &spec->shared) {
    TermId a = left[shared->left];
    TermId b = right[shared->right];
    if (a && b && a != b) return false;
    if (!a && b) join->pair[shared->left] = b;
    overlaps |= a && b && !shared->carried;
  }
  return overlaps;
}

// Emits the pair if the two match and the join gives pairs.
static bool meet(const Probe *probe, const TermId *left, const TermId *right, Weight other_weight) {
  Join *join = probe->join;
  if (!merge(join, left, right) ||
      (join->spec.condition && !formula_holds(join->spec.condition, probe->ev, join->pair)))
    return false;
  Weight weight = 0;
  if (join->spec.kind <= JOIN_OPTIONAL &&
      weight_multiply(probe->ev->meter, probe->weight, other_weight, &weight))
    rows_put(&join->op.out, join->pair, weight);
  return true;
}

// Emits what a left row gives apart from its pairs.
static void emit_alone(Join *join, const TermId *left, bool matched, Weight weight) {
  JoinKind kind = join->spec.kind;
  if (kind == JOIN_INNER || (matched && kind != JOIN_EXISTS)) return;
  TermId *row = rows_add(&join->op.out, weight);
  row_copy(row, left, join->left_width);
  for (size_t i = join->left_width; i < join->op.out.width; i++)
    row[i] = kind == JOIN_EXISTS ? join->spec.truths[matched] : 0;
}

static void visit_left(Probe *probe, const Bag *bag, Slot slot) {
  BagEntry *entry = bag_entry(bag, slot);
  if (!meet(probe, bag_row(bag, slot), probe->row, entry->weight)) return;
  bool was_matched = entry->note != 0;
  entry->note += probe->weight;
  if (was_matched == (entry->note != 0)) return;
  emit_alone(probe->join, bag_row(bag, slot), was_matched, -entry->weight);
  emit_alone(probe->join, bag_row(bag, slot), !was_matched, entry->weight);
}

static void visit_right(Probe *probe, const Bag *bag, Slot slot) {
  Weight weight = bag_entry(bag, slot)->weight;
  if (meet(probe, probe->row, bag_row(bag, slot), weight)) probe->matches += weight;
}

// Visits the other side's candidates, and returns the bag of its own side that the row belongs in.
static inline Bag *probe_other(Probe *probe, int side, void (*visit)(Probe *, const Bag *, Slot)) {
  Join *join = probe->join;
  Side *own = &join->sides[side];
  Side *other = &join->sides[!side];
  const Proximity *near = &join->spec.proximity;
  row_pick(join->key, probe->row, own->key.items, own->key.len);
  bool wild = false;
  for (size_t i = 0; join->loose_key && i < own->key.len; i++) wild |= !join->key[i];
  const Bag *bag = &other->rows;
  if (near->applies) wild = !probe->row[near->columns[side]];
  bool searches = near->applies && !wild;
  if (searches) {
    nearby_search(&other->nearby, probe->ev, &bag->rows, near->columns[!side],
                  probe->row[near->columns[side]], near->metres);
    for (size_t i = 0; i < other->nearby.found.len && meter_tick(probe->ev->meter); i++)
      visit(probe, bag, other->nearby.found.items[i]);
  }
  for (Slot slot = searches ? 0
                   : wild   ? table_next(&bag->rows, 0)
                            : bag_first(bag, join->key);
       slot && meter_tick(probe->ev->meter);
       slot = wild ? table_next(&bag->rows, slot) : bag_entry(bag, slot)->next)
    visit(probe, bag, slot);
  for (Slot slot = 0; (slot = table_next(&other->wild.rows, slot)) && meter_tick(probe->ev->meter);)
    visit(probe, &other->wild, slot);
  return wild ? &own->wild : &own->rows;
}

static void step(Op *op, Evaluator *ev) {
  Join *join = (Join *)op;
  const Rows *in = op_input(op, RIGHT);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    Probe probe = {join, ev, rows_at(in, i), in->weights[i], 0};
    table_look_ahead(&join->sides[RIGHT].rows.rows, in, i);
    bag_add(probe_other(&probe, RIGHT, visit_left), probe.row, probe.weight);
  }
  if (in->count) nearby_forget(&join->sides[RIGHT].nearby);
  // Only changes on the right ever look for the left's rows.
  bool keeps_left = op->inputs.items[RIGHT]->flow == FLOW_CHANGES;
  in = op_input(op, LEFT);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++) {
    Probe probe = {join, ev, rows_at(in, i), in->weights[i], 0};
    table_look_ahead(&join->sides[LEFT].rows.rows, in, i);
    Bag *bag = probe_other(&probe, LEFT, visit_right);
    emit_alone(join, probe.row, probe.matches != 0, probe.weight);
    Slot slot = keeps_left ? bag_add(bag, probe.row, probe.weight) : 0;
    if (slot) bag_entry(bag, slot)->note = probe.matches;
  }
  if (in->count) nearby_forget(&join->sides[LEFT].nearby);
}

static void forget(Op *op, size_t input, UNUSED bool reloading) {
  nearby_forget(&((Join *)op)->sides[input].nearby);
}

static void release(Op *op) {
  forget(op, LEFT, false);
  forget(op, RIGHT, false);
}

static void choose_key(const Workshop *shop, Join *join) {
  join->loose_key = true;
  join->checks = join->spec.kind == JOIN_MINUS;
  VEC_EACH(shared, &join->spec.shared) {
    join->loose_key &= !shared->certain;
    join->checks |= !shared->certain;
    op_sign(&join->op, (uint64_t)shared->left << 32 | shared->right << 2 | shared->certain << 1 |
                           shared->carried);
  }
  VEC_EACH(shared, &join->spec.shared) {
    if (!shared->certain && !join->loose_key) continue;
    arena_push(shop->arena, &join->sides[LEFT].key, shared->left);
    arena_push(shop->arena, &join->sides[RIGHT].key, shared->right);
  }
}

Op *op_join(const Workshop *shop, Op *left, Op *right, const JoinSpec *spec) {
  static const OpClass classes[] = {{"join", step, forget, .release = release},
                                    {"optional", .step = step},
                                    {"minus", .step = step},
                                    {"exists", .step = step}};
  size_t width =
      left->out.width + (spec->kind <= JOIN_OPTIONAL ? spec->added.len : spec->kind == JOIN_EXISTS);
  Join *join = op_new(shop, &classes[spec->kind], sizeof *join, width);
  join->spec = *spec;
  join->left_width = left->out.width;
  join->key = ARENA_ARRAY(shop->arena, TermId, spec->shared.len);
  join->pair = ARENA_ARRAY(shop->arena, TermId, left->out.width + spec->added.len);
  choose_key(shop, join);
  op_sign_columns(&join->op, &spec->added);
  const Proximity *near = &spec->proximity;
  if (near->applies)
    op_sign(&join->op, hash_bytes((Str){(const char *)&near->metres, sizeof near->metres},
                                  (uint64_t)near->columns[LEFT] << 32 | near->columns[RIGHT]));
  op_sign(&join->op, spec->condition ? spec->condition->hash : 0);
  for (int i = LEFT; i <= RIGHT; i++) {
    Side *side = &join->sides[i];
    Op *input = i == LEFT ? left : right;
    side->rows =
        bag_make(input->out.width, side->key.items, side->key.len, shop->arena, shop->meter);
    side->wild = bag_make(input->out.width, NULL, 0, shop->arena, shop->meter);
    op_connect(shop, &join->op, input);
    op_own_bag(shop, &join->op, &side->rows, i);
    op_own_bag(shop, &join->op, &side->wild, i);
  }
  return &join->op;
}
