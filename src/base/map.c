#include "base/map.h"

#include "base/hash.h"

static MapEntry *probe(const Map *map, Str key, uint64_t hash) {
  for (size_t i = hash;; i++) {
    MapEntry *entry = &map->entries[i & (map->cap - 1)];
    if (!entry->key.ptr || (entry->hash == hash && str_eq(entry->key, key))) return entry;
  }
}

void *map_get(const Map *map, Str key) {
  return map->count ? probe(map, key, hash_bytes(key, 0))->value : NULL;
}

static void grow(Map *map, Arena *arena) {
  Map old = *map;
  map->cap = old.cap ? old.cap * 2 : 8;
  map->entries = ARENA_ARRAY(arena, MapEntry, map->cap);
  for (size_t i = 0; i < old.cap; i++) {
    const MapEntry *entry = &old.entries[i];
    if (entry->key.ptr) *probe(map, entry->key, entry->hash) = *entry;
  }
}

void map_put(Map *map, Arena *arena, Str key, void *value) {
  if (map->count * 2 >= map->cap) grow(map, arena);
  uint64_t hash = hash_bytes(key, 0);
  MapEntry *entry = probe(map, key, hash);
  map->count += !entry->key.ptr;
  *entry = (MapEntry){key.ptr ? key : STR(""), hash, value};
}

Map map_copy(const Map *map, Arena *arena) {
  return (Map){arena_copy(arena, map->entries, map->cap * sizeof(MapEntry)), map->count, map->cap};
}
