#include "syntax/results.h"

#include "base/utf8.h"
#include "rdf/element.h"
#include "rdf/vocab.h"
#include "syntax/json.h"
#include "syntax/writer.h"

static TermId cell(const Solutions *solutions, size_t row, size_t column) {
  return solutions->cells[row * solutions->width + column];
}

static const char *ask_answer(const Solutions *solutions) {
  return solutions->count && dictionary_value(solutions->dictionary, solutions->cells[0])->boolean
             ? "true"
             : "false";
}

static void write_json_term(Buf *out, const Term *term) {
  if (term->kind == TERM_IRI) {
    buf_add(out, STR("\":{\"type\":\"uri\",\"value\":\""));
    buf_add(out, term->text);
    buf_add(out, STR("\"}"));
    return;
  }
  buf_add(out, term->kind == TERM_BLANK ? STR("\":{\"type\":\"bnode\",\"value\":")
                                        : STR("\":{\"type\":\"literal\",\"value\":"));
  json_write_string(out, term->text);
  if (term->tag.len) {
    buf_add(out, term->kind == TERM_TAGGED ? STR(",\"xml:lang\":\"") : STR(",\"datatype\":\""));
    buf_add(out, term->tag);
    buf_add_char(out, '"');
  }
  buf_add_char(out, '}');
}

static void write_json(Buf *out, const Solutions *solutions) {
  buf_add_char(out, '{');
  if (solutions->time != NO_TIME) {
    buf_add(out, STR("\"time\":\""));
    timestamp_write(out, solutions->time);
    buf_add(out, STR("\","));
  }
  if (solutions->is_ask) {
    buf_printf(out, "\"head\":{},\"boolean\":%s}\n", ask_answer(solutions));
    return;
  }
  buf_add(out, STR("\"head\":{\"vars\":["));
  for (size_t column = 0; column < solutions->width; column++) {
    if (column) buf_add_char(out, ',');
    json_write_string(out, solutions->variables[column]);
  }
  buf_add(out, STR("]},\"results\":{\"bindings\":["));
  for (size_t row = 0; row < solutions->count; row++) {
    buf_add(out, row ? STR(",{") : STR("{"));
    size_t opened = out->len;
    for (size_t column = 0; column < solutions->width; column++) {
      TermId id = cell(solutions, row, column);
      if (!id) continue;
      if (out->len > opened) buf_add_char(out, ',');
      buf_add_char(out, '"');
      buf_add(out, solutions->variables[column]);
      write_json_term(out, dictionary_term(solutions->dictionary, id));
    }
    buf_add_char(out, '}');
  }
  buf_add(out, STR("]}}\n"));
}

static void write_xml_text(Buf *out, Str text) {
  for (size_t i = 0; i < text.len; i++) {
    char c = text.ptr[i];
    if (is_one_of(c, "<>&\"\r"))
      buf_printf(out, "&#%d;", c);
    else if (c >= 0 && c < ' ' && !is_space(c))
      buf_add(out, STR("\xEF\xBF\xBD")); // XML 1.0 has no way to write it
    else
      buf_add_char(out, c);
  }
}

static void write_xml_binding(Buf *out, Str variable, const Term *term) {
  const char *kind = term->kind == TERM_IRI     ? "uri"
                     : term->kind == TERM_BLANK ? "bnode"
                                                : "literal";
  buf_printf(out, "<binding name=\"%.*s\"><%s", STR_ARG(variable), kind);
  if (term->tag.len) buf_add_text(out, term->kind == TERM_TAGGED ? " xml:lang=\"" : " datatype=\"");
  write_xml_text(out, term->tag);
  buf_add_text(out, term->tag.len ? "\">" : ">");
  write_xml_text(out, term->text);
  buf_printf(out, "</%s></binding>", kind);
}

static void write_xml(Buf *out, const Solutions *solutions) {
  buf_add_text(
      out,
      "<?xml version=\"1.0\"?>\n<sparql xmlns=\"http://www.w3.org/2005/sparql-results#\">\n<head>");
  if (solutions->is_ask) {
    buf_printf(out, "</head>\n<boolean>%s</boolean>\n</sparql>\n", ask_answer(solutions));
    return;
  }
  for (size_t column = 0; column < solutions->width; column++)
    buf_printf(out, "<variable name=\"%.*s\"/>", STR_ARG(solutions->variables[column]));
  buf_add_text(out, "</head>\n<results>\n");
  for (size_t row = 0; row < solutions->count; row++) {
    buf_add_text(out, "<result>");
    for (size_t column = 0; column < solutions->width; column++) {
      TermId id = cell(solutions, row, column);
      if (id)
        write_xml_binding(out, solutions->variables[column],
                          dictionary_term(solutions->dictionary, id));
    }
    buf_add_text(out, "</result>\n");
  }
  buf_add_text(out, "</results>\n</sparql>\n");
}

static bool starts_formula(const Solutions *solutions, TermId id) {
  const Value *value = dictionary_value(solutions->dictionary, id);
  Str text = dictionary_term(solutions->dictionary, id)->text;
  return text.len && !value_is_number(value) && is_one_of(text.ptr[0], "=+-@\t\r");
}

static void write_csv_cell(Buf *out, const Solutions *solutions, TermId id) {
  const Term *term = dictionary_term(solutions->dictionary, id);
  bool quoted = false;
  for (size_t i = 0; i < term->text.len; i++) quoted |= is_one_of(term->text.ptr[i], "\",;\t\r\n");
  if (quoted) buf_add_char(out, '"');
  if (term->kind == TERM_BLANK) buf_add(out, STR("_:"));
  if (starts_formula(solutions, id))
    buf_add_char(out, '\''); // so that a spreadsheet shows it as text
  for (Str rest = term->text; rest.ptr;) {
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

static void write_separated(Buf *out, bool tabs, const Solutions *solutions, bool first) {
  const char *line_end = tabs ? "\n" : "\r\n";
  char separator = tabs ? '\t' : ',';
  bool timed = solutions->time != NO_TIME;
  const char *time_name = "time";
  for (size_t column = 0; column < solutions->width; column++)
    if (str_is(solutions->variables[column], time_name)) time_name = "_time";
  if (first) {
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
    uint32_t code = 0;
    size_t size = MAX(utf8_decode(rest, &code), 1);
    buf_add(scratch,
            code < ' ' || (code >= 0x7F && code < 0xA0) ? STR(" ") : (Str){rest.ptr, size});
    rest = str_from(rest, size);
  }
  return buf_str(scratch);
}

static void write_table(Buf *out, const Solutions *solutions, bool first) {
  enum { WIDEST = 80 };
  Buf scratch = {0};
  size_t *widths = mem_zeroed(solutions->width, sizeof *widths);
  if (solutions->time != NO_TIME)
    buf_printf(out, "%s%s\n", first ? "" : "\n", timestamp_text(solutions->time).text);
  for (int pass = 0; pass < 2; pass++) {
    for (size_t line = 0; line <= solutions->count; line++) {
      for (size_t column = 0; column < solutions->width; column++) {
        Str text =
            line ? table_cell(&scratch, solutions, line - 1, column) : solutions->variables[column];
        size_t length = MIN(utf8_length(text), WIDEST);
        widths[column] = MAX(widths[column], length);
        if (pass)
          buf_printf(out, "%.*s%*s", STR_ARG(text),
                     column + 1 < solutions->width ? (int)(widths[column] - length + 2) : 0, "");
      }
      if (pass) buf_add_char(out, '\n');
    }
  }
  free(widths);
  buf_free(&scratch);
}

void results_write(Buf *out, Format format, const Solutions *solutions, bool first) {
  if (format == FORMAT_JSON)
    write_json(out, solutions);
  else if (format == FORMAT_XML)
    write_xml(out, solutions);
  else if (solutions->is_ask && solutions->time != NO_TIME)
    buf_printf(out, "%s%c%s\n", timestamp_text(solutions->time).text,
               format == FORMAT_CSV ? ',' : '\t', ask_answer(solutions));
  else if (solutions->is_ask)
    buf_printf(out, "%s\n", ask_answer(solutions));
  else if (format == FORMAT_TABLE)
    write_table(out, solutions, first);
  else
    write_separated(out, format == FORMAT_TSV, solutions, first);
}
