// JSON or JSON-LD documents with a NUL between them, so that one may have the shape of another.
#include "agreement.h"
#include "reading.h"
#include "targets.h"

void fuzz_json(Str input) {
  TimeRules rules = {0};
  Processors processors = processors_new(input.len % 2);
  Reader *reader = reader_new(FORMAT_JSONLD, BASE, (Loader){0}, &rules);
  Interest interest = {hash_mix(input.len, 0), input.len / 2 % 2};
  while (input.len) {
    Str document = str_cut(&input, '\0');
    REQUIRE(tokenizer_agrees_with_jansson(document));
    REQUIRE(processors_agree(&processors, document));
    check_reader(reader, FORMAT_JSONLD, document);
    check_skimming(reader, document, &interest);
  }
  reader_free(reader);
  processors_free(&processors);
}
