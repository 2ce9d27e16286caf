#include "engine/ops/ops.h"

// What one subject has for one arm. Nearly always that is a single object, held here.
typedef struct {
  TermId object;
  uint32_t statements; // of it; 0 if the place is free
  uint32_t others;     // objects in the arm's overflow
} Cell;

typedef struct {
  Op op;
  Table subjects; // of a Cell for each arm
  Bag *overflows;
  uint32_t *columns; // where each arm's object goes in `row`
  TermId *row;       // with a spare column at the end, for arms that have no object
} Star;

// Emits `row` with every choice of object for the arms from `arm` on, except the `changed` one.
static void emit(Star *star, const Cell *cells, size_t arm, size_t changed, Weight weight) {
  for (; arm < star->op.inputs.len; arm++) {
    if (arm == changed) continue;
    TermId *object = &star->row[star->columns[arm]];
    const Bag *overflow = &star->overflows[arm];
    for (Slot slot = cells[arm].others ? bag_first(overflow, star->row) : 0;
         slot && meter_tick(star->subjects.meter); slot = bag_entry(overflow, slot)->next) {
      *object = bag_row(overflow, slot)[star->subjects.width];
      emit(star, cells, arm + 1, changed, weight);
    }
    if (!cells[arm].statements) return;
    *object = cells[arm].object;
  }
  rows_put(&star->op.out, star->row, weight);
}

// Counts one statement more or less. True if that made the triple appear or vanish.
static bool count_statement(Cell *cell, Bag *overflow, const TermId *row, TermId object,
                            Weight weight) {
  if (cell->statements && cell->object == object) return !(cell->statements += (uint32_t)weight);
  bool overflowed = cell->others && table_find(&overflow->rows, row);
  if (!overflowed && !cell->statements) {
    cell->object = object;
    cell->statements = 1;
    return true;
  }
  bool changed = !bag_add(overflow, row, weight) || !overflowed;
  if (changed) cell->others += (uint32_t)weight;
  return changed;
}

static void apply(Star *star, size_t arm, Weight weight) {
  const Rows *in = op_input(&star->op, arm);
  size_t key_width = star->subjects.width;
  size_t arms = star->op.inputs.len;
  for (size_t i = 0; i < in->count && meter_tick(star->subjects.meter); i++) {
    if (in->weights[i] != weight) continue;
    const TermId *row = rows_at(in, i);
    TermId object = in->width > key_width ? row[key_width] : 0;
    Slot subject = table_put(&star->subjects, row);
    Cell *cells = table_payload(&star->subjects, subject);
    if (!count_statement(&cells[arm], &star->overflows[arm], row, object, weight)) continue;
    size_t filled = 0;
    for (size_t other = 0; other < arms; other++)
      filled += other != arm && (cells[other].statements || cells[other].others);
    if (filled == arms - 1) {
      row_copy(star->row, row, key_width);
      star->row[star->columns[arm]] = object;
      emit(star, cells, 0, arm, weight);
    }
    if (!filled && !cells[arm].statements && !cells[arm].others)
      table_remove(&star->subjects, subject);
  }
}

// Arms give single statements. Those that leave go first, so that old and new are never paired.
static void step(Op *op, UNUSED Evaluator *ev) {
  for (Weight weight = -1; weight <= 1; weight += 2)
    for (size_t arm = 0; arm < op->inputs.len; arm++) apply((Star *)op, arm, weight);
}

static void mark(const Op *op, Dictionary *dictionary) {
  const Table *subjects = &((const Star *)op)->subjects;
  TABLE_EACH(slot, subjects) {
    const Cell *cells = table_payload(subjects, slot);
    for (size_t arm = 0; arm < op->inputs.len; arm++)
      dictionary_mark(dictionary, &cells[arm].object, cells[arm].statements > 0);
  }
}

Op *op_star(const Workshop *shop, Op *const *arms, size_t count, size_t key_width) {
  static const OpClass class = {"star", step, .mark = mark};
  static const uint32_t key_columns[] = {0, 1};
  size_t width = key_width;
  for (size_t arm = 0; arm < count; arm++) width += arms[arm]->out.width - key_width;
  Star *star = op_new(shop, &class, sizeof *star, width);
  star->subjects = table_make(key_width, count * sizeof(Cell), shop->meter);
  star->overflows = ARENA_ARRAY(shop->arena, Bag, count);
  star->columns = ARENA_ARRAY(shop->arena, uint32_t, count);
  star->row = ARENA_ARRAY(shop->arena, TermId, width + 1);
  op_own(shop, &star->op, &star->subjects, 0);
  op_sign(&star->op, key_width);
  for (size_t arm = 0, next = key_width; arm < count; arm++) {
    star->columns[arm] = (uint32_t)(arms[arm]->out.width > key_width ? next++ : width);
    star->overflows[arm] =
        bag_make(arms[arm]->out.width, key_columns, key_width, shop->arena, shop->meter);
    op_connect(shop, &star->op, arms[arm]);
    op_own_bag(shop, &star->op, &star->overflows[arm], arm);
  }
  return &star->op;
}
