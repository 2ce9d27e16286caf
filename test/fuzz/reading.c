#include "reading.h"

#include "targets.h"

#include "syntax/writer.h"

void check_round_trip(const Elements *elements) {
  Buf line = {0};
  Elements again = {0};
  Writer writer = {FORMAT_JSONLD, &line};
  VEC_EACH(given, &elements->list) {
    Error err = {0};
    Element element = *given;
    if (element.time == NO_TIME) element.time = 0;
    if (element.name->kind == TERM_BLANK)
      element_rename(&element, element_mint(BASE, 0, &again.arena));
    if (!succeeded(writer_add_element(&writer, &element, &err), &err)) break;
    REQUIRE(elements_of_lines(buf_str(&line), &again, &err) && again.list.len == 1);
    REQUIRE(again.list.items->time == element.time);
    REQUIRE(element_fingerprint(again.list.items) == element_fingerprint(&element));
    again.list.len = line.len = 0;
  }
  writer_free(&writer);
  elements_free(&again);
  buf_free(&line);
}

static bool read_in_pieces(Reader *reader, Str text, Elements *out, Error *err) {
  size_t step = text.len / 3 + 1;
  for (Str offered = {text.ptr, 0};;) {
    offered.len += MIN(step, (size_t)(str_end(text) - str_end(offered)));
    bool is_last = str_end(offered) == str_end(text);
    if (!reader_read(reader, &offered, is_last ? INPUT_ENDS : INPUT_CONTINUES, out, err))
      return false;
    if (is_last) return true;
  }
}

void check_reader(Reader *reader, Format format, Str text) {
  Elements whole = {0};
  Elements split = {0};
  Error err = {0};
  bool is_valid = succeeded(reader_read_all(reader, format, text, &whole, &err), &err);
  if (is_valid) check_round_trip(&whole);
  reader_restart(reader, format, false);
  bool is_valid_split = succeeded(read_in_pieces(reader, text, &split, &err), &err);
  // A CR ends a table's line only where no LF is in sight, and scattered graphs need a second pass.
  if (!str_count(text, '\r') && !reader_should_gather(reader))
    REQUIRE(is_valid == is_valid_split && (!is_valid || whole.list.len == split.list.len));
  elements_free(&whole);
  elements_free(&split);
}

void check_skimming(Reader *reader, Str text, const Interest *interest) {
  Elements whole = {0};
  Elements skimmed = {0};
  Error expected = {0};
  Error err = {0};
  bool is_valid = reader_read_all(reader, FORMAT_JSONLD, text, &whole, &expected);
  reader_restart(reader, FORMAT_JSONLD, false);
  REQUIRE(reader_skim(reader, interest, &text, INPUT_ENDS, &skimmed, &err) == is_valid);
  REQUIRE(is_valid ? whole.list.len == skimmed.list.len
                   : !strcmp(err.message, expected.message) && err.line == expected.line);
  for (size_t i = 0; is_valid && i < whole.list.len; i++) {
    const Element *a = &whole.list.items[i];
    const Element *b = &skimmed.list.items[i];
    REQUIRE(a->time == b->time && a->line == b->line);
    REQUIRE(interest_fingerprint(interest, a) == interest_fingerprint(interest, b));
  }
  elements_free(&whole);
  elements_free(&skimmed);
}
