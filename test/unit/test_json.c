// On mutated and on generated documents: the tokenizer against jansson, and cached shapes against
// the general processor. Also input split at every byte against input read whole.
#include "../fuzz/agreement.h"
#include "base/random.h"
#include "check.h"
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

#define ANY_OF(choices, random) (choices)[random_next(random) % COUNT_OF(choices)]

// In these, N stands for a node, M for members, V for a value, S for a string and X for any scalar.
static const char *const documents[] = {
    "{'@context':{'@vocab':'http://e/','x':'http://x/','r':{'@type':'@id'},'v':{'@type':'@vocab'},"
    "'d':{'@type':'http://www.w3.org/2001/\\u0058\\u004d\\u004c\\u0053chema#double'},"
    "'t':{'@context':{'n':'x:m'}},'i':'@id'},M}",
    "{'@context':{'x':'http://x/#','n':{'@id':'x:n','@container':'@list'},'@language':'en',"
    "'r':{'@reverse':'x:r','@type':'@id'},'v':{'@id':'x:v','@type':'@json'}},'@id':S,'@graph':[N]"
    "}"};
static const char *const members[] = {"'n':V",           "'r':V",         "'v':V",
                                      "'d':X,'x:p':V",   "'@id':S,'n':V", "'i':S,'r':V",
                                      "'@type':S,'n':V", "M,\n M"};
static const char *const values[] = {"X",
                                     "X",
                                     "X",
                                     "N",
                                     "[X, V]",
                                     "{'@list':[V]}",
                                     "{'@value':X,'@type':S}",
                                     "{'@value':S,'@language':S}"};
// Strings come first.
static const char *const scalars[] = {"'x:a'",
                                      "'x:b'",
                                      "'x://a'",
                                      "'http://e/1'",
                                      "'http://e/22'",
                                      "'http://e/a b'",
                                      "'http:1'",
                                      "'_:a'",
                                      "'t'",
                                      "'en'",
                                      "'../a'",
                                      "''",
                                      "'@id'",
                                      "'x:\\u00e9\\ud83d\\ude00'",
                                      "'x:\xC3\xA9\\n'",
                                      "'x:long/enough/to/fill/more/than/one/or/two/vectors'",
                                      "0",
                                      "-0",
                                      "7",
                                      "-12",
                                      "1.0",
                                      "2.50",
                                      "1e21",
                                      "1E-2",
                                      "12345678901234567890123",
                                      "true",
                                      "false",
                                      "null"};
enum { STRINGS = 16 };

// `shape` decides all but the scalars.
static void generate(Buf *out, const char *form, uint64_t *shape, uint64_t *random) {
  for (; *form; form++) {
    switch (*form) {
    case 'N': generate(out, "{M}", shape, random); break;
    case 'M': generate(out, ANY_OF(members, shape), shape, random); break;
    case 'V': generate(out, ANY_OF(values, shape), shape, random); break;
    case 'S': generate(out, scalars[random_next(random) % STRINGS], shape, random); break;
    case 'X': generate(out, ANY_OF(scalars, random), shape, random); break;
    default: buf_add_char(out, *form == '\'' ? '"' : *form);
    }
  }
}

// Each shape comes many times over, so that the cache is used.
static Str next_generated(Buf *text, uint64_t *random) {
  static uint64_t count;
  uint64_t shape = count++ / 25;
  text->len = 0;
  generate(text, ANY_OF(documents, &shape), &shape, random);
  return buf_str(text);
}

// Real strings mostly keep their start, which a shape then takes for fixed bytes.
static Str next_with_other_endings(Buf *text, uint64_t *random) {
  static const char *const starts[] = {
      "",        "e",  "a/",   "../b/c", "#",
      "//",      "x:", "x:a/", "_:",     "http://e/long/enough/to/fill/a/vector/",
      "\\u00e9/"};
  static const char *const odd_endings[] = {"",         "i",    "t",  ".",    "..",  "/..",
                                            ":b",       "//a",  " ",  "#a#b", "\\n", "\\u0041",
                                            "\xC3\xA9", "\xC3", "\"", "<"};
  static uint64_t count;
  uint64_t shape = ++count / 50 % 40;
  Buf strings[4] = {0};
  for (size_t i = 0; i < COUNT_OF(strings); i++) {
    buf_add_text(&strings[i], ANY_OF(starts, &shape));
    if (random_next(random) % 20)
      buf_add_uint(&strings[i], random_next(random) % 120);
    else
      buf_add_text(&strings[i], ANY_OF(odd_endings, random));
  }
  text->len = 0;
  buf_printf(text,
             "{\"@context\":{\"@vocab\":\"http://e/\",\"x\":\"http://x/\",\"i\":\"@id\","
             "\"r\":{\"@type\":\"@id\"},\"v\":{\"@type\":\"@vocab\"}},"
             "\"i\":\"%s\",\"r\":\"%s\",\"v\":\"%s\",\"n%d\":\"%s\"}",
             buf_text(&strings[0]), buf_text(&strings[1]), buf_text(&strings[2]),
             (int)(count / 50 % 40), buf_text(&strings[3]));
  for (size_t i = 0; i < COUNT_OF(strings); i++) buf_free(&strings[i]);
  return buf_str(text);
}

static void compare_on(Str (*next)(Buf *text, uint64_t *random), int count) {
  uint64_t random = 1;
  Buf text = {0};
  for (int strict = 0; strict < 2; strict++) {
    Processors processors = processors_new(strict);
    for (int i = 0; i < count; i++)
      if (!tokenizer_agrees_with_jansson(next(&text, &random)) ||
          !processors_agree(&processors, buf_str(&text)))
        assert_string_equal(buf_text(&text), "a document on which they agree");
    processors_free(&processors);
  }
  buf_free(&text);
}

static void all_agree_on_mutated_documents(UNUSED void **state) { compare_on(mutate, 20000); }
static void all_agree_on_generated_documents(UNUSED void **state) {
  compare_on(next_generated, 5000);
}

static void all_agree_on_strings_that_keep_their_start(UNUSED void **state) {
  compare_on(next_with_other_endings, 10000);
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
      "@prefix : <a:>. @base <a:/>. :g{:s :p (), \"\"\"\\u00e9\"\"\"@en-GB, -1.e5}:h{} :h :p "
      ":o..é. :h{:s :p 1}",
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

// Only a document of a known shape is skimmed, which leaves it without its name.
static void a_new_shape_is_learnt_after_many_others(UNUSED void **state) {
  static const TimeRules rules = {0};
  Reader *reader = reader_new(FORMAT_JSONLD, STR_NONE, (Loader){0}, &rules);
  Buf text = {0};
  for (int i = 0; i < 1000; i++)
    buf_printf(&text,
               "{\"@graph\":{\"a:p%d\":%d,\"@id\":\"a:s\"},\"@id\":\"a:e\","
               "\"prov:generatedAtTime\":\"2020-01-01T00:00:00Z\"}\n",
               MIN(i, 100), i);
  Elements elements = {0};
  Error err;
  Str rest = buf_str(&text);
  assert_true(reader_skim(reader, &(Interest){UINT64_MAX}, &rest, INPUT_ENDS, &elements, &err));
  assert_non_null(elements.list.items[200].name);
  assert_null(vec_last(&elements.list).name);
  assert_true(str_is(vec_last(&elements.list).triples->object->text, "999"));
  elements_free(&elements);
  reader_free(reader);
  buf_free(&text);
}

RUN_TESTS(cmocka_unit_test(a_new_shape_is_learnt_after_many_others),
          cmocka_unit_test(all_agree_on_mutated_documents),
          cmocka_unit_test(all_agree_on_generated_documents),
          cmocka_unit_test(all_agree_on_strings_that_keep_their_start),
          cmocka_unit_test(input_may_be_split_at_any_byte))
