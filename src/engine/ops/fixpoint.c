// Sets that rules derive, perhaps from each other.
//
// The rules' bodies are ordinary operators, which read the sets through feedback operators and
// count each row's derivations. Counts alone cannot retract a cycle, so a row that loses any
// derivation is deleted with all that follows from it, and comes back if it still has another.

#include "engine/ledger.h"
#include "engine/ops/ops.h"

#define MAX_ROUNDS 1000000

// Gives a ledger's net changes.
typedef struct {
  Op op;
  Ledger ledger;
  Op *feedback, *derived; // of a set in a fixpoint
  VEC(Slot) doubtful, hopeful;
} Set;

typedef struct {
  Op op;
  VEC(Set *) sets;
  VEC(Op *) inner; // each after its inputs
  VEC(Op *) outer; // what those read from outside
  size_t *outer_counts;
} Fixpoint;

static void give_changes(Op *op, UNUSED Evaluator *ev) {
  Ledger *ledger = &((Set *)op)->ledger;
  VEC_EACH(slot, &ledger->touched) {
    Standing *standing = ledger_standing(ledger, *slot);
    bool holds = standing->support > 0;
    if (holds != standing->given)
      rows_put(&op->out, table_key(&ledger->rows, *slot), holds ? 1 : -1);
    *standing = (Standing){standing->support, holds, holds, false};
    if (!holds) table_remove(&ledger->rows, *slot);
  }
  ledger->touched.len = 0;
}

static void step_set(Op *op, Evaluator *ev) {
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++)
    ledger_add(&((Set *)op)->ledger, rows_at(in, i), in->weights[i]);
  give_changes(op, ev);
}

static void release_set(Op *op) {
  Set *set = (Set *)op;
  vec_free(&set->ledger.touched);
  vec_free(&set->doubtful);
  vec_free(&set->hopeful);
}

static Set *set_new(const Workshop *shop, const OpClass *class, Op *input, size_t width) {
  Set *set = op_new(shop, class, sizeof *set, width);
  set->ledger.rows = table_make(width, sizeof(Standing), shop->meter);
  op_connect(shop, &set->op, input);
  return set;
}

Op *op_set(const Workshop *shop, Op *input) {
  static const OpClass class = {"set", step_set, .release = release_set};
  Set *set = set_new(shop, &class, input, input->out.width);
  op_own(shop, &set->op, &set->ledger.rows, 0);
  return &set->op;
}

static void do_nothing(UNUSED Op *op, UNUSED Evaluator *ev) {}

Op *op_feedback(const Workshop *shop, size_t width) {
  static const OpClass class = {"feedback", .step = do_nothing};
  Op *op = op_new(shop, &class, sizeof *op, width);
  op->flow = FLOW_CHANGES;
  op->in_loop = true;
  op_sign(op, (uintptr_t)op);
  return op;
}

// Takes the derivations that the rules have just made and lost.
static void take_derived(Set *set, bool deleting, Meter *meter) {
  const Rows *in = &set->derived->out;
  for (size_t i = 0; i < in->count && meter_tick(meter); i++) {
    Slot slot = ledger_add(&set->ledger, rows_at(in, i), in->weights[i]);
    bool present = ledger_standing(&set->ledger, slot)->present;
    if (!present)
      vec_push(&set->hopeful, slot);
    else if (deleting && in->weights[i] < 0)
      vec_push(&set->doubtful, slot);
  }
}

// Deletes the doubtful rows, or adds the hopeful ones that have support. False if there are none.
static bool feed_back(Set *set, bool deleting) {
  const Slot *slots = deleting ? set->doubtful.items : set->hopeful.items;
  size_t *count = deleting ? &set->doubtful.len : &set->hopeful.len;
  for (size_t i = 0; i < *count; i++) {
    Standing *standing = ledger_standing(&set->ledger, slots[i]);
    if (deleting ? !standing->present : standing->present || standing->support <= 0) continue;
    standing->present = !deleting;
    rows_put(&set->feedback->out, table_key(&set->ledger.rows, slots[i]), deleting ? -1 : 1);
    if (deleting) vec_push(&set->hopeful, slots[i]);
  }
  *count = 0;
  return set->feedback->out.count > 0;
}

static void run_rules(Fixpoint *fixpoint, Evaluator *ev, bool deleting) {
  VEC_EACH(op, &fixpoint->inner) (*op)->class->step(*op, ev);
  VEC_EACH(set, &fixpoint->sets) take_derived(*set, deleting, ev->meter);
  VEC_EACH(op, &fixpoint->inner) (*op)->out.count = 0;
}

static void settle(Fixpoint *fixpoint, Evaluator *ev, bool deleting) {
  for (size_t round = 0; meter_tick(ev->meter); round++) {
    bool changed = false;
    VEC_EACH(set, &fixpoint->sets) changed |= feed_back(*set, deleting);
    if (!changed) return;
    run_rules(fixpoint, ev, deleting);
    if (round < MAX_ROUNDS) continue;
    Error reason;
    error_set(&reason, ERROR_LIMIT, "the recursion of %.*s has not ended after %d rounds",
              STR_SHORT(fixpoint->op.label), MAX_ROUNDS);
    meter_stop(ev->meter, &reason);
  }
}

// What comes from outside is read in the first round, and hidden from the others.
static void step_fixpoint(Op *op, Evaluator *ev) {
  Fixpoint *fixpoint = (Fixpoint *)op;
  size_t changes = 0;
  VEC_EACH(outer, &fixpoint->outer) changes += (*outer)->out.count;
  if (!changes) return;
  run_rules(fixpoint, ev, true);
  for (size_t i = 0; i < fixpoint->outer.len; i++) {
    fixpoint->outer_counts[i] = fixpoint->outer.items[i]->out.count;
    fixpoint->outer.items[i]->out.count = 0;
  }
  settle(fixpoint, ev, true);
  settle(fixpoint, ev, false);
  for (size_t i = fixpoint->outer.len; i-- > 0;)
    fixpoint->outer.items[i]->out.count = fixpoint->outer_counts[i];
}

static void gather(const Workshop *shop, Fixpoint *fixpoint, Op *op, Map *seen) {
  Str key = {(const char *)&op->signature, sizeof op->signature};
  if (map_get(seen, key)) return;
  map_put(seen, shop->arena, key, op);
  if (!op->in_loop) {
    arena_push(shop->arena, &fixpoint->outer, op);
    return;
  }
  VEC_EACH(input, &op->inputs) gather(shop, fixpoint, *input, seen);
  arena_push(shop->arena, &fixpoint->inner, op);
}

Op *op_fixpoint(const Workshop *shop, Op **sets, Op *const *derived, size_t count) {
  static const OpClass class = {"fixpoint", .step = step_fixpoint};
  static const OpClass set_class = {"set", give_changes, .release = release_set};
  Fixpoint *fixpoint = op_new(shop, &class, sizeof *fixpoint, 0);
  Map seen = {0};
  for (size_t i = 0; i < count; i++) {
    op_connect(shop, &fixpoint->op, derived[i]);
    gather(shop, fixpoint, derived[i], &seen);
    gather(shop, fixpoint, sets[i], &seen);
  }
  for (size_t i = 0; i < count; i++) op_connect(shop, &fixpoint->op, sets[i]);
  fixpoint->op.in_loop = false;
  fixpoint->outer_counts = ARENA_ARRAY(shop->arena, size_t, fixpoint->outer.len);
  for (size_t i = 0; i < count; i++) {
    Set *set = set_new(shop, &set_class, &fixpoint->op, sets[i]->out.width);
    set->feedback = sets[i];
    set->derived = derived[i];
    op_sign(&set->op, i);
    op_own(shop, &fixpoint->op, &set->ledger.rows, 0);
    arena_push(shop->arena, &fixpoint->sets, set);
    arena_push(shop->arena, &fixpoint->op.followers, &set->op);
    sets[i] = &set->op;
  }
  return &fixpoint->op;
}
