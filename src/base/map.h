// A hash map from text to pointers, living in an arena. It borrows its keys. All zeros is empty.
#pragma once

#include "base/arena.h"

typedef struct {
  Str key; // absent in a free entry
  uint64_t hash;
  void *value;
} MapEntry;

typedef struct {
  MapEntry *entries;
  size_t count, cap;
} Map;

// NULL if the key is not there.
void *map_get(const Map *map, Str key);
void map_put(Map *map, Arena *arena, Str key, void *value);
Map map_copy(const Map *map, Arena *arena);
