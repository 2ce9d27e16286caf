#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>

static void *checked(void *block) {
  if (UNLIKELY(!block)) {
    fputs("wesp: out of memory\n", stderr);
    abort();
  }
  return block;
}

void *mem_alloc(size_t size) { return checked(malloc(size ? size : 1)); }

// Large blocks are mostly tables, which miss the TLB less in huge pages. The advice covers all of a
// block's pages, since a mapping that is split cannot be moved.
static void *in_huge_pages(void *block, size_t size) {
  enum { PAGE = 4096 };
  size_t before = (uintptr_t)block % PAGE;
  if (UNLIKELY(size >= 2 * HUGE_PAGE))
    madvise((char *)block - before, before + malloc_usable_size(block), MADV_HUGEPAGE);
  return block;
}

void *mem_zeroed(size_t count, size_t size) {
  return in_huge_pages(checked(calloc(count ? count : 1, size ? size : 1)), count * size);
}

void *mem_resize(void *block, size_t size) {
  return in_huge_pages(checked(realloc(block, size ? size : 1)), size);
}

void *mem_huge_page(void) {
  void *page = checked(aligned_alloc(HUGE_PAGE, HUGE_PAGE));
  madvise(page, HUGE_PAGE, MADV_HUGEPAGE);
  return page;
}

void *mem_copy(const void *block, size_t size) {
  void *copy = mem_alloc(size);
  return size ? memcpy(copy, block, size) : copy;
}

char *mem_printf(const char *format, ...) {
  char *text = NULL;
  va_list args;
  va_start(args, format);
  int len = vasprintf(&text, format, args);
  va_end(args);
  return checked(len < 0 ? NULL : text);
}

char *mem_strdup(const char *text) { return text ? mem_copy(text, strlen(text) + 1) : NULL; }

void mem_replace(char **place, const char *text) {
  char *copy = mem_strdup(text);
  free(*place);
  *place = copy;
}
