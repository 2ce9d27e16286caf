#include "engine/tap.h"

static inline size_t width_of(TermId head) { return head & ((1 << FACT_WIDTH_BITS) - 1); }

// Most facts are pairs. Giving them a branch lets the processor go on to the next without waiting
// to learn where that starts.

void facts_emit(const Facts *facts, Tap *const *taps, Weight weight) {
  const TermId *words = facts->words;
  for (size_t at = 0, end = facts->len; at < end;) {
    TermId head = words[at++];
    TermId *row = rows_add(&taps[head >> FACT_WIDTH_BITS]->op.out, weight);
    if (width_of(head) == 2) {
      row_copy(row, words + at, 2);
      at += 2;
    } else {
      row_copy(row, words + at, width_of(head));
      at += width_of(head);
    }
  }
}

void facts_mark(const Facts *facts, Dictionary *dictionary) {
  const TermId *words = facts->words;
  for (size_t at = 0, end = facts->len; at < end;) {
    TermId head = words[at++];
    if (width_of(head) == 2) {
      dictionary_mark(dictionary, words + at, 2);
      at += 2;
    } else {
      dictionary_mark(dictionary, words + at, width_of(head));
      at += width_of(head);
    }
  }
}

void facts_free(Facts *facts, Meter *meter) {
  meter_resize(meter, facts->words, facts->cap * sizeof(TermId), 0);
  *facts = (Facts){0};
}
