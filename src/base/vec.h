// A growable array of any type. All zeros is an empty one. Growing it moves its items.
#pragma once

#include "base/memory.h"

#define VEC(Type)                                                                                  \
  struct {                                                                                         \
    Type *items;                                                                                   \
    size_t len, cap;                                                                               \
  }

// Makes room for `more` items after the last.
#define vec_reserve(vec, more)                                                                     \
  ((void)(UNLIKELY((vec)->len + (more) > (vec)->cap) &&                                            \
          ((vec)->cap = MAX((vec)->len + (more), (vec)->cap * 2 + 4),                              \
           (vec)->items = mem_resize((vec)->items, (vec)->cap * sizeof *(vec)->items))))

#define vec_push(vec, ...)                                                                         \
  ((void)(vec_reserve(vec, 1), (vec)->items[(vec)->len] = (__VA_ARGS__), (vec)->len++))
#define vec_append(vec, from, count)                                                               \
  ((void)((count) > 0 && (vec_reserve(vec, count), memcpy((vec)->items + (vec)->len, from,         \
                                                          (count) * sizeof *(vec)->items))),       \
   (vec)->len += (count))
#define vec_pop(vec) ((vec)->items[--(vec)->len])
#define vec_last(vec) ((vec)->items[(vec)->len - 1])
#define vec_free(vec) (free((vec)->items), (vec)->items = NULL, (vec)->len = (vec)->cap = 0)

// Removes `count` items from index `at`, keeping the order of the rest.
#define vec_remove(vec, at, count)                                                                 \
  ((void)((count) && memmove((vec)->items + (at), (vec)->items + (at) + (count),                   \
                             ((vec)->len - (at) - (count)) * sizeof *(vec)->items)),               \
   (vec)->len -= (count))

// Visits a pointer to each item of anything that has `items` and `len`.
#define VEC_EACH(item, vec)                                                                        \
  for (__typeof__(&*(vec)->items) item = (vec)->items; item && item < (vec)->items + (vec)->len;   \
       item++)
