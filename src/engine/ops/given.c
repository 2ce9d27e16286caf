// Rows that other engines worked out, and the form in which they travel.
#include "engine/ops/ops.h"

#include "base/pack.h"
#include "base/utf8.h"
#include "rdf/iri.h"

typedef struct {
  Op op;
  Supplier supplier;
  const bool *is_state;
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

// A blank node's label may be any bytes.
static bool is_possible(const Term *term) {
  if (term->kind == TERM_BLANK) return true;
  if (utf8_find_invalid(term->text)) return false;
  if (term->kind == TERM_TAGGED) return language_is_valid(term->tag);
  if (term->kind == TERM_IRI) return iri_is_absolute(term->text);
  return !term->tag.len || (iri_is_absolute(term->tag) && !utf8_find_invalid(term->tag));
}

static TermId unpack_term(Unpacker *in, Dictionary *dictionary, bool is_state) {
  int64_t kind =
      unpack_within(in, is_state ? TERM_LITERAL : 0, is_state ? TERM_LITERAL : TERM_TAGGED);
  if (!kind) return 0;
  Str text = unpack_str(in);
  Str tag = kind == TERM_IRI ? STR_NONE : unpack_str(in);
  Term term = kind == TERM_IRI      ? term_iri(text)
              : kind == TERM_BLANK  ? term_blank(text, tag)
              : kind == TERM_TAGGED ? term_tagged(text, tag)
                                    : term_literal(text, tag);
  if (!is_state && !is_possible(&term)) unpack_give_up(in);
  return in->failed ? 0 : dictionary_add(dictionary, &term);
}

static void step(Op *op, Evaluator *ev) {
  const Given *given = (Given *)op;
  Unpacker in = {given->supplier.rows_at(given->supplier.self, ev->now)};
  while (unpack_has_more(&in)) {
    for (int64_t count = unpack_count(&in); count > 0 && !in.failed; count--) {
      if (!meter_tick(ev->meter)) return;
      TermId *row = rows_add(&op->out, 1);
      for (size_t i = 0; i < op->out.width; i++)
        row[i] = unpack_term(&in, ev->dictionary, given->is_state[i]);
    }
  }
  if (in.failed) meter_fail(ev->meter, ERROR_SYSTEM, GARBLED);
}

Op *op_given(const Workshop *shop, const Supplier *supplier, size_t width, const bool *is_state) {
  static const OpClass class = {"partitions", .step = step};
  Given *given = op_new(shop, &class, sizeof *given, width);
  given->supplier = *supplier;
  given->is_state = is_state;
  given->op.flow = FLOW_WHOLE;
  return &given->op;
}
