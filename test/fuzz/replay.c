// Stands in for libFuzzer, and tries each file and a few mutations of it: fuzz --TARGET FILE...
#include "targets.h"

#include "base/file.h"
#include "base/random.h"

#include <stdio.h>

enum { MUTATIONS = 4, GROWTH = 1024 };

static uint64_t state = 1;

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, UNUSED size_t room) {
  if (size) data[random_next(&state) % size]++;
  return size;
}

// With nothing after it, so that reading past its end is caught.
static void try_copy(Str text) {
  uint8_t *input = mem_copy(text.ptr, text.len);
  LLVMFuzzerTestOneInput(input, text.len);
  free(input);
}

int main(int argc, char **argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  for (int i = 2; i < argc; i++) {
    Buf file = {0};
    Error err;
    puts(argv[i]);
    fflush(stdout);
    REQUIRE(file_read(argv[i], MIB, &file, &err));
    buf_reserve(&file, GROWTH);
    for (int round = 0; round <= MUTATIONS; round++) {
      try_copy(buf_str(&file));
      file.len = LLVMFuzzerCustomMutator((uint8_t *)file.ptr, file.len, file.cap,
                                         (unsigned)random_next(&state));
    }
    buf_free(&file);
  }
  return 0;
}
