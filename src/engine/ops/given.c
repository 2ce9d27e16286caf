// Rows that other engines worked out, and the form in which they travel.
#include "engine/ops/ops.h"

#include "base/pack.h"

typedef struct {
  Op op;
  Supplier supplier;
} Given;

void solutions_pack(Buf *out, const Solutions *solutions) {
  pack_int(out, (int64_t)solutions->count);
  for (size_t i = 0; i < solutions->count * solutions->width; i++) {
    TermId id = solutions->cells[i];
    const Term *term = id ? dictionary_term(solutions->dictionary, id) : NULL;
    pack_int(out, term ? term->kind : 0);
    if (!term) continue;
    pack_str(out, term->text);
    if (term->kind != TERM_IRI) pack_str(out, term->tag);
  }
}

static TermId unpack_term(Unpacker *in, Dictionary *dictionary) {
  int64_t kind = unpack_int(in);
  if (!kind) return 0;
  Str text = unpack_str(in);
  Str tag = kind == TERM_IRI ? STR_NONE : unpack_str(in);
  Term term = kind == TERM_IRI      ? term_iri(text)
              : kind == TERM_BLANK  ? term_blank(text, tag)
              : kind == TERM_TAGGED ? term_tagged(text, tag)
                                    : term_literal(text, tag);
  return dictionary_add(dictionary, &term);
}

static void step(Op *op, Evaluator *ev) {
  const Supplier *supplier = &((Given *)op)->supplier;
  for (Unpacker in = {supplier->rows_at(supplier->self, ev->now)}; unpack_has_more(&in);) {
    for (int64_t count = unpack_int(&in); count > 0 && !in.failed; count--) {
      if (!meter_tick(ev->meter)) return;
      TermId *row = rows_add(&op->out, 1);
      for (size_t i = 0; i < op->out.width; i++) row[i] = unpack_term(&in, ev->dictionary);
    }
  }
}

Op *op_given(const Workshop *shop, const Supplier *supplier, size_t width) {
  static const OpClass class = {"partitions", .step = step};
  Given *given = op_new(shop, &class, sizeof *given, width);
  given->supplier = *supplier;
  given->op.flow = FLOW_WHOLE;
  return &given->op;
}
