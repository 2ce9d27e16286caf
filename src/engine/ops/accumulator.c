#include "engine/ops/accumulator.h"

#include "engine/geometry/tracks.h"
#include "engine/ops/tallies.h"

#include <math.h>

typedef struct {
  Counter counter;
  Tree tree;
} Sorted;

typedef struct {
  Counter counter;
  Extremes extremes;
} Picked;

static bool picks(AggregateKind kind) { return kind >= AGGREGATE_MIN && kind <= AGGREGATE_SAMPLE; }
static bool is_by_value(AggregateKind kind) {
  return kind >= AGGREGATE_MIN && kind <= AGGREGATE_MEDIAN;
}

bool accumulators_are_alike(AggregateKind a, AggregateKind b) {
  return (picks(a) && picks(b)) || (is_sum(a) && is_sum(b)) || (is_moment(a) && is_moment(b));
}

size_t accumulator_size(AggregateKind kind) {
  if (kind == AGGREGATE_COUNT) return sizeof(Counter);
  if (is_sum(kind)) return sizeof(Sum);
  if (picks(kind)) return sizeof(Picked);
  return is_moment(kind) ? sizeof(Moments) : sizeof(Sorted);
}

static int compare_terms(const void *dictionary, uint32_t a, uint32_t b) {
  return dictionary_compare(dictionary, a, b);
}

static int compare_pairs(const void *self, uint32_t a, uint32_t b) {
  const Table *pairs = self;
  const TermId *x = table_key(pairs, a);
  const TermId *y = table_key(pairs, b);
  int column = x[0] == y[0];
  return dictionary_compare(pairs->meter->dictionary, x[column], y[column]);
}

void accumulators_init(Accumulators *shared, const AggregateSpec *specs, size_t count,
                       Meter *meter) {
  shared->pairs = table_make(2, sizeof(Weight), meter);
  shared->terms = (Forest){compare_terms, meter->dictionary, .meter = meter};
  shared->extremes = (ExtremesShop){&shared->terms, table_make(1, sizeof(uint32_t), meter)};
  shared->arrivals = (Forest){compare_pairs, &shared->pairs, .meter = meter};
  for (size_t i = 0; i < count; i++) shared->terms.ranked |= specs[i].kind == AGGREGATE_MEDIAN;
}

void accumulators_clear(Accumulators *shared) {
  forest_clear(&shared->terms);
  forest_clear(&shared->arrivals);
}

void accumulators_free(Accumulators *shared) {
  forest_free(&shared->terms);
  forest_free(&shared->arrivals);
  vec_free(&shared->unused);
  table_free(&shared->extremes.places);
}

ALWAYS_INLINE void add_to_sum(Sum *sum, const Value *value, Weight weight, Meter *meter) {
  if (value->type != VALUE_INTEGER) sum->counts[value->type - VALUE_DECIMAL] += weight;
  if (value->type >= VALUE_FLOAT)
    exact_sum_add(&sum->reals, value->real, weight, meter);
  else
    whole_add(value->type == VALUE_INTEGER ? &sum->integers : &sum->decimals, value->integer,
              weight);
}

static void add_to_moments(Moments *moments, double x, Weight weight, Meter *meter) {
  exact_sum_add(&moments->values, x, weight, meter);
  exact_sum_add(&moments->squares, x * x, weight, meter);
  exact_sum_add(&moments->squares, fma(x, x, -(x * x)), weight, meter); // what rounding lost
}

static void add_term(Accumulators *shared, Sorted *sorted, const Dictionary *dictionary,
                     TermId term, Weight weight) {
  tree_add(&shared->terms, &sorted->tree, term, dictionary_sort_key(dictionary, term), weight);
}

static void add_arrival(Accumulators *shared, Sorted *sorted, TermId arrival, TermId value,
                        Weight weight) {
  Slot slot = table_put(&shared->pairs, (TermId[]){arrival, value});
  tree_add(&shared->arrivals, &sorted->tree, slot,
           dictionary_sort_key(shared->pairs.meter->dictionary, arrival), weight);
  if (!(*table_weight(&shared->pairs, slot) += weight)) vec_push(&shared->unused, slot);
}

// Within a step, one group's removal can cancel another's addition while both trees hold the pair.
void accumulators_settle(Accumulators *shared) {
  VEC_EACH(slot, &shared->unused)
    if (*table_hash(&shared->pairs, *slot) && !*table_weight(&shared->pairs, *slot))
      table_remove(&shared->pairs, *slot);
  shared->unused.len = 0;
}

void accumulator_add(Accumulators *shared, const AggregateSpec *spec, void *state, Evaluator *ev,
                     const TermId *row, const Value *value, Weight weight) {
  AggregateKind kind = spec->kind;
  if (UNLIKELY(spec->stage == AGGREGATE_TAKES_STATES)) {
    tally_merge(kind, state, value, weight, ev);
    return;
  }
  Counter *counter = state;
  bool needs_number = is_sum(kind) || is_moment(kind) || kind == AGGREGATE_MEDIAN;
  if (needs_number ? !value_is_number(value)
                   : kind == AGGREGATE_GROUP_CONCAT && value->type <= VALUE_BLANK) {
    counter->errors += weight;
    return;
  }
  if (!value->type) return;
  counter->count += weight;
  if (is_sum(kind))
    add_to_sum(state, value, weight, ev->meter);
  else if (is_moment(kind))
    add_to_moments(state, value_to_double(value), weight, ev->meter);
  else if (picks(kind))
    extremes_add(&shared->extremes, &((Picked *)state)->extremes,
                 dictionary_add_value(ev->dictionary, value), weight);
  else if (is_by_value(kind))
    add_term(shared, state, ev->dictionary, dictionary_add_value(ev->dictionary, value), weight);
  else if (aggregate_is_in_time_order(kind))
    add_arrival(shared, state, row[spec->columns.items[0]],
                dictionary_add_value(ev->dictionary, value), weight);
}

// A block's values are all read before any is added, so that their waits for memory overlap.
void accumulator_add_column(Accumulators *shared, const AggregateSpec *spec, char *const *groups,
                            size_t offset, Evaluator *ev, const Rows *rows) {
  bool sums = is_sum(spec->kind) && spec->stage != AGGREGATE_TAKES_STATES;
  for (size_t first = 0; first < rows->count; first += ROWS_TOGETHER) {
    const Value *values[ROWS_TOGETHER];
    bool is_summed[ROWS_TOGETHER];
    size_t end = MIN(first + ROWS_TOGETHER, rows->count);
    for (size_t i = first; i < end; i++) {
      values[i - first] =
          dictionary_value(ev->dictionary, rows_at(rows, i)[spec->argument->column]);
      is_summed[i - first] = sums && value_is_number(values[i - first]);
      PREFETCH(groups[i] + offset + 56, true);
    }
    for (size_t i = first; i < end; i++) {
      void *state = groups[i] + offset;
      const Value *value = values[i - first];
      Weight weight = rows->weights[i];
      if (is_summed[i - first]) {
        ((Counter *)state)->count += weight;
        add_to_sum(state, value, weight, ev->meter);
      } else {
        accumulator_add(shared, spec, state, ev, rows_at(rows, i), value, weight);
      }
    }
  }
}

static Value sum_result(const Sum *sum) {
  if (sum->integers.wraps || sum->decimals.wraps) return VALUE_NONE;

  Value exact = value_integer(sum->integers.total);
  Value decimals = value_decimal(sum->decimals.total);
  if (sum->counts[0]) exact = number_arithmetic('+', &exact, &decimals);
  if (!exact.type || (!sum->counts[1] && !sum->counts[2])) return exact;
  return (sum->counts[2] ? value_double
                         : value_float)(exact_sum_value(&sum->reals, value_to_double(&exact)));
}

static Value mean(Value total, Weight count) {
  Value divisor = value_integer(count);
  return total.type && count ? number_arithmetic('/', &total, &divisor) : total;
}

static Value moments_result(const Moments *moments, AggregateKind kind, Meter *meter) {
  Weight count = moments->counter.count;
  Weight freedom = count - (kind == AGGREGATE_VAR_SAMP || kind == AGGREGATE_STDEV_SAMP);
  if (freedom < 1) return VALUE_NONE;
  double variance = exact_sum_spread(&moments->values, &moments->squares, count, meter) /
                    ((double)count * (double)freedom);
  return value_double(kind >= AGGREGATE_STDEV_SAMP ? sqrt(variance) : variance);
}

static Value median(const Forest *forest, const Sorted *sorted, const Dictionary *dictionary) {
  Weight count = sorted->counter.count;
  const Value *high = dictionary_value(dictionary, tree_at(forest, sorted->tree, count / 2));
  if (count % 2) return *high;
  return mean(
      number_arithmetic(
          '+', dictionary_value(dictionary, tree_at(forest, sorted->tree, count / 2 - 1)), high),
      2);
}

typedef struct {
  Evaluator *ev;
  Str separator;
  bool started;
} Concatenation;

static bool concatenate(void *self, uint32_t item, Weight weight) {
  Concatenation *c = self;
  for (; weight > 0 && meter_allows(c->ev->meter, c->ev->text.len); weight--) {
    if (c->started) buf_add(&c->ev->text, c->separator);
    buf_add(&c->ev->text, dictionary_term(c->ev->dictionary, item)->text);
    c->started = true;
  }
  return !weight;
}

typedef struct {
  const Table *pairs;
  VEC(Sighting) list;
} Track;

static bool add_sighting(void *self, uint32_t item, UNUSED Weight weight) {
  Track *track = self;
  const TermId *pair = table_key(track->pairs, item);
  vec_push(&track->list, (Sighting){pair[1], pair[0]});
  return true;
}

static Value track(const Accumulators *shared, const AggregateSpec *spec, const Sorted *sorted,
                   Evaluator *ev) {
  Track found = {&shared->pairs};
  vec_reserve(&found.list, (size_t)MIN(sorted->counter.count, 1024));
  tree_visit(&shared->arrivals, sorted->tree, add_sighting, &found);
  Value result = track_result(ev, spec, found.list.items, found.list.len);
  vec_free(&found.list);
  return result;
}

NOINLINE static Value any_result(Accumulators *shared, const AggregateSpec *spec, void *state,
                                 Evaluator *ev) {
  AggregateKind kind = spec->kind;
  const Counter *counter = state;
  const Sorted *sorted = state;
  if (spec->stage == AGGREGATE_GIVES_STATE) return tally_save(kind, state, ev);
  if (counter->errors) return VALUE_NONE;
  if (kind == AGGREGATE_COUNT) return value_integer(counter->count);
  if (is_sum(kind)) return mean(sum_result(state), kind == AGGREGATE_AVG ? counter->count : 0);
  if (is_moment(kind)) return moments_result(state, kind, ev->meter);
  if (kind == AGGREGATE_GROUP_CONCAT) {
    ev->text.len = 0;
    tree_visit(&shared->terms, sorted->tree, concatenate,
               &(Concatenation){ev, spec->separator, false});
    return value_of_text(ev, buf_str(&ev->text), STR_NONE);
  }
  if (!counter->count) return VALUE_NONE;
  if (picks(kind))
    return *dictionary_value(
        ev->dictionary,
        extremes_get(&shared->extremes, &((Picked *)state)->extremes, kind == AGGREGATE_MAX));
  if (kind == AGGREGATE_MEDIAN) return median(&shared->terms, sorted, ev->dictionary);
  if (kind > AGGREGATE_LAST) return track(shared, spec, sorted, ev);
  Slot pair = tree_extreme(&shared->arrivals, sorted->tree, kind == AGGREGATE_LAST);
  return *dictionary_value(ev->dictionary, table_key(&shared->pairs, pair)[1]);
}

// The usual result is put together where it stays: to copy it so soon would stall the processor.
void accumulator_result(Accumulators *shared, const AggregateSpec *spec, void *state, Evaluator *ev,
                        Value *result) {
  const Counter *counter = state;
  const Sum *sum = state;
  if (is_sum(spec->kind) && spec->stage != AGGREGATE_GIVES_STATE && !counter->errors &&
      counter->count && sum->counts[2] == counter->count) {
    double real = exact_sum_value(&sum->reals, 0) /
                  (spec->kind == AGGREGATE_AVG ? (double)counter->count : 1);
    *result = (Value){VALUE_DOUBLE};
    result->real = real;
  } else {
    *result = any_result(shared, spec, state, ev);
  }
}

static bool mark_term(void *dictionary, uint32_t item, UNUSED Weight weight) {
  dictionary_mark(dictionary, &item, 1);
  return true;
}

void accumulator_mark(const Accumulators *shared, AggregateKind kind, const void *state,
                      Dictionary *dictionary) {
  if (!is_by_value(kind)) return;
  const Picked *picked = state;
  if (picks(kind)) extremes_mark(&picked->extremes, dictionary);
  tree_visit(&shared->terms, picks(kind) ? picked->extremes.tree : ((const Sorted *)state)->tree,
             mark_term, dictionary);
}

void accumulator_release(AggregateKind kind, void *state, Meter *meter) {
  if (is_sum(kind)) exact_sum_free(&((Sum *)state)->reals, meter);
  if (picks(kind)) extremes_free(&((Picked *)state)->extremes, meter);
  if (!is_moment(kind)) return;
  exact_sum_free(&((Moments *)state)->values, meter);
  exact_sum_free(&((Moments *)state)->squares, meter);
}
