#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

static void *checked(void *block) {
  if (UNLIKELY(!block)) {
    fputs("wesp: out of memory\n", stderr);
    abort();
  }
  return block;
}

void *mem_alloc(size_t size) { return checked(malloc(size ? size : 1)); }

void *mem_zeroed(size_t count, size_t size) {
  return checked(calloc(count ? count : 1, size ? size : 1));
}

void *mem_resize(void *block, size_t size) { return checked(realloc(block, size ? size : 1)); }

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
