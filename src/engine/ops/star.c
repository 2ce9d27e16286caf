#include "engine/ops/ops.h"

// What one subject has for one arm. Nearly always that is a single object, held here.
typedef struct {
  TermId object;
  uint32_t statements; // of it; 0 if the place is free
  uint32_t others;     // objects in the arm's overflow
} Cell;

typedef struct {
  uint32_t filled;  // arms that have an object
  uint32_t crowded; // arms that have some in their overflow
  Cell cells[];
} Subject;

typedef struct {
  Op op;
  Table subjects; // of Subject
  Bag *overflows;
  uint32_t *columns; // where each arm's object goes in `row`
  uint32_t *arms;    // from which each column after the key comes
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

// Counts one statement more or less, for an arm that has several objects or is about to.
NOINLINE static void change_crowded(Star *star, Subject *subject, size_t arm, const TermId *row,
                                    TermId object, Weight weight) {
  Cell *cell = &subject->cells[arm];
  Bag *overflow = &star->overflows[arm];
  subject->filled -= cell->statements || cell->others;
  subject->crowded -= cell->others > 0;
  bool changed = true;
  if (cell->statements && cell->object == object) {
    changed = !(cell->statements += (uint32_t)weight);
  } else {
    bool overflowed = cell->others && table_find(&overflow->rows, row);
    if (!overflowed && !cell->statements) {
      *cell = (Cell){object, 1, cell->others};
    } else {
      changed = !bag_add(overflow, row, weight) || !overflowed;
      if (changed) cell->others += (uint32_t)weight;
    }
  }
  if (changed && subject->filled == star->op.inputs.len - 1) {
    row_copy(star->row, row, star->subjects.width);
    star->row[star->columns[arm]] = object;
    emit(star, subject->cells, 0, arm, weight);
  }
  subject->filled += cell->statements || cell->others;
  subject->crowded += cell->others > 0;
}

// The one row of a subject whose arms have one object each.
ALWAYS_INLINE void emit_only(Star *star, const Subject *subject, const TermId *key,
                             size_t key_width, Weight weight) {
  TermId *row = rows_add(&star->op.out, weight);
  row_copy(row, key, key_width);
  for (size_t i = 0; i < star->op.out.width - key_width; i++)
    row[key_width + i] = subject->cells[star->arms[i]].object;
}

ALWAYS_INLINE void change(Star *star, size_t arm, const TermId *row, TermId object,
                          size_t key_width, Weight weight) {
  Slot slot = table_put(&star->subjects, row);
  Subject *subject = table_payload(&star->subjects, slot);
  Cell *cell = &subject->cells[arm];
  if (UNLIKELY(subject->crowded || (cell->statements && cell->object != object))) {
    change_crowded(star, subject, arm, row, object, weight);
  } else if (weight > 0) {
    cell->object = object;
    if (!cell->statements++ && ++subject->filled == star->op.inputs.len)
      emit_only(star, subject, row, key_width, 1);
  } else if (!--cell->statements && subject->filled-- == star->op.inputs.len) {
    emit_only(star, subject, row, key_width, -1);
  }
  if (weight < 0 && !subject->filled) table_remove(&star->subjects, slot);
}

ALWAYS_INLINE void apply(Star *star, size_t arm, size_t key_width, Weight weight) {
  const Rows in = *op_input(&star->op, arm);
  for (size_t i = 0; i < in.count && meter_spend(in.meter, ROWS_TOGETHER);)
    for (size_t end = MIN(i + ROWS_TOGETHER, in.count); i < end; i++) {
      if (in.weights[i] != weight) continue;
      const TermId *row = rows_at(&in, i);
      change(star, arm, row, in.width > key_width ? row[key_width] : 0, key_width, weight);
    }
}

// Arms give single statements. Those that leave go first, so that old and new are never paired.
static void step(Op *op, UNUSED Evaluator *ev) {
  Star *star = (Star *)op;
  size_t key_width = star->subjects.width;
  // Each call is compiled for its constants.
  for (size_t arm = 0; arm < op->inputs.len; arm++)
    key_width == 1 ? apply(star, arm, 1, -1) : apply(star, arm, 2, -1);
  for (size_t arm = 0; arm < op->inputs.len; arm++)
    key_width == 1 ? apply(star, arm, 1, 1) : apply(star, arm, 2, 1);
}

static void mark(const Op *op, Dictionary *dictionary) {
  const Table *subjects = &((const Star *)op)->subjects;
  TABLE_EACH(slot, subjects) {
    const Cell *cells = ((const Subject *)table_payload(subjects, slot))->cells;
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
  star->subjects = table_make(key_width, sizeof(Subject) + count * sizeof(Cell), shop->meter);
  star->overflows = ARENA_ARRAY(shop->arena, Bag, count);
  star->columns = ARENA_ARRAY(shop->arena, uint32_t, count);
  star->arms = ARENA_ARRAY(shop->arena, uint32_t, count);
  star->row = ARENA_ARRAY(shop->arena, TermId, width + 1);
  op_own(shop, &star->op, &star->subjects, 0);
  op_sign(&star->op, key_width);
  for (size_t arm = 0, next = key_width; arm < count; arm++) {
    star->arms[next - key_width] = (uint32_t)arm;
    star->columns[arm] = (uint32_t)(arms[arm]->out.width > key_width ? next++ : width);
    star->overflows[arm] =
        bag_make(arms[arm]->out.width, key_columns, key_width, shop->arena, shop->meter);
    op_connect(shop, &star->op, arms[arm]);
    op_own_bag(shop, &star->op, &star->overflows[arm], arm);
  }
  return &star->op;
}
