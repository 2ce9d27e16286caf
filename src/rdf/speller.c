#include "rdf/speller.h"

#include "rdf/shortest.h"

#include <math.h>

_Static_assert(SPELLED_TOGETHER <= FIGURES_TOGETHER, "one call finds the figures of them all");

static inline bool has_figures(const Value *value) {
  return value->type == VALUE_DOUBLE && isfinite(value->real) && value->real != 0;
}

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
  double sizes[SPELLED_TOGETHER];
  Figures figures[SPELLED_TOGETHER];
  size_t doubles = 0;
  for (size_t i = 0; i < count; i++)
    if (has_figures(values[i])) sizes[doubles++] = fabs(values[i]->real);
  if (doubles) figures_find(sizes, doubles, figures);
  starts[0] = text->len = 0;
  for (size_t i = 0, next = 0; i < count; starts[++i] = text->len) {
    if (!has_figures(values[i])) {
      value_write(text, values[i]);
      continue;
    }
    if (values[i]->real < 0) buf_add_char(text, '-');
    figures_write(text, &figures[next++]);
  }
  buf_reserve(text, SPELLING_ROOM);
  for (size_t i = 0; i < count; i++)
    terms[i] = term_cast(mould_for(speller, values[i]->type),
                         (Str){text->ptr + starts[i], starts[i + 1] - starts[i]});
}
