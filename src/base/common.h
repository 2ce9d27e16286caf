// Standard types and compiler attributes that every file uses.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define MUST_USE __attribute__((warn_unused_result))
#define PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define UNUSED __attribute__((unused))
#define ALWAYS_INLINE __attribute__((always_inline)) static inline
#define NOINLINE __attribute__((noinline)) // for the rare part of a hot function
#define FLATTEN __attribute__((flatten))   // for a hot function made of many small ones
// GCC drops a function that does nothing but prefetch, so this also counts as a side effect.
#define PREFETCH(...)                                                                              \
  do {                                                                                             \
    __builtin_prefetch(__VA_ARGS__);                                                               \
    __asm__ volatile("");                                                                          \
  } while (false)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, Type, member)                                                        \
  ((Type *)(void *)((char *)(pointer)-offsetof(Type, member)))

#ifndef MIN
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#endif
// -1, 0 or 1.
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

// Aligned like a pointer, so that it fits anywhere in arenas and tables.
typedef __int128 Int128 __attribute__((aligned(8)));
typedef unsigned __int128 Uint128 __attribute__((aligned(8)));
