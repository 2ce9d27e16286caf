// Findings as a validation report, and as a message.
#include "rdf/vocab.h"
#include "shacl/model.h"
#include "syntax/writer.h"

#define GIVEN_UP " cannot be checked within the limit %s"

typedef struct {
  Shacl *shacl;
  Arena arena;
  VEC(Triple) triples;
  size_t blanks;
} Report;

static const Term *iri(Report *report, Str text) {
  return term_new(&report->arena, term_iri(text));
}

static const Term *new_blank(Report *report) {
  return term_new(&report->arena,
                  term_blank(arena_printf(&report->arena, "%zu", report->blanks++), STR("report")));
}

static void add(Report *report, const Term *subject, const char *predicate, const Term *object) {
  if (object) vec_push(&report->triples, (Triple){subject, iri(report, str_of(predicate)), object});
}

// A path's blank nodes are copied, so that the report stands by itself.
static const Term *copy_path(Report *report, const Term *node, int depth) {
  if (!node || node->kind != TERM_BLANK || depth > 512) return node;
  const Term *copy = new_blank(report);
  INDEX_EACH(triple, &report->shacl->index, node, NULL, false) {
    Str predicate = triple->predicate->text;
    bool is_list = index_object(&report->shacl->index, node, STR(RDF "first"));
    if (is_list ? str_is(predicate, RDF "first") || str_is(predicate, RDF "rest")
                : str_starts(predicate, STR(SH)) && str_ends(predicate, STR("Path")))
      add(report, copy, predicate.ptr, copy_path(report, triple->object, depth + 1));
  }
  return copy;
}

static void add_result(Report *report, const Term *root, const Finding *finding) {
  const Shape *shape = finding->shape;
  const Term *result = new_blank(report);
  // The shapes' blank nodes are not the data's, whatever their labels.
  const Term *source =
      shape->node->kind == TERM_BLANK
          ? term_new(
                &report->arena,
                term_blank(arena_printf(&report->arena, "%p", (const void *)shape), STR("shape")))
          : shape->node;
  add(report, root, SH "result", result);
  add(report, result, RDF "type", iri(report, STR(SH "ValidationResult")));
  add(report, result, SH "focusNode", finding->focus);
  add(report, result, SH "resultPath",
      finding->predicate ? finding->predicate : copy_path(report, shape->path_node, 0));
  add(report, result, SH "value", finding->value);
  add(report, result, SH "resultSeverity",
      shape->severity && !finding->limit ? shape->severity : iri(report, STR(SH "Violation")));
  add(report, result, SH "sourceConstraintComponent",
      iri(report, arena_printf(&report->arena, SH "%sConstraintComponent", finding->component)));
  add(report, result, SH "sourceShape", source);
  if (finding->limit)
    add(report, result, SH "resultMessage",
        term_new(
            &report->arena,
            term_literal(arena_printf(&report->arena, "This" GIVEN_UP, finding->limit), STR_NONE)));
  else
    VEC_EACH(message, &shape->messages) add(report, result, SH "resultMessage", *message);
}

void shacl_write_report(Shacl *shacl, const Findings *findings, Buf *out) {
  Report report = {shacl};
  const Term *root = new_blank(&report);
  add(&report, root, RDF "type", iri(&report, STR(SH "ValidationReport")));
  add(&report, root, SH "conforms",
      term_new(&report.arena,
               term_literal(findings->len ? STR("false") : STR("true"), STR(XSD "boolean"))));
  VEC_EACH(finding, findings) add_result(&report, root, finding);
  write_triples(out, FORMAT_TURTLE, report.triples.items, report.triples.len);
  vec_free(&report.triples);
  arena_free(&report.arena);
}

static void add_term(Buf *out, const char *before, const Term *term) {
  if (!term) return;
  Term shown = *term;
  shown.text = str_shorten(term->text, 100);
  buf_add_text(out, before);
  if (term->kind == TERM_BLANK)
    buf_add_text(out, "[]");
  else
    write_term(out, &shown);
}

void shacl_describe(const Findings *findings, Error *err) {
  const Finding *first = findings->items;
  while (first < &vec_last(findings) && !finding_is_violation(first)) first++;
  Buf text = {0};
  add_term(&text, "", first->focus);
  if (first->limit)
    buf_printf(&text, GIVEN_UP, first->limit);
  else
    buf_printf(&text, " breaks sh:%c%s", first->component[0] | 0x20, first->component + 1);
  add_term(&text, " on ", first->predicate ? first->predicate : first->shape->path_node);
  add_term(&text, " with the value ", first->value);
  if (first->shape->messages.len && !first->limit)
    buf_printf(&text, ": %.*s", STR_SHORT(first->shape->messages.items[0]->text));
  error_set(err, ERROR_INVALID, "%s", buf_text(&text));
  buf_free(&text);
}
