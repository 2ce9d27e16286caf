// Has libFuzzer graft as often as it mutates in its own ways.
#include "graft.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
  uint64_t random = seed;
  return seed % 2 ? graft((char *)data, size, room, &random) : LLVMFuzzerMutate(data, size, room);
}
