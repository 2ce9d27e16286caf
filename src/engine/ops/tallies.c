#include "engine/ops/tallies.h"

#include "engine/supplier.h"

void whole_add(Whole *whole, Int128 value, Weight weight) {
  Int128 product = 0;
  if (UNLIKELY(__builtin_mul_overflow(value, weight, &product))) {
    if (weight == -1) { // it is the least value, which is even
      value /= 2;
      weight = -2;
    }
    whole_add(whole, value, weight / 2);
    whole_add(whole, value, weight - weight / 2);
  } else if (UNLIKELY(__builtin_add_overflow(whole->total, product, &whole->total))) {
    whole->wraps += product > 0 ? 1 : -1;
  }
}

static void save_whole(Buf *out, const Whole *whole) {
  pack_wide(out, whole->total);
  pack_int(out, whole->wraps);
}

static void merge_whole(Whole *whole, Unpacker *in, Weight weight) {
  whole_add(whole, unpack_wide(in), weight);
  count_merge(&whole->wraps, in, weight);
}

Value tally_save(AggregateKind kind, const void *state, Evaluator *ev) {
  Buf *out = &ev->text;
  out->len = 0;
  pack_int(out, ((const Counter *)state)->count);
  pack_int(out, ((const Counter *)state)->errors);
  if (is_sum(kind)) {
    const Sum *sum = state;
    save_whole(out, &sum->integers);
    save_whole(out, &sum->decimals);
    exact_sum_save(&sum->reals, out);
    for (size_t i = 0; i < COUNT_OF(sum->counts); i++) pack_int(out, sum->counts[i]);
  } else if (is_moment(kind)) {
    exact_sum_save(&((const Moments *)state)->values, out);
    exact_sum_save(&((const Moments *)state)->squares, out);
  }
  return value_of_text(ev, buf_str(out), STR_NONE);
}

void tally_merge(AggregateKind kind, void *state, const Value *saved, Weight weight,
                 Evaluator *ev) {
  Unpacker in = {dictionary_term(ev->dictionary, saved->id)->text};
  count_merge(&((Counter *)state)->count, &in, weight);
  count_merge(&((Counter *)state)->errors, &in, weight);
  if (is_sum(kind)) {
    Sum *sum = state;
    merge_whole(&sum->integers, &in, weight);
    merge_whole(&sum->decimals, &in, weight);
    exact_sum_merge(&sum->reals, &in, weight, ev->meter);
    for (size_t i = 0; i < COUNT_OF(sum->counts); i++) count_merge(&sum->counts[i], &in, weight);
  } else if (is_moment(kind)) {
    exact_sum_merge(&((Moments *)state)->values, &in, weight, ev->meter);
    exact_sum_merge(&((Moments *)state)->squares, &in, weight, ev->meter);
  }
  if (in.failed || unpack_has_more(&in)) meter_fail(ev->meter, ERROR_SYSTEM, GARBLED);
}
