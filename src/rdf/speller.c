#include "rdf/speller.h"

static const TermMould *mould_for(Speller *speller, ValueType type) {
  TermMould *mould = &speller->moulds[type];
  if (UNLIKELY(!mould->kind)) {
    Term like = term_literal(STR(""), value_datatype(type));
    *mould = term_mould(&like);
  }
  return mould;
}

// Bytes that have only just been written are slow to read, so all are written before any is hashed.
void speller_spell(Speller *speller, const Value *const *values, size_t count, Term *terms) {
  Buf *text = &speller->text;
  size_t starts[SPELLED_TOGETHER + 1];
  starts[0] = text->len = 0;
  for (size_t i = 0; i < count; starts[++i] = text->len) value_write(text, values[i]);
  for (size_t i = 0; i < count; i++)
    terms[i] = term_cast(mould_for(speller, values[i]->type),
                         (Str){text->ptr + starts[i], starts[i + 1] - starts[i]});
}
