#include "engine/op.h"

#include "base/hash.h"

void *op_new(const Workshop *shop, const OpClass *class, size_t size, size_t width) {
  Op *op = arena_zeroed(shop->arena, size);
  *op = (Op){class, .out = {width, .meter = shop->meter},
             .signature = hash_bytes(str_of(class->name), width + 1)};
  return op;
}

void op_sign(Op *op, uint64_t value) { op->signature = hash_mix(op->signature, value); }

void op_sign_columns(Op *op, const Columns *columns) {
  op_sign(op, columns->len);
  VEC_EACH(column, columns) op_sign(op, *column);
}

void op_connect(const Workshop *shop, Op *op, Op *input) {
  arena_push(shop->arena, &op->inputs, input);
  op->flow = MAX(op->flow, input->flow);
  op->in_loop |= input->in_loop;
  op_sign(op, input->signature);
}

void op_own(const Workshop *shop, Op *op, Table *table, size_t input) {
  arena_push(shop->arena, &op->tables, (OwnedTable){table, input, true});
}

void op_own_bag(const Workshop *shop, Op *op, Bag *bag, size_t input) {
  op_own(shop, op, &bag->rows, input);
  arena_push(shop->arena, &op->tables, (OwnedTable){&bag->buckets, input, false});
}

static void forget(Op *op, size_t input, bool reloading) {
  if (op->class->forget) op->class->forget(op, input, reloading);
  VEC_EACH(owned, &op->tables)
    if (owned->input == input) table_clear(owned->table);
}

static void release_state(Op *op) {
  if (op->class->release) op->class->release(op);
  VEC_EACH(owned, &op->tables) table_free(owned->table);
}

void op_run(Op *op, Evaluator *ev, bool reloading) {
  if (!op->class->step || (op->flow == FLOW_CONSTANT && !reloading)) return;
  for (size_t i = 0; i < op->inputs.len; i++)
    if (reloading || op->inputs.items[i]->flow == FLOW_WHOLE) forget(op, i, reloading);
  if (!op->in_loop) op->class->step(op, ev);
  if (op->flow == FLOW_CONSTANT) release_state(op);
}

void op_mark(const Op *op, Dictionary *dictionary) {
  if (op->class->mark) op->class->mark(op, dictionary);
  VEC_EACH(owned, &op->tables)
    if (owned->has_terms) table_mark(owned->table, dictionary);
}

void op_release(Op *op) {
  release_state(op);
  rows_free(&op->out);
}

bool weight_multiply(Meter *meter, Weight a, Weight b, Weight *product) {
  // Far enough below the type's range that sums of such weights are safe too.
  const Weight most = (Weight)1 << 46;
  if (!__builtin_mul_overflow(a, b, product) && *product<most && * product> - most) return true;
  Error reason;
  error_set(&reason, ERROR_LIMIT, "a join repeats a solution more than 2^46 times");
  meter_stop(meter, &reason);
  return false;
}
