// Reports, as text and cell by cell.
#include "api/handle.h"

#include "reason/atoms.h"

void api_drop_report(WespQuery *handle) {
  handle->report = NULL;
  handle->has_text = false;
  arena_reset(&handle->report_arena);
}

WespStep wesp_next(WespQuery *query, WespError *error) {
  locale_t host = api_enter();
  Error err;
  api_drop_report(query);
  StepResult step = api_commit_graphs(query, &err) ? engine_step(query->engine, &err) : STEP_FAILED;
  if (step == STEP_REPORTED) query->report = engine_solutions(query->engine, 0);
  if (!api_leave(host, step != STEP_FAILED, &err, error)) return WESP_FAILED;
  return query->report ? WESP_REPORT : WESP_WAITING;
}

// Only once, since the writer numbers elements and gives a header only to the first report.
static bool write_once(WespQuery *handle, Error *err) {
  if (!handle->report) return fail(err, ERROR_NOT_FOUND, "there is no report; call wesp_next");
  if (handle->has_text) return true;
  handle->text.len = 0;
  if (!handle->writer.format)
    atoms_write(&handle->text, handle->query, handle->report,
                &(LogClock){handle->query->unit, .style = CLOCK_DATES});
  else if (!report_write(&handle->writer, handle->report, err))
    return false;
  handle->has_text = true;
  return true;
}

const char *wesp_text(WespQuery *query, WespError *error) {
  locale_t host = api_enter();
  Error err;
  return api_leave(host, write_once(query, &err), &err, error) ? buf_text(&query->text) : NULL;
}

int64_t wesp_time(const WespQuery *query) {
  return query->report ? query->report->time : WESP_NO_TIME;
}

size_t wesp_rows(const WespQuery *query) { return query->report ? query->report->count : 0; }

size_t wesp_columns(const WespQuery *query) { return engine_solutions(query->engine, 0)->width; }

static const char *keep(WespQuery *handle, Str text) {
  return arena_str(&handle->report_arena, text).ptr;
}

const char *wesp_column_name(WespQuery *query, size_t column) {
  if (column >= wesp_columns(query)) return NULL;
  if (!query->query->unit)
    return keep(query, engine_solutions(query->engine, 0)->variables[column]);
  return column ? arena_printf(&query->report_arena, "arg%zu", column).ptr : "predicate";
}

static WespTerm export_term(WespQuery *handle, const Term *term) {
  WespTerm out = {WESP_LITERAL, keep(handle, term->text), term->text.len};
  if (term_is_literal(term))
    out.datatype = keep(handle, term_datatype(term));
  else
    out.kind = term->kind == TERM_IRI ? WESP_IRI : WESP_BLANK;
  if (term->kind == TERM_TAGGED) out.language = keep(handle, term->tag);
  return out;
}

WespTerm wesp_cell(WespQuery *query, size_t row, size_t column) {
  static const WespTerm unbound = {WESP_UNBOUND, ""};
  const Solutions *report = query->report;
  if (!report || row >= report->count || column >= report->width) return unbound;
  if (query->query->unit) {
    const Shown *shown = &query->query->shown.items[report_shown_at(report, row)];
    Term name = term_literal(shown->name, STR(RULE_SYMBOL));
    if (!column) return export_term(query, &name);
    if (column > shown->arity) return unbound;
  }
  TermId id = report->cells[row * report->width + column];
  return id ? export_term(query, dictionary_term(report->dictionary, id)) : unbound;
}
