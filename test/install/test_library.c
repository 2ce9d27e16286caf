// libwesp, through its public header and the shared library alone.
#include "../unit/check.h"

#include "api/wesp.h"

#include <stdio.h>

#define EX "http://example.org/"
#define PREFIX "PREFIX : <" EX "> "
#define WINDOW " FROM NAMED WINDOW :w ON <in> [RANGE PT10S STEP PT10S] "
#define TOTAL PREFIX "SELECT (SUM(?v) AS ?total)" WINDOW "{ WINDOW :w { ?o :value ?v } }"
#define SECONDS(count) ((int64_t)(count)*1000000)

static WespError error;

static WespQuery *compile(const char *text, WespOptions options) {
  WespQuery *query = wesp_query_new(text, &options, &error);
  if (!query) fail_msg("%s", error.message);
  return query;
}

// The copy has no NUL and is freed at once, so that a sanitizer sees any use beyond the call.
static bool feed_text(WespQuery *query, const char *stream, Str text) {
  char *copy = malloc(text.len);
  memcpy(copy, text.ptr, text.len);
  bool ok = wesp_feed(query, stream, copy, text.len, &error);
  free(copy);
  return ok;
}

static bool feed(WespQuery *query, const char *stream, int second, int value) {
  char text[400];
  snprintf(text, sizeof text,
           "{\"@context\": {\"@vocab\": \"" EX "\"}, \"@id\": \"" EX "e%d\", "
           "\"http://www.w3.org/ns/prov#generatedAtTime\": \"1970-01-01T00:00:%02dZ\", "
           "\"@graph\": [{\"value\": %d}]}",
           second, second, value);
  return feed_text(query, stream, str_of(text));
}

static bool load(WespQuery *query, const char *iri, const char *text) {
  return wesp_load(query, iri, text, strlen(text), &error);
}

static void expect_report(WespQuery *query, int64_t time, const char *first_cell) {
  assert_int_equal(wesp_next(query, &error), WESP_REPORT);
  assert_int_equal(wesp_time(query), time);
  assert_string_equal(wesp_cell(query, 0, 0).text, first_cell);
}

static void expect_waiting(WespQuery *query) {
  assert_int_equal(wesp_next(query, &error), WESP_WAITING);
}

static void expect_error(bool ok, const char *part) {
  assert_false(ok);
  if (!strstr(error.message, part)) fail_msg("%s", error.message);
}

static void windows_close_behind_the_watermark(UNUSED void **state) {
  WespQuery *query = compile(TOTAL, (WespOptions){.lateness = SECONDS(3)});
  assert_true(feed(query, NULL, 1, 1) && feed(query, "in", 12, 20) && feed(query, NULL, 1, 1));
  expect_waiting(query);
  assert_true(feed(query, NULL, 10, 2) && feed(query, NULL, 14, 30));
  expect_report(query, SECONDS(10), "3");
  assert_true(wesp_advance(query, NULL, SECONDS(20) - 1, &error));
  expect_waiting(query);
  assert_true(wesp_advance(query, NULL, SECONDS(20), &error));
  expect_report(query, SECONDS(20), "50");
  assert_true(feed(query, NULL, 21, 7));
  assert_int_equal(wesp_rows(query), 0);
  wesp_finish(query);
  expect_report(query, SECONDS(30), "7");
  expect_waiting(query);
  expect_error(feed(query, NULL, 40, 1), "ended");
  wesp_query_free(query);
}

static void the_slowest_stream_holds_reports_back(UNUSED void **state) {
  WespQuery *query = compile(PREFIX "SELECT (?a + ?b AS ?sum)" WINDOW
                                    "FROM NAMED WINDOW :x ON :other [RANGE PT10S STEP PT10S]"
                                    "{ WINDOW :w { ?o :value ?a } WINDOW :x { ?p :value ?b } }",
                             (WespOptions){0});
  expect_error(feed(query, NULL, 1, 1), "name one");
  expect_error(feed(query, EX "othre", 1, 1), EX "other");
  assert_true(feed(query, "in", 1, 1) && feed(query, "in", 11, 5) && feed(query, EX "other", 2, 2));
  expect_waiting(query);
  assert_true(wesp_advance(query, EX "other", INT64_MAX, &error));
  expect_report(query, SECONDS(10), "3");
  wesp_query_free(query);
}

static void bad_data_is_refused_whole(UNUSED void **state) {
#define TRIG                                                                                       \
  "@prefix : <" EX "> . :e { :o :value 4 } "                                                       \
  ":e <http://www.w3.org/ns/prov#generatedAtTime> '1970-01-01T00:00:01Z' .\n"
  WespQuery *query = compile(TOTAL, (WespOptions){0});
  assert_false(feed_text(query, NULL, STR(TRIG ":f { :o :value }")));
  assert_int_equal(error.line, 2);
  expect_error(feed_text(query, NULL, STR("<a:a> <a:b> 1 .")), "no timestamp");
  expect_error(feed_text(query, NULL, STR("{\"@context\": \"" EX "c\"}")), "not fetched");
  assert_false(wesp_feed(query, NULL, "{", 1, NULL));
  assert_true(wesp_feed(query, NULL, NULL, 0, NULL) && feed(query, NULL, 2, 1));
  assert_true(feed(query, NULL, 11, 1));
  expect_report(query, SECONDS(10), "1");
  assert_true(feed_text(query, NULL, STR(TRIG)));
  wesp_query_free(query);
}

static void bad_queries_and_options_are_refused(UNUSED void **state) {
  assert_null(wesp_query_new("SELECT *\n{ ?s ?p }", NULL, &error));
  assert_int_equal(error.line, 2);
  assert_int_equal(error.column, 9);
  assert_null(wesp_rules_new("a(X) :- not b(X).", NULL, NULL));
  expect_error(wesp_query_new("ASK { SERVICE <a:a> { ?s ?p ?o } }", NULL, &error), "SERVICE");
  expect_error(wesp_query_new(TOTAL, &(WespOptions){.base = "in"}, &error), "absolute");
  expect_error(wesp_query_new(TOTAL, &(WespOptions){.format = "pdf"}, &error), "csv");
  expect_error(wesp_rules_new("a.", &(WespOptions){.format = "csv"}, &error), "trig");
  expect_error(wesp_query_new(TOTAL, &(WespOptions){.lateness = -1}, &error), "negative");
  expect_error(wesp_query_new(TOTAL, &(WespOptions){.ontology = "<a"}, &error), "ontology");
}

static void cells_have_every_kind_of_term(UNUSED void **state) {
  WespQuery *query = compile("SELECT ?s ?p ?o ?none { ?s ?p ?o }", (WespOptions){0});
  expect_error(wesp_text(query, &error), "no report");
  assert_true(load(query, NULL, "[] <a:p> 'x\\u0000y'@en ."));
  assert_int_equal(wesp_next(query, &error), WESP_REPORT);
  assert_true(wesp_time(query) == WESP_NO_TIME && wesp_columns(query) == 4);
  assert_string_equal(wesp_column_name(query, 3), "none");
  assert_null(wesp_column_name(query, 4));
  const WespTermKind kinds[] = {WESP_BLANK, WESP_IRI, WESP_LITERAL, WESP_UNBOUND, WESP_UNBOUND};
  for (size_t i = 0; i < COUNT_OF(kinds); i++)
    assert_int_equal(wesp_cell(query, 0, i).kind, kinds[i]);
  WespTerm literal = wesp_cell(query, 0, 2);
  assert_int_equal(literal.size, 3);
  assert_memory_equal(literal.text, "x\0y", 4);
  assert_string_equal(literal.language, "en");
  assert_int_equal(wesp_cell(query, 1, 0).kind, WESP_UNBOUND);
  expect_waiting(query);
  wesp_query_free(query);
}

static void static_graphs_are_required_and_replaced(UNUSED void **state) {
  WespQuery *query = compile(PREFIX "SELECT (?v * ?k AS ?scaled) FROM :g" WINDOW
                                    "{ WINDOW :w { ?o :value ?v } ?s ?p ?k }",
                             (WespOptions){0});
  assert_true(feed(query, NULL, 1, 2) && feed(query, NULL, 11, 3) && feed(query, NULL, 21, 4));
  expect_error(wesp_next(query, &error) != WESP_FAILED, "wesp_load");
  expect_error(load(query, NULL, ""), "needs its IRI");
  expect_error(load(query, EX "h", ""), "reads no graph");
  assert_true(load(query, EX "g", "<a:a> <a:b> 10 ."));
  expect_report(query, SECONDS(10), "20");
  assert_true(load(query, EX "g", "<a:a> <a:b> 100 ."));
  expect_report(query, SECONDS(20), "300");
  wesp_query_free(query);
}

static void text_is_written_once_for_each_report(UNUSED void **state) {
  WespQuery *query = compile(TOTAL, (WespOptions){.format = "csv"});
  assert_true(feed(query, NULL, 1, 2) && feed(query, NULL, 11, 3) && feed(query, NULL, 21, 4));
  expect_report(query, SECONDS(10), "2");
  for (int i = 0; i < 2; i++)
    assert_string_equal(wesp_text(query, &error), "time,total\r\n1970-01-01T00:00:10.000Z,2\r\n");
  expect_report(query, SECONDS(20), "3");
  assert_string_equal(wesp_text(query, &error), "1970-01-01T00:00:20.000Z,3\r\n");
  wesp_query_free(query);
}

static void an_ontology_applies(UNUSED void **state) {
  WespQuery *query =
      compile(PREFIX "CONSTRUCT { :all :have ?v }" WINDOW "{ WINDOW :w { ?o :measure ?v } }",
              (WespOptions){.ontology = PREFIX
                            ":value <http://www.w3.org/2000/01/rdf-schema#subPropertyOf> :measure;"
                            "  a <http://www.w3.org/2002/07/owl#FunctionalProperty> ."});
  assert_non_null(wesp_warning(query, 0));
  assert_null(wesp_warning(query, 1));
  assert_true(feed(query, NULL, 1, 2) && feed(query, NULL, 11, 3));
  assert_int_equal(wesp_next(query, &error), WESP_REPORT);
  assert_non_null(strstr(wesp_text(query, &error), "\"" EX "have\":2"));
  wesp_query_free(query);
}

static void a_rule_program_gives_atoms(UNUSED void **state) {
  WespQuery *query = wesp_rules_new("#input value(V) from <in> { [] <" EX "value> ?V }.\n"
                                    "twice(V) :- value(V) at least 2 in [2 sec]. #show twice/1.",
                                    NULL, &error);
  assert_non_null(query);
  assert_true(feed(query, NULL, 1, 5) && feed(query, NULL, 2, 5));
  wesp_finish(query);
  expect_report(query, SECONDS(1), "");
  expect_report(query, SECONDS(2), "twice");
  assert_string_equal(wesp_column_name(query, 1), "arg1");
  assert_string_equal(wesp_cell(query, 0, 1).datatype, "http://www.w3.org/2001/XMLSchema#integer");
  assert_string_equal(wesp_text(query, &error), "1970-01-01T00:00:02 twice(5);\n");
  wesp_query_free(query);
}

static void the_memory_limit_is_an_error(UNUSED void **state) {
  WespQuery *query = compile("SELECT * { ?a ?p ?b . ?c ?p ?d . ?e ?p ?f . ?g ?p ?h . ?i ?p ?j }",
                             (WespOptions){.memory_limit = MIB});
  assert_true(load(query, NULL, "<a:a> <a:b> 1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16 ."));
  for (int i = 0; i < 2; i++) expect_error(wesp_next(query, &error) != WESP_FAILED, "memory");
  wesp_query_free(query);
}

RUN_TESTS(cmocka_unit_test(windows_close_behind_the_watermark),
          cmocka_unit_test(the_slowest_stream_holds_reports_back),
          cmocka_unit_test(bad_data_is_refused_whole),
          cmocka_unit_test(bad_queries_and_options_are_refused),
          cmocka_unit_test(cells_have_every_kind_of_term),
          cmocka_unit_test(static_graphs_are_required_and_replaced),
          cmocka_unit_test(text_is_written_once_for_each_report),
          cmocka_unit_test(an_ontology_applies), cmocka_unit_test(a_rule_program_gives_atoms),
          cmocka_unit_test(the_memory_limit_is_an_error))
