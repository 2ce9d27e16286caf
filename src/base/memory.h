// Heap allocation. Nothing here returns NULL: a process that runs out of memory aborts, and a node
// recovers from its log. Inputs and queries have limits of their own, which give ordinary errors.
#pragma once

#include "base/common.h"

#define ALLOCATES __attribute__((returns_nonnull, warn_unused_result))

ALLOCATES void *mem_alloc(size_t size);
ALLOCATES void *mem_zeroed(size_t count, size_t size);
ALLOCATES void *mem_resize(void *block, size_t size);
// For a table that is read at random: one HUGE_PAGE, which the processor finds with one look-up.
#define HUGE_PAGE (2 * MIB)
ALLOCATES void *mem_huge_page(void);
ALLOCATES void *mem_copy(const void *block, size_t size);
ALLOCATES PRINTF(1, 2) char *mem_printf(const char *format, ...);

// NULL for NULL.
MUST_USE char *mem_strdup(const char *text);
// Frees the string in `place` and puts a copy of `text` there.
void mem_replace(char **place, const char *text);

#define NEW(Type) ((Type *)mem_zeroed(1, sizeof(Type)))
