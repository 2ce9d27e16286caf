// Each target takes any bytes, and aborts if wesp breaks a promise about them.
#pragma once

#include "base/error.h"

#define BASE STR("http://example.org/")

void fuzz_json(Str input);
void fuzz_turtle(Str input);
void fuzz_queries(Str input);
void fuzz_rules(Str input);
void fuzz_mappings(Str input);
void fuzz_time(Str input);
void fuzz_protocol(Str input);
void fuzz_batches(Str input);
void fuzz_cluster(Str input);

#define REQUIRE(condition) ((condition) ? (void)0 : broken(#condition, __FILE__, __LINE__))
_Noreturn void broken(const char *promise, const char *file, int line);

// Returns `ok`. If that is false, the error must say why.
bool succeeded(bool ok, const Error *err);

// libFuzzer's entry points. The first argument is --TARGET.
int LLVMFuzzerInitialize(const int *argc, char **const *argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
// Its own way to mutate, which is used as often as a graft.
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
