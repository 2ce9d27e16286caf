// Memory for things that die together. All zeros is an empty arena.
#pragma once

#include "base/str.h"

typedef struct {
  struct ArenaBlock *block;
  struct ArenaCleanup *cleanups;
  char *next;
  size_t room;
  size_t size; // bytes held
} Arena;

void arena_grow(Arena *arena, size_t size);

// Uninitialised, and aligned like a pointer.
__attribute__((returns_nonnull)) static inline void *arena_alloc(Arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (UNLIKELY(size >= arena->room)) arena_grow(arena, size);
  char *block = arena->next;
  arena->next += size;
  arena->room -= size;
  return block;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
  return memset(arena_alloc(arena, size), 0, size);
}

static inline void *arena_copy(Arena *arena, const void *block, size_t size) {
  void *copy = arena_alloc(arena, size);
  return size ? memcpy(copy, block, size) : copy;
}

#define ARENA_NEW(arena, Type) ((Type *)arena_zeroed(arena, sizeof(Type)))
#define ARENA_ARRAY(arena, Type, count) ((Type *)arena_zeroed(arena, (count) * sizeof(Type)))

// Appends to a VEC whose items live in the arena, and so are never freed on their own.
#define arena_push(arena, vec, ...)                                                                \
  ((void)((vec)->len == (vec)->cap &&                                                              \
          ((vec)->cap = (vec)->cap * 2 + 4,                                                        \
           (vec)->items = arena_extend(arena, (vec)->items, (vec)->len * sizeof *(vec)->items,     \
                                       (vec)->cap * sizeof *(vec)->items))),                       \
   (vec)->items[(vec)->len] = (__VA_ARGS__), (void)(vec)->len++)

__attribute__((returns_nonnull)) void *arena_extend(Arena *arena, const void *block,
                                                    size_t old_size, size_t new_size);

// These copies end in a NUL, which their length leaves out.
Str arena_concat(Arena *arena, Str a, Str b);
static inline Str arena_str(Arena *arena, Str s) { return arena_concat(arena, s, STR_NONE); }
PRINTF(2, 3) Str arena_printf(Arena *arena, const char *format, ...);

// Calls `cleanup(data)` when the arena is next reset or freed, latest first.
void arena_defer(Arena *arena, void (*cleanup)(void *), void *data);
// The `data` of the latest such call, or NULL.
void *arena_last_deferred(const Arena *arena);
// Empties the arena, keeping a block for reuse.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
