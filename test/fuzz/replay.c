// Stands in for libFuzzer, and tries each file and a few grafts onto it: fuzz --TARGET FILE...
#include "graft.h"
#include "targets.h"

#include "base/file.h"

#include <stdio.h>

enum { GRAFTS = 4, GROWTH = 1024 };

// With nothing after it, so that reading past its end is caught.
static void try_copy(Str text) {
  uint8_t *input = mem_copy(text.ptr, text.len);
  LLVMFuzzerTestOneInput(input, text.len);
  free(input);
}

int main(int argc, char **argv) {
  LLVMFuzzerInitialize(&argc, &argv);
  uint64_t random = 1;
  for (int i = 2; i < argc; i++) {
    Buf file = {0};
    Error err;
    puts(argv[i]);
    fflush(stdout);
    REQUIRE(file_read(argv[i], MIB, &file, &err));
    buf_reserve(&file, GROWTH);
    for (int round = 0; round <= GRAFTS; round++) {
      try_copy(buf_str(&file));
      file.len = graft(file.ptr, file.len, file.cap, &random);
    }
    buf_free(&file);
  }
  return 0;
}
