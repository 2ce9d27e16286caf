#include "targets.h"

#include "graft.h"

#include <stdio.h>

static const struct {
  const char *option;
  void (*run)(Str input);
} targets[] = {
    {"--json", fuzz_json},         {"--turtle", fuzz_turtle},     {"--queries", fuzz_queries},
    {"--rules", fuzz_rules},       {"--mappings", fuzz_mappings}, {"--time", fuzz_time},
    {"--protocol", fuzz_protocol}, {"--batches", fuzz_batches},   {"--cluster", fuzz_cluster},
};

static void (*chosen)(Str input);

void broken(const char *promise, const char *file, int line) {
  printf("%s:%d: it is not so that %s\n", file, line, promise);
  fflush(stdout);
  abort();
}

bool succeeded(bool ok, const Error *err) {
  REQUIRE(ok || (err->code && *err->message && *error_text(err).text));
  return ok;
}

int LLVMFuzzerInitialize(const int *argc, char **const *argv) {
  for (size_t i = 0; *argc > 1 && i < COUNT_OF(targets); i++)
    if (!strcmp((*argv)[1], targets[i].option)) chosen = targets[i].run;
  REQUIRE(chosen);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  chosen((Str){(const char *)data, size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  uint64_t random = seed;
  return seed % 2 ? graft((char *)data, size, room, &random) : LLVMFuzzerMutate(data, size, room);
}
