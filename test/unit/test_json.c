// On mutated documents: the tokenizer against jansson, cached shapes against the general
// processor, and input split at every byte against input read whole.
#include <jansson.h>

#include "base/random.h"
#include "check.h"
#include "syntax/json.h"
#include "syntax/jsonld/jsonld.h"
#include "syntax/reader.h"
#include "syntax/writer.h"

static const char sample[] =
    "{\"@context\":{\"@vocab\":\"http://e/\",\"x\":\"http://x/\",\"r\":{\"@type\":\"@id\"},"
    "\"T\":{\"@context\":{\"n\":\"x:m\"}}},\"@id\":\"x:e\",\"@graph\":[{\"@id\":\"_:a\",\"@type\":"
    "\"U\","
    "\"n\":[12,-0.5,true,null,\"\\u00e9\\n\"],\"r\":\"x:T\",\"l\":{\"@list\":[{\"@value\":\"7\","
    "\"@type\":\"x:t\"},{\"@value\":\"v\",\"@language\":\"en\"}]}}]}";

static Str mutate(Buf *text, uint64_t *random) {
  static const char bytes[] = "TUx019.-:_@ \"\\{}[],\xC3";
  text->len = 0;
  buf_add_text(text, sample);
  for (uint64_t count = random_next(random) % 3; count; count--)
    text->ptr[random_next(random) % text->len] = bytes[random_next(random) % (sizeof bytes - 1)];
  return buf_str(text);
}

static void the_tokenizer_accepts_what_jansson_does(UNUSED void **state) {
  uint64_t random = 1;
  Buf text = {0};
  Arena arena = {0};
  for (int i = 0; i < 30000; i++, arena_reset(&arena)) {
    Error err;
    bool accepted = json_read_whole(mutate(&text, &random), &arena, &err);
    json_t *json = json_loadb(text.ptr, text.len, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    assert_int_equal(accepted, json != NULL);
    json_decref(json);
  }
  arena_free(&arena);
  buf_free(&text);
}

static void write_quads(Jsonld *jsonld, Str text, Buf *out) {
  Arena arena = {0};
  Quads quads = {0};
  Error err;
  Writer writer = {FORMAT_NQUADS, out};
  out->len = 0;
  if (!jsonld_read(jsonld, &(Piece){text, true, &arena, &quads, .err = &err}) ||
      !writer_add_quads(&writer, quads.items, quads.len, &err))
    buf_add_text(out, err.message);
  writer_free(&writer);
  vec_free(&quads);
  arena_free(&arena);
}

static void shapes_give_what_the_general_processor_does(UNUSED void **state) {
  uint64_t random = 2;
  Buf texts[3] = {0};
  for (int strict = 0; strict < 2; strict++) {
    Jsonld *cached = jsonld_new(STR("http://base/"), (Loader){0}, strict);
    Jsonld *general = jsonld_new(STR("http://base/"), (Loader){0}, strict);
    jsonld_disable_shapes(general);
    for (int i = 0; i < 20000; i++) {
      write_quads(cached, mutate(texts, &random), &texts[1]);
      write_quads(general, buf_str(texts), &texts[2]);
      assert_string_equal(buf_text(&texts[1]), buf_text(&texts[2]));
    }
    jsonld_free(cached);
    jsonld_free(general);
  }
  for (size_t i = 0; i < COUNT_OF(texts); i++) buf_free(&texts[i]);
}

static void read_split(Str text, size_t at, Buf *out) {
  static const TimeRules rules = {0};
  Reader *reader = reader_new(FORMAT_UNKNOWN, STR_NONE, (Loader){0}, &rules);
  Elements elements = {0};
  Writer writer = {FORMAT_JSONLD, out};
  Error err;
  Str rest = {text.ptr, at};
  assert_true(reader_read(reader, &rest, INPUT_CONTINUES, &elements, &err));
  rest = str_between(rest.ptr, str_end(text));
  assert_true(reader_read(reader, &rest, INPUT_ENDS, &elements, &err));
  VEC_EACH(element, &elements.list) assert_true(writer_add_element(&writer, element, &err));
  writer_free(&writer);
  elements_free(&elements);
  reader_free(reader);
}

static void input_may_be_split_at_any_byte(UNUSED void **state) {
  char *array = mem_printf("\xEF\xBB\xBF[%s,\n%s]", sample, sample);
  const char *const inputs[] = {
      array, "PREFIX : <a:> # .\n:g { :s :p 1.5, '''é.\n''' ; :q [ :r :a.b ] } :h { :s :p 2. }",
      "@prefix : <a:>. @base <a:/>. :g{:s :p (), \"\"\"\\u00e9\"\"\"@en-GB, -1.e5}:h{} :h :p :o..é. :h{:s :p 1}",
      "<a:s> <a:p> \"1\"^^<a:t> _:g.x.\n<a:s> <a:p> \"\" <a:h> .\n"};
  for (size_t i = 0; i < COUNT_OF(inputs); i++) {
    Buf whole = {0};
    Buf split = {0};
    read_split(str_of(inputs[i]), 0, &whole);
    assert_int_equal(str_count(buf_str(&whole), '\n'), 2);
    for (size_t at = 1; inputs[i][at]; at++, split.len = 0) {
      read_split(str_of(inputs[i]), at, &split);
      assert_string_equal(buf_text(&split), buf_text(&whole));
    }
    buf_free(&whole);
    buf_free(&split);
  }
  free(array);
}

RUN_TESTS(cmocka_unit_test(the_tokenizer_accepts_what_jansson_does),
          cmocka_unit_test(shapes_give_what_the_general_processor_does),
          cmocka_unit_test(input_may_be_split_at_any_byte))
