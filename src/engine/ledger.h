#pragma once
// A set of rows, each with a count of what supports it, that knows which rows a step has touched.

#include "engine/op.h"

typedef struct {
  Weight support;
  bool present; // as the owner has it
  bool given;   // as the owner's readers last heard
  bool touched;
} Standing;

typedef struct {
  Table rows; // their payloads start with a Standing
  VEC(Slot) touched;
} Ledger;

static inline Standing *ledger_standing(const Ledger *ledger, Slot slot) {
  return table_payload(&ledger->rows, slot);
}

static inline void ledger_touch(Ledger *ledger, Slot slot) {
  Standing *standing = ledger_standing(ledger, slot);
  if (!standing->touched) vec_push(&ledger->touched, slot);
  standing->touched = true;
}

static inline Slot ledger_add(Ledger *ledger, const TermId *row, Weight weight) {
  Slot slot = table_put(&ledger->rows, row);
  ledger_standing(ledger, slot)->support += weight;
  ledger_touch(ledger, slot);
  return slot;
}
