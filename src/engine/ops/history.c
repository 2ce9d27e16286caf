// What held at earlier time points. A recorder logs a set's changes at the end of each time point,
// and the history counts, for each row, at how many of some offsets it held.
//
// A change at time e adds to the count from e + first offset until e + last offset, so between such
// bounds a row's count is a straight line in time. A row costs work only while that line slopes.

#include "engine/ledger.h"
#include "engine/ops/ops.h"
#include "rdf/element.h"

typedef struct {
  Standing standing;
  int64_t slope, intercept;
  int64_t shown;  // the count that readers have, or 1 if they get none; 0 if they lack the row
  int64_t logged; // changes that some bound has yet to pass
  bool active;
} Entry;

typedef struct {
  int64_t point;
  Slot slot;
  int32_t sign;
} Change;

typedef struct {
  int64_t offset;
  size_t next; // the first change that it has not passed
} Bound;

typedef struct {
  Op op;
  Recall recall;
  Time unit;
  Ledger ledger;
  VEC(Change) log;
  VEC(Bound) bounds; // rising: where an interval of offsets starts, where it has ended, and so on
  VEC(Slot) active;
  int64_t first;    // time point, or NO_TIME
  int64_t existing; // offsets that do not reach back before it
  bool retells;     // its readers have forgotten everything
} History;

typedef struct {
  Op op;
  History *history;
} Recorder;

static Entry *entry_at(const History *history, Slot slot) {
  return table_payload(&history->ledger.rows, slot);
}

static void activate(History *history, Slot slot) {
  Entry *entry = entry_at(history, slot);
  if (!entry->active) vec_push(&history->active, slot);
  entry->active = true;
}

static void pass_bounds(History *history, int64_t now) {
  for (size_t i = 0; i < history->bounds.len; i++) {
    Bound *bound = &history->bounds.items[i];
    for (; bound->next < history->log.len; bound->next++) {
      Change change = history->log.items[bound->next];
      if (change.point + bound->offset > now) break;
      Entry *entry = entry_at(history, change.slot);
      int64_t sign = i % 2 ? -change.sign : change.sign;
      entry->slope += sign;
      entry->intercept -= sign * (change.point + bound->offset - 1);
      entry->logged -= i + 1 == history->bounds.len;
      activate(history, change.slot);
    }
  }
}

static void trim_log(History *history) {
  size_t passed = vec_last(&history->bounds).next;
  if (passed < 64 || 2 * passed < history->log.len) return;
  vec_remove(&history->log, 0, passed);
  VEC_EACH(bound, &history->bounds) bound->next -= passed;
  history->op.out.meter->bytes -= passed * sizeof(Change);
}

static void emit(History *history, Evaluator *ev, Slot slot, int64_t shown, Weight weight) {
  if (!shown) return;
  size_t width = history->ledger.rows.width;
  TermId *row = rows_add(&history->op.out, weight);
  row_copy(row, table_key(&history->ledger.rows, slot), width);
  Value count = value_integer(shown);
  if (history->recall.kind == RECALL_COUNT)
    row[width] = dictionary_add_value(ev->dictionary, &count);
}

// False once the row's count has stopped changing.
static bool show(History *history, Evaluator *ev, Slot slot, int64_t now) {
  Entry *entry = entry_at(history, slot);
  RecallKind kind = history->recall.kind;
  int64_t count = entry->slope * now + entry->intercept;
  int64_t least = kind == RECALL_ALWAYS ? MAX(history->existing, 1) : history->recall.least;
  int64_t shown = kind == RECALL_COUNT ? count : count >= least;
  if (shown != entry->shown) {
    emit(history, ev, slot, entry->shown, -1);
    emit(history, ev, slot, shown, 1);
  }
  entry->shown = shown;
  entry->active = entry->slope != 0;
  if (entry->active) return true;
  if (!entry->logged && !entry->standing.present) table_remove(&history->ledger.rows, slot);
  return false;
}

static void step_history(Op *op, Evaluator *ev) {
  History *history = (History *)op;
  int64_t now = floor_divide(ev->now, history->unit);
  if (history->first == NO_TIME) history->first = now;
  int64_t existing = 0;
  if (history->recall.kind == RECALL_ALWAYS)
    VEC_EACH(interval, &history->recall.offsets)
      existing += MAX(MIN(interval->last, now - history->first) - interval->first + 1, 0);
  if (history->retells || existing != history->existing) {
    TABLE_EACH(slot, &history->ledger.rows) {
      if (history->retells) entry_at(history, slot)->shown = 0;
      activate(history, slot);
    }
  }
  history->existing = existing;
  history->retells = false;
  pass_bounds(history, now);
  size_t kept = 0;
  VEC_EACH(slot, &history->active)
    if (show(history, ev, *slot, now)) history->active.items[kept++] = *slot;
  history->active.len = kept;
  trim_log(history);
}

static void forget_history(Op *op, UNUSED size_t input, UNUSED bool reloading) {
  ((History *)op)->retells = true;
}

static void release_history(Op *op) {
  History *history = (History *)op;
  vec_free(&history->log);
  vec_free(&history->active);
  vec_free(&history->ledger.touched);
}

static void log_change(History *history, Change change) {
  Entry *entry = entry_at(history, change.slot);
  entry->standing.present = change.sign > 0;
  entry->logged++;
  vec_push(&history->log, change);
  history->op.out.meter->bytes += sizeof(Change);
}

static void step_recorder(Op *op, Evaluator *ev) {
  History *history = ((Recorder *)op)->history;
  Ledger *ledger = &history->ledger;
  const Rows *in = op_input(op, 0);
  for (size_t i = 0; i < in->count && meter_tick(ev->meter); i++)
    ledger_add(ledger, rows_at(in, i), in->weights[i]);
  VEC_EACH(slot, &ledger->touched) {
    Standing *standing = ledger_standing(ledger, *slot);
    standing->touched = false;
    if ((standing->support > 0) == standing->present)
      activate(history, *slot); // which drops it, if it only came and went
    else
      log_change(history,
                 (Change){floor_divide(ev->now, history->unit), *slot, standing->present ? -1 : 1});
  }
  ledger->touched.len = 0;
}

static void forget_recorder(Op *op, UNUSED size_t input, UNUSED bool reloading) {
  Ledger *ledger = &((Recorder *)op)->history->ledger;
  TABLE_EACH(slot, &ledger->rows) {
    ledger_standing(ledger, slot)->support = 0;
    ledger_touch(ledger, slot);
  }
}

static const OpClass history_class = {"history", step_history, forget_history,
                                      .release = release_history};

Op *op_history(const Workshop *shop, Op *unit_row, size_t width, const Recall *recall, Time unit) {
  History *history =
      op_new(shop, &history_class, sizeof *history, width + (recall->kind == RECALL_COUNT));
  history->recall = *recall;
  history->unit = unit;
  history->first = NO_TIME;
  history->ledger.rows = table_make(width, sizeof(Entry), shop->meter);
  VEC_EACH(interval, &recall->offsets) {
    arena_push(shop->arena, &history->bounds, (Bound){interval->first, 0});
    arena_push(shop->arena, &history->bounds, (Bound){interval->last + 1, 0});
  }
  op_connect(shop, &history->op, unit_row); // by which it hears of new static graphs
  op_own(shop, &history->op, &history->ledger.rows, NO_INPUT);
  op_sign(&history->op, (uintptr_t)history);
  history->op.flow = FLOW_CHANGES;
  return &history->op;
}

Op *op_recorder(const Workshop *shop, Op *input, Op *history) {
  static const OpClass class = {"record", step_recorder, .forget = forget_recorder};
  Recorder *recorder = op_new(shop, &class, sizeof *recorder, 0);
  recorder->history = (History *)history;
  op_connect(shop, &recorder->op, input);
  op_sign(&recorder->op, history->signature);
  recorder->op.flow = FLOW_CHANGES;
  arena_push(shop->arena, &history->followers, &recorder->op);
  return &recorder->op;
}

bool op_is_history(const Op *op) { return op->class == &history_class; }

bool op_history_is_idle(const Op *op, Time time) {
  const History *history = (const History *)op;
  Bound last = vec_last(&history->bounds);
  return last.next == history->log.len && !history->active.len &&
         floor_divide(time, history->unit) - history->first >= last.offset;
}

void op_history_list(const Op *op, Time time, int64_t *first, HistorySink *sink, void *self) {
  const History *history = (const History *)op;
  const Table *rows = &history->ledger.rows;
  int64_t now = floor_divide(time, history->unit);
  Bound last = vec_last(&history->bounds);
  *first = history->first;
  // A row held before the log begins if undoing its changes leaves it present.
  int32_t *net = mem_zeroed(rows->end, sizeof *net);
  for (size_t i = last.next; i < history->log.len; i++)
    net[history->log.items[i].slot] += history->log.items[i].sign;
  TABLE_EACH(slot, rows)
    if (entry_at(history, slot)->standing.present > net[slot])
      sink(self, now - last.offset, true, table_key(rows, slot), rows->width);
  free(net);
  for (size_t i = last.next; i < history->log.len && history->log.items[i].point < now; i++) {
    Change change = history->log.items[i];
    sink(self, change.point, change.sign > 0, table_key(rows, change.slot), rows->width);
  }
}

size_t op_history_start(Op *op, int64_t first) {
  ((History *)op)->first = first;
  return ((History *)op)->ledger.rows.width;
}

void op_history_add(Op *op, int64_t point, bool holds, const TermId *row) {
  History *history = (History *)op;
  log_change(history, (Change){point, table_put(&history->ledger.rows, row), holds ? 1 : -1});
}
