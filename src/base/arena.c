#include "base/arena.h"

#include "base/bytes.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>

#define SMALLEST_BLOCK (2 * KIB)
#ifdef FUZZING
#define LARGEST_BLOCK 1 // a block for each allocation, so that the sanitizer knows where it ends
#else
#define LARGEST_BLOCK MIB
#endif

typedef struct ArenaBlock {
  struct ArenaBlock *previous;
  size_t size;
  char bytes[];
} ArenaBlock;

typedef struct ArenaCleanup {
  struct ArenaCleanup *previous;
  void (*run)(void *);
  void *data;
} ArenaCleanup;

void arena_grow(Arena *arena, size_t size) {
  size_t usual = MIN(MAX(arena->size, SMALLEST_BLOCK), LARGEST_BLOCK);
  size = MAX(size + 1, usual);
  ArenaBlock *block = mem_alloc(sizeof *block + size);
  block->previous = arena->block;
  block->size = size;
  arena->block = block;
  arena->next = block->bytes;
  arena->room = size;
  arena->size += size;
}

void *arena_extend(Arena *arena, const void *block, size_t old_size, size_t new_size) {
  void *bigger = arena_alloc(arena, new_size);
  return old_size ? memcpy(bigger, block, old_size) : bigger;
}

Str arena_concat(Arena *arena, Str a, Str b) {
  char *text = arena_alloc(arena, a.len + b.len + 1);
  *text_copy(text_copy(text, a), b) = '\0';
  return (Str){text, a.len + b.len};
}

Str arena_printf(Arena *arena, const char *format, ...) {
  va_list args;
  va_start(args, format);
  int len = vsnprintf(NULL, 0, format, args);
  va_end(args);
  if (len < 0) return STR("");
  char *text = arena_alloc(arena, (size_t)len + 1);
  va_start(args, format);
  vsnprintf(text, (size_t)len + 1, format, args);
  va_end(args);
  return (Str){text, (size_t)len};
}

void arena_defer(Arena *arena, void (*cleanup)(void *), void *data) {
  ArenaCleanup *entry = arena_alloc(arena, sizeof *entry);
  *entry = (ArenaCleanup){arena->cleanups, cleanup, data};
  arena->cleanups = entry;
}

void *arena_last_deferred(const Arena *arena) {
  return arena->cleanups ? arena->cleanups->data : NULL;
}

static void release(Arena *arena, ArenaBlock *kept) {
  for (ArenaCleanup *entry = arena->cleanups; entry; entry = entry->previous)
    entry->run(entry->data);
  for (ArenaBlock *block = arena->block, *previous; block; block = previous) {
    previous = block->previous;
    if (block != kept) free(block);
  }
  *arena = (Arena){0};
  if (!kept) return;
  kept->previous = NULL;
  *arena = (Arena){.block = kept, .next = kept->bytes, .room = kept->size, .size = kept->size};
}

void arena_reset(Arena *arena) {
  release(arena, arena->block && arena->block->size <= LARGEST_BLOCK ? arena->block : NULL);
}

void arena_free(Arena *arena) { release(arena, NULL); }
