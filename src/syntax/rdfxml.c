#include "syntax/rdfxml.h"

#include "base/utf8.h"
#include "rdf/check.h"

#include <raptor2.h>

#define MAX_DEPTH 4000 // a list that is written with rdf:rest takes two for each member

typedef struct {
  raptor_parser *parser;
  QuadSink *sink;
  void *self;
  Error *err;
  bool failed;
} Reading;

bool rdfxml_is_likely(Str text) {
  text = str_trim(utf8_skip_bom(text));
  return str_starts(text, STR("<?xml")) || str_starts(text, STR("<rdf:RDF ")) ||
         str_starts(text, STR("<rdf:RDF\n"));
}

static void stop(Reading *reading, raptor_locator *place) {
  reading->failed = true;
  if (!place) place = raptor_parser_get_locator(reading->parser);
  reading->err->line = (size_t)MAX(raptor_locator_line(place), 0);
  raptor_parser_parse_abort(reading->parser);
}

static void on_message(void *self, raptor_log_message *message) {
  Reading *reading = self;
  if (reading->failed || message->level < RAPTOR_LOG_LEVEL_ERROR) return;
  error_set(reading->err, ERROR_INVALID, "%s", message->text);
  stop(reading, message->locator);
}

static Str text_of_uri(raptor_uri *uri) {
  return str_of(uri ? (const char *)raptor_uri_as_string(uri) : NULL);
}

static Term term_of(const raptor_term *term) {
  if (term->type == RAPTOR_TERM_TYPE_URI) return term_iri(text_of_uri(term->value.uri));
  if (term->type == RAPTOR_TERM_TYPE_BLANK)
    return term_blank(str_of((const char *)term->value.blank.string), STR_NONE);
  const raptor_term_literal_value *literal = &term->value.literal;
  Str text = {(const char *)literal->string, literal->string_len};
  return literal->language ? term_tagged(text, str_of((const char *)literal->language))
                           : term_literal(text, text_of_uri(literal->datatype));
}

static void on_statement(void *self, raptor_statement *statement) {
  Reading *reading = self;
  if (reading->failed) return;
  const Term terms[] = {term_of(statement->subject), term_of(statement->predicate),
                        term_of(statement->object)};
  bool ok = true;
  for (size_t i = 0; ok && i < COUNT_OF(terms); i++) ok = term_check(&terms[i], reading->err);
  if (!ok || !reading->sink(reading->self, &(Quads){&(Quad){{&terms[0], &terms[1], &terms[2]}}, 1},
                            reading->err))
    stop(reading, NULL);
}

// raptor has no limit of its own, and its time grows with the square of the depth.
static bool check_depth(Str text, Error *err) {
  int depth = 0;
  for (const char *at = text.ptr; at + 1 < str_end(text) && depth <= MAX_DEPTH; at++) {
    if (at[0] == '<' && !is_one_of(at[1], "!?")) depth += at[1] == '/' ? -1 : 1;
    depth = MAX(depth - (at[0] == '/' && at[1] == '>'), 0);
  }
  return depth <= MAX_DEPTH ||
         fail(err, ERROR_LIMIT, "the XML is nested deeper than the limit of %d levels", MAX_DEPTH);
}

bool rdfxml_read(Str text, Str base, QuadSink *sink, void *self, Error *err) {
  if (!check_depth(text, err)) return false;
  raptor_world *world = raptor_new_world();
  Reading reading = {NULL, sink, self, err};
  raptor_world_set_flag(world, RAPTOR_WORLD_FLAG_WWW_SKIP_INIT_FINISH,
                        true); // libcurl is ours to set up
  raptor_world_set_log_handler(world, &reading, on_message);
  reading.parser = raptor_new_parser(world, "rdfxml");
  // Entities must not pull in files or URLs.
  raptor_parser_set_option(reading.parser, RAPTOR_OPTION_NO_NET, NULL, true);
  raptor_parser_set_option(reading.parser, RAPTOR_OPTION_NO_FILE, NULL, true);
  raptor_parser_set_option(reading.parser, RAPTOR_OPTION_NORMALIZE_LANGUAGE, NULL, false);
  raptor_parser_set_statement_handler(reading.parser, &reading, on_statement);
  char *base_text = str_dup(base);
  raptor_uri *base_uri = raptor_new_uri(world, (const unsigned char *)base_text);
  bool ok = !raptor_parser_parse_start(reading.parser, base_uri);
  for (size_t at = 0; ok && !reading.failed && at <= text.len; at += MIB)
    ok = !raptor_parser_parse_chunk(reading.parser, (const unsigned char *)text.ptr + at,
                                    MIN(MIB, text.len - at), at + MIB > text.len);
  raptor_free_parser(reading.parser);
  raptor_free_uri(base_uri);
  raptor_free_world(world);
  free(base_text);
  return !reading.failed && (ok || fail(err, ERROR_INVALID, "this is not valid RDF/XML"));
}
