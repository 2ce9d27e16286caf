#include "syntax/results.h"

#include "base/bytes.h"
#include "rdf/element.h"
#include "syntax/json.h"
#include "syntax/results_text.h"

static const char *ask_answer(const Solutions *solutions) {
  return solutions->count && dictionary_value(solutions->dictionary, solutions->cells[0])->boolean
             ? "true"
             : "false";
}

#define JSON_PUNCTUATION 96 // more than a binding has, with what is copied beyond its text

static inline char *make_room(Buf *out, const char *at, size_t size) {
  out->len = (size_t)(at - out->ptr);
  return buf_reserve(out, size);
}

// Takes and returns the end of the text, which `out` need not know meanwhile.
static inline char *write_json_binding(Buf *out, char *at, Str variable,
                                       const DictionaryEntry *entry) {
  const Term copy = entry->term; // read before anything is written
  const Term *term = &copy;
  ValueType type = entry->value.type;
  size_t size = variable.len + term->text.len + term->tag.len + JSON_PUNCTUATION;
  if (UNLIKELY(size >= (size_t)(out->ptr + out->cap - at))) at = make_room(out, at, size);
  *at++ = '"';
  at = text_copy(at, variable);
  if (term->kind == TERM_IRI)
    at = text_copy(at, STR("\":{\"type\":\"uri\",\"value\":\""));
  else if (term->kind == TERM_BLANK)
    at = text_copy(at, STR("\":{\"type\":\"bnode\",\"value\":\""));
  else
    at = text_copy(at, STR("\":{\"type\":\"literal\",\"value\":\""));
  // Neither an IRI nor the text of a well-formed value has anything to escape.
  if (type >= VALUE_IRI && type < VALUE_STRING && term->text.len <= sizeof entry->text) {
    memcpy(at, entry->text, sizeof entry->text); // whatever its length, which is hard to predict
    at += term->text.len;
  } else if (type == VALUE_IRI) {
    at = text_copy(at, term->text);
  } else {
    out->len = (size_t)(at - 1 - out->ptr);
    json_write_string(out, term->text);
    at = buf_reserve(out, term->tag.len + JSON_PUNCTUATION) - 1;
  }
  if (term->kind == TERM_TAGGED)
    at = text_copy(text_copy(at, STR("\",\"xml:lang\":\"")), term->tag);
  else if (term->tag.len)
    at = text_copy(text_copy(at, STR("\",\"datatype\":\"")), term->tag);
  return text_copy(at, STR("\"},"));
}

static void write_json_rows(const Report *report) {
  Buf *out = report->out;
  const Solutions solutions = *report->solutions; // which the compiler then need not read again
  for (size_t row = 0; row < solutions.count; row++) {
    begin_row(report, row);
    char *at = buf_reserve(out, 3);
    if (row) *at++ = ',';
    *at++ = '{';
    bool has_comma = false;
    for (size_t column = 0; column < solutions.width; column++) {
      TermId id = cell(&solutions, row, column);
      if (!id) continue;
      at = write_json_binding(out, at, solutions.variables[column],
                              dictionary_entry(solutions.dictionary, id));
      has_comma = true;
    }
    at -= has_comma;
    *at++ = '}';
    out->len = (size_t)(at - out->ptr);
  }
}

static void write_json(const Report *report) {
  Buf *out = report->out;
  const Solutions *solutions = report->solutions;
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
  write_json_rows(report);
  buf_add(out, STR("]}}\n"));
}

static inline Bytes16 is_special_in_xml(Bytes16 c) {
  return ((UnsignedBytes16)c < ' ') | ((c | 2) == '>') | (c == '&') | (c == '"');
}

static void write_xml_text(Buf *out, Str text) {
  while (text.len) {
    const char *stop = scan_until(text.ptr, str_end(text), is_special_in_xml);
    buf_add(out, str_between(text.ptr, stop));
    if (stop == str_end(text)) break;
    if (*stop >= ' ' || *stop == '\r') {
      buf_add(out, STR("&#"));
      buf_add_uint(out, (uint64_t)*stop);
      buf_add_char(out, ';');
    } else {
      buf_add(out,
              is_space(*stop) ? (Str){stop, 1} : STR("\xEF\xBF\xBD")); // XML 1.0 cannot write it
    }
    text = str_between(stop + 1, str_end(text));
  }
}

static void write_xml_binding(Buf *out, Str variable, const Term *term) {
  Str kind = term->kind == TERM_IRI     ? STR("uri")
             : term->kind == TERM_BLANK ? STR("bnode")
                                        : STR("literal");
  buf_add(out, STR("<binding name=\""));
  buf_add(out, variable);
  buf_add(out, STR("\"><"));
  buf_add(out, kind);
  if (term->tag.len) buf_add_text(out, term->kind == TERM_TAGGED ? " xml:lang=\"" : " datatype=\"");
  write_xml_text(out, term->tag);
  buf_add_text(out, term->tag.len ? "\">" : ">");
  write_xml_text(out, term->text);
  buf_add(out, STR("</"));
  buf_add(out, kind);
  buf_add(out, STR("></binding>"));
}

static void write_xml(const Report *report) {
  Buf *out = report->out;
  const Solutions *solutions = report->solutions;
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
    begin_row(report, row);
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

void results_write(Buf *out, Format format, const Solutions *solutions, bool first, Drain drain) {
  Report report = {out, solutions, first, drain};
  if (format == FORMAT_JSON)
    write_json(&report);
  else if (format == FORMAT_XML)
    write_xml(&report);
  else if (solutions->is_ask && solutions->time != NO_TIME)
    buf_printf(out, "%s%c%s\n", timestamp_text(solutions->time).text,
               format == FORMAT_CSV ? ',' : '\t', ask_answer(solutions));
  else if (solutions->is_ask)
    buf_printf(out, "%s\n", ask_answer(solutions));
  else if (format == FORMAT_TABLE)
    write_table(&report);
  else
    write_separated(&report, format == FORMAT_TSV);
}
