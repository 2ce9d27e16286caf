// Results as lines of text: CSV, TSV and tables for people.
#include "syntax/results_text.h"

#include "base/scan.h"
#include "base/utf8.h"
#include "rdf/element.h"
#include "rdf/vocab.h"
#include "syntax/writer.h"

static bool starts_formula(const Solutions *solutions, TermId id) {
  const Value *value = dictionary_value(solutions->dictionary, id);
  Str text = dictionary_term(solutions->dictionary, id)->text;
  return text.len && !value_is_number(value) && is_one_of(text.ptr[0], "=+-@\t\r");
}

static inline Bytes16 needs_quotes(Bytes16 c) {
  return (c == '"') | (c == ',') | (c == ';') | (c == '\t') | (c == '\r') | (c == '\n');
}

static void write_csv_cell(Buf *out, const Solutions *solutions, TermId id) {
  const Term *term = dictionary_term(solutions->dictionary, id);
  bool quoted = scan_until(term->text.ptr, str_end(term->text), needs_quotes) < str_end(term->text);
  if (quoted) buf_add_char(out, '"');
  if (term->kind == TERM_BLANK) buf_add(out, STR("_:"));
  if (starts_formula(solutions, id))
    buf_add_char(out, '\''); // so that a spreadsheet shows it as text
  if (!quoted) buf_add(out, term->text);
  for (Str rest = term->text; quoted && rest.ptr;) {
    buf_add(out, str_cut(&rest, '"'));
    if (rest.ptr) buf_add(out, STR("\"\""));
  }
  if (quoted) buf_add_char(out, '"');
}

// Whether Turtle reads the bare text as this same literal.
static bool stands_bare(const Term *term, const Value *value) {
  if (!value_is_number(value) || !str_eq(term->tag, value_datatype(value->type))) return false;
  if (value->type == VALUE_DECIMAL)
    return str_find(term->text, STR(".")) && !str_ends(term->text, STR("."));
  return value->type == VALUE_INTEGER ||
         (value->type == VALUE_DOUBLE &&
          (str_find(term->text, STR("E")) || str_find(term->text, STR("e"))));
}

static void write_tsv_cell(Buf *out, const Solutions *solutions, TermId id) {
  Term term = *dictionary_term(solutions->dictionary, id);
  if (stands_bare(&term, dictionary_value(solutions->dictionary, id))) {
    buf_add(out, term.text);
    return;
  }
  if (!starts_formula(solutions, id)) {
    write_term(out, &term);
    return;
  }
  // An escape hides the first character from a spreadsheet, and changes nothing for a SPARQL
  // reader.
  buf_printf(out, "\"\\u%04X", term.text.ptr[0]);
  size_t quote = out->len;
  term.text = str_from(term.text, 1);
  write_term(out, &term);
  memmove(out->ptr + quote, out->ptr + quote + 1, --out->len - quote);
}

void write_separated(const Report *report, bool tabs) {
  Buf *out = report->out;
  const Solutions *solutions = report->solutions;
  const char *line_end = tabs ? "\n" : "\r\n";
  char separator = tabs ? '\t' : ',';
  bool timed = solutions->time != NO_TIME;
  const char *time_name = "time";
  for (size_t column = 0; column < solutions->width; column++)
    if (str_is(solutions->variables[column], time_name)) time_name = "_time";
  if (report->first) {
    if (timed) buf_printf(out, "%s%s", tabs ? "?" : "", time_name);
    for (size_t column = 0; column < solutions->width; column++) {
      if (column || timed) buf_add_char(out, separator);
      buf_printf(out, "%s%.*s", tabs ? "?" : "", STR_ARG(solutions->variables[column]));
    }
    buf_add_text(out, line_end);
  }
  Buf time = {0};
  if (timed)
    buf_printf(&time, tabs ? "\"%s\"^^<" XSD "dateTime>" : "%s",
               timestamp_text(solutions->time).text);
  for (size_t row = 0; row < solutions->count; row++) {
    begin_row(report, row);
    buf_add(out, buf_str(&time));
    for (size_t column = 0; column < solutions->width; column++) {
      TermId id = cell(solutions, row, column);
      if (column || timed) buf_add_char(out, separator);
      if (id) (tabs ? write_tsv_cell : write_csv_cell)(out, solutions, id);
    }
    buf_add_text(out, line_end);
  }
  buf_free(&time);
}

static inline Bytes16 is_unprintable(Bytes16 c) { return (c < ' ') | (c == 0x7F); }

// As a person would read it, with nothing in it that a terminal would obey.
static Str table_cell(Buf *scratch, const Solutions *solutions, size_t row, size_t column) {
  TermId id = cell(solutions, row, column);
  const Term *term = dictionary_term(solutions->dictionary, id);
  const Value *value = dictionary_value(solutions->dictionary, id);
  scratch->len = 0;
  if (value->type == VALUE_DOUBLE) {
    double_write_plain(scratch, value->real);
    return buf_str(scratch);
  }
  if (term->kind == TERM_BLANK) buf_add(scratch, STR("_:"));
  for (Str rest = term->text; rest.len;) {
    Str plain = str_between(rest.ptr, scan_until(rest.ptr, str_end(rest), is_unprintable));
    buf_add(scratch, plain);
    rest = str_from(rest, plain.len);
    if (!rest.len) break;
    uint32_t code = 0;
    size_t size = MAX(utf8_decode(rest, &code), 1);
    buf_add(scratch,
            code < ' ' || (code >= 0x7F && code < 0xA0) ? STR(" ") : (Str){rest.ptr, size});
    rest = str_from(rest, size);
  }
  return buf_str(scratch);
}

void write_table(const Report *report) {
  Buf *out = report->out;
  const Solutions *solutions = report->solutions;
  enum { WIDEST = 80 };
  Buf scratch = {0};
  size_t *widths = mem_zeroed(solutions->width, sizeof *widths);
  if (solutions->time != NO_TIME)
    buf_printf(out, "%s%s\n", report->first ? "" : "\n", timestamp_text(solutions->time).text);
  for (int pass = 0; pass < 2; pass++) {
    for (size_t line = 0; line <= solutions->count; line++) {
      begin_row(report, line);
      for (size_t column = 0; column < solutions->width; column++) {
        Str text =
            line ? table_cell(&scratch, solutions, line - 1, column) : solutions->variables[column];
        size_t length = MIN(utf8_length(text), WIDEST);
        widths[column] = MAX(widths[column], length);
        if (!pass) continue;
        size_t padding = column + 1 < solutions->width ? widths[column] - length + 2 : 0;
        buf_add(out, text);
        memset(buf_reserve(out, padding), ' ', padding);
        out->len += padding;
      }
      if (pass) buf_add_char(out, '\n');
    }
  }
  free(widths);
  buf_free(&scratch);
}
