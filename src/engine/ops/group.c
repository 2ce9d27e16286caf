#include "engine/ops/accumulator.h"

#include "base/hash.h"

#define ROWS_IN_BLOCK 512
#define PUBLISHED_TOGETHER 16 // groups

// A group's payload is this, its last results, and then the state of each aggregate.
typedef struct {
  Weight rows;
  bool changed, shown;
  TermId results[];
} GroupHead;

typedef struct {
  AggregateSpec spec;
  size_t offset; // of its state in the payload
  Table seen;    // for DISTINCT: a group's key and a value
  int column;    // that is its whole argument, or -1
  bool borrows;  // the state of an earlier member
} Member;

typedef struct {
  Op op;
  Columns keys;
  VEC(Member) members;
  Table groups;
  Accumulators shared;
  VEC(Slot) changed;
  bool is_only_listed;
  Value *results;  // of the groups that are being published
  TermId *scratch; // a key, then values
} Grouping;

static inline Slot touch(Grouping *grouping, Slot slot) {
  GroupHead *head = table_payload(&grouping->groups, slot);
  // Without a branch, which would be a guess.
  grouping->changed.items[grouping->changed.len] = slot;
  grouping->changed.len += !head->changed;
  head->changed = true;
  return slot;
}

// By how much a change alters the set of distinct values: 1, -1 or 0.
static Weight distinct_change(Grouping *grouping, Member *member, Evaluator *ev, const TermId *row,
                              const Value *value, Weight weight) {
  row_pick(grouping->scratch, row, grouping->keys.items, grouping->keys.len);
  TermId *after_key = grouping->scratch + grouping->keys.len;
  if (member->spec.argument)
    *after_key = dictionary_add_value(ev->dictionary, value);
  else
    row_pick(after_key, row, member->spec.columns.items, member->spec.columns.len);
  Weight before = table_add_weight(&member->seen, grouping->scratch, weight);
  return (before + weight > 0) - (before > 0);
}

static void find_groups(Grouping *grouping, const Dictionary *dictionary, const Rows *in,
                        char **heads) {
  int column = grouping->members.len ? grouping->members.items[0].column : -1;
  Table *groups = &grouping->groups;
  Slot slots[ROWS_IN_BLOCK];
  for (size_t i = 0; i < in->count; i++) {
    const TermId *key = grouping->scratch;
    if (grouping->keys.len == 1)
      key = rows_at(in, i) + grouping->keys.items[0];
    else
      row_pick(grouping->scratch, rows_at(in, i), grouping->keys.items, grouping->keys.len);
    slots[i] = table_put(groups, key);
  }
  vec_reserve(&grouping->changed, in->count);
  for (size_t i = 0; i < in->count; i++) {
    const char *upcoming = table_payload(groups, slots[MIN(i + 2 * ROWS_AHEAD, in->count - 1)]);
    PREFETCH(upcoming, true);
    if (column >= 0) PREFETCH(dictionary_value(dictionary, rows_at(in, i)[column]));

    GroupHead *head = table_payload(groups, touch(grouping, slots[i]));
    head->rows += in->weights[i];
    heads[i] = (char *)head;
  }
}

static void absorb_each(Grouping *grouping, Member *member, Evaluator *ev, const Rows *in,
                        char *const *heads) {
  const AggregateSpec *spec = &member->spec;
  for (size_t i = 0; i < in->count; i++) {
    if (i + ROWS_AHEAD < in->count)
      dictionary_prefetch(ev->dictionary, rows_at(in, i + ROWS_AHEAD), in->width);
    const TermId *row = rows_at(in, i);
    Value value = spec->argument ? formula_value(spec->argument, ev, row) : value_boolean(true);
    Weight change = spec->distinct
                        ? distinct_change(grouping, member, ev, row, &value, in->weights[i])
                        : in->weights[i];
    if (change)
      accumulator_add(&grouping->shared, spec, heads[i] + member->offset, ev, row, &value, change);
  }
}

// Takes a block of rows, each stage for them all, so that their waits for memory overlap.
static void absorb(Grouping *grouping, Evaluator *ev, const Rows *in) {
  char *heads[ROWS_IN_BLOCK];
  find_groups(grouping, ev->dictionary, in, heads);
  VEC_EACH(member, &grouping->members) {
    if (member->borrows) continue;
    if (member->column < 0 || member->spec.distinct)
      absorb_each(grouping, member, ev, in, heads);
    else
      accumulator_add_column(&grouping->shared, &member->spec, heads, member->offset, ev, in);
  }
}

static inline void emit(const Grouping *grouping, Slot slot, Weight weight, Rows *out) {
  const GroupHead *head = table_payload(&grouping->groups, slot);
  TermId *row = rows_add(out, weight);
  row_copy(row, table_key(&grouping->groups, slot), grouping->keys.len);
  row_copy(row + grouping->keys.len, head->results, grouping->members.len);
}

static void release_group(Grouping *grouping, Slot slot) {
  char *payload = table_payload(&grouping->groups, slot);
  VEC_EACH(member, &grouping->members)
    accumulator_release(member->spec.kind, payload + member->offset, grouping->groups.meter);
}

static inline bool is_gone(const Grouping *grouping, Slot slot) {
  return !((const GroupHead *)table_payload(&grouping->groups, slot))->rows && grouping->keys.len;
}

static void remove_group(Grouping *grouping, Slot slot) {
  release_group(grouping, slot);
  table_remove(&grouping->groups, slot);
}

static void publish(Grouping *grouping, Slot slot, const Value *results) {
  GroupHead *head = table_payload(&grouping->groups, slot);
  head->changed = false;
  if (is_gone(grouping, slot)) {
    if (head->shown) emit(grouping, slot, -1, &grouping->op.out);
    remove_group(grouping, slot);
    return;
  }
  bool same = head->shown;
  for (size_t i = 0; i < grouping->members.len; i++) {
    grouping->scratch[i] = results[i].id;
    same = same && grouping->scratch[i] == head->results[i];
  }
  if (same) return;
  if (head->shown) emit(grouping, slot, -1, &grouping->op.out);
  row_copy(head->results, grouping->scratch, grouping->members.len);
  head->shown = true;
  emit(grouping, slot, 1, &grouping->op.out);
}

// With nothing to compare or remember the results, each is overwritten where it is.
static void revise(Grouping *grouping, Evaluator *ev, Slot slot, const Value *results) {
  GroupHead *head = table_payload(&grouping->groups, slot);
  head->changed = false;
  if (is_gone(grouping, slot)) {
    remove_group(grouping, slot);
    return;
  }
  for (size_t i = 0; i < grouping->members.len; i++)
    head->results[i] = dictionary_set_private(ev->dictionary, head->results[i], &results[i]);
}

static void publish_some(Grouping *grouping, Evaluator *ev, const Slot *slots, size_t count) {
  Value *result = grouping->results;
  for (size_t i = 0; i < count; i++) {
    char *payload = table_payload(&grouping->groups, slots[i]);
    VEC_EACH(member, &grouping->members)
      accumulator_result(&grouping->shared, &member->spec, payload + member->offset, ev, result++);
  }
  if (grouping->is_only_listed) {
    for (size_t i = 0; i < count; i++)
      revise(grouping, ev, slots[i], grouping->results + i * grouping->members.len);
    return;
  }
  dictionary_add_values(ev->dictionary, grouping->results, count * grouping->members.len);
  for (size_t i = 0; i < count; i++)
    publish(grouping, slots[i], grouping->results + i * grouping->members.len);
}

static void step(Op *op, Evaluator *ev) {
  Grouping *grouping = (Grouping *)op;
  const Rows *in = op_input(op, 0);
  vec_reserve(&grouping->changed, 1);
  if (!grouping->keys.len && !grouping->groups.count) // without keys there is always one group
    touch(grouping, table_put(&grouping->groups, grouping->scratch));
  for (size_t i = 0; i < in->count && meter_spend(ev->meter, ROWS_IN_BLOCK); i += ROWS_IN_BLOCK) {
    Rows block = {in->width, MIN(in->count - i, ROWS_IN_BLOCK), .cells = in->cells + i * in->width,
                  .weights = in->weights + i};
    absorb(grouping, ev, &block);
  }
  for (size_t i = 0; i < grouping->changed.len && meter_tick(ev->meter); i += PUBLISHED_TOGETHER)
    publish_some(grouping, ev, grouping->changed.items + i,
                 MIN(grouping->changed.len - i, PUBLISHED_TOGETHER));
  grouping->changed.len = 0;
  accumulators_settle(&grouping->shared);
}

static void forget(Op *op, UNUSED size_t input, UNUSED bool reloading) {
  Grouping *grouping = (Grouping *)op;
  TABLE_EACH(slot, &grouping->groups) release_group(grouping, slot);
  accumulators_clear(&grouping->shared);
}

static void mark(const Op *op, Dictionary *dictionary) {
  const Grouping *grouping = (const Grouping *)op;
  TABLE_EACH(slot, &grouping->groups) {
    const GroupHead *head = table_payload(&grouping->groups, slot);
    dictionary_mark(dictionary, head->results, grouping->members.len);
    VEC_EACH(member, &grouping->members)
      accumulator_mark(&grouping->shared, member->spec.kind, (const char *)head + member->offset,
                       dictionary);
  }
}

static void release(Op *op) {
  forget(op, 0, false);
  accumulators_free(&((Grouping *)op)->shared);
  vec_free(&((Grouping *)op)->changed);
}

static void list(const Op *op, Rows *out) {
  const Grouping *grouping = (const Grouping *)op;
  TABLE_EACH(slot, &grouping->groups) emit(grouping, slot, 1, out);
}

static void skip_changes(Op *op) { ((Grouping *)op)->is_only_listed = true; }

static const Member *find_alike(const Grouping *grouping, const AggregateSpec *spec) {
  VEC_EACH(member, &grouping->members)
    if (accumulators_are_alike(member->spec.kind, spec->kind) &&
        member->spec.distinct == spec->distinct &&
        member->spec.argument->hash == spec->argument->hash && !spec->argument->is_volatile)
      return member;
  return NULL;
}

Op *op_group(const Workshop *shop, Op *input, Columns keys, const AggregateSpec *aggregates,
             size_t count) {
  static const OpClass class = {"group", step, forget, mark, release, list, skip_changes};
  Grouping *grouping = op_new(shop, &class, sizeof *grouping, keys.len + count);
  Op *op = &grouping->op;
  grouping->keys = keys;
  grouping->results = ARENA_ARRAY(shop->arena, Value, PUBLISHED_TOGETHER * count);
  grouping->scratch = ARENA_ARRAY(shop->arena, TermId, keys.len + count + input->out.width + 1);
  op_connect(shop, op, input);
  op_sign_columns(op, &keys);
  size_t size = sizeof(GroupHead) + (count + 1) / 2 * 2 * sizeof(TermId);
  for (const AggregateSpec *spec = aggregates; spec < aggregates + count; spec++) {
    Table seen = table_make(keys.len + (spec->argument ? 1 : spec->columns.len), sizeof(Weight),
                            shop->meter);
    const Member *alike = find_alike(grouping, spec);
    Member member = {*spec, alike ? alike->offset : size, seen,
                     spec->argument && !spec->argument->function ? spec->argument->column : -1,
                     alike};
    arena_push(shop->arena, &grouping->members, member);
    size += member.borrows ? 0 : accumulator_size(spec->kind);
    op_sign(op, hash_bytes(spec->separator, spec->kind * 2 + spec->distinct + 1));
    op_sign(op, spec->argument ? spec->argument->hash : 0);
    op_sign_columns(op, &spec->columns);
    op_sign(op, (uint64_t)spec->ahead);
  }
  grouping->groups = table_make(keys.len, size, shop->meter);
  accumulators_init(&grouping->shared, aggregates, count, shop->meter);
  op_own(shop, op, &grouping->groups, 0);
  op_own(shop, op, &grouping->shared.pairs, 0);
  VEC_EACH(member, &grouping->members) op_own(shop, op, &member->seen, 0);
  return op;
}
