#include "node/cluster/pinboard.h"

#include "store/shared.h"

#define PART_BITS ((uint64_t)MAX_PARTITIONS - 1)

typedef struct Sighted {
  uint64_t key;        // most of the hash, and then the partition; 0 in a free entry
  int32_t from, until; // in seconds from the board's origin, rounded outwards
} Sighted;

static int32_t second_of(const Pinboard *board, Time time) {
  Time second = close_at_or_after(time - board->origin + 1, SECOND) / SECOND - 1;
  return (int32_t)MIN(MAX(second, INT32_MIN), INT32_MAX);
}

static size_t home(const Pinboard *board, uint64_t key) {
  return (key / MAX_PARTITIONS) & (board->size - 1);
}

// Drops what has passed, and leaves room for as much again as remains.
static void rebuild(Pinboard *board, int32_t passed, size_t coming) {
  Pinboard old = *board;
  board->count = 0;
  for (size_t i = 0; i < old.size; i++)
    board->count += old.entries[i].key && old.entries[i].until >= passed;
  for (board->size = 1024; board->size < 2 * (board->count + coming);) board->size *= 2;
  board->entries = mem_zeroed(board->size, sizeof(Sighted));
  for (const Sighted *entry = old.entries; entry && entry < old.entries + old.size; entry++) {
    if (!entry->key || entry->until < passed) continue;
    size_t at = home(board, entry->key);
    while (board->entries[at].key) at = (at + 1) & (board->size - 1);
    board->entries[at] = *entry;
  }
  free(old.entries);
}

static bool overlap(const Sighted *a, const Sighted *b, int32_t passed) {
  return MAX(MAX(a->from, b->from), passed) <= MIN(a->until, b->until);
}

// A term's spells in one partition are kept apart, up to a number that bounds the search.
static bool add(Pinboard *board, Sighted sighted, int32_t passed) {
  enum { MAX_SPELLS = 16 };
  Sighted *own = NULL;
  size_t spells = 0;
  size_t at = home(board, sighted.key);
  for (; board->entries[at].key; at = (at + 1) & (board->size - 1)) {
    Sighted *known = &board->entries[at];
    if ((known->key ^ sighted.key) > PART_BITS) continue;
    bool overlaps = overlap(known, &sighted, passed);
    if (known->key != sighted.key && overlaps) return false;
    if (known->key == sighted.key &&
        (overlaps || known->until < passed || (++spells == MAX_SPELLS && !own)))
      own = known;
  }
  if (own && own->until >= passed) {
    sighted.from = MIN(sighted.from, own->from);
    sighted.until = MAX(sighted.until, own->until);
  }
  *(own ? own : &board->entries[at]) = sighted;
  board->count += !own;
  return true;
}

static uint64_t hash_at(const Pins *pins, size_t index) {
  uint64_t hash = 0;
  memcpy(&hash, pins->hashes.ptr + index * sizeof hash, sizeof hash);
  return hash;
}

bool pinboard_add(Pinboard *board, const Pins *pins, size_t part, Time passed, uint64_t *hash) {
  enum { AHEAD = 8 };
  if (!board->size) board->origin = pins->from;
  size_t count = pins->hashes.len / sizeof *hash;
  int32_t passed_second = second_of(board, passed);
  if (5 * (board->count + count) >= 4 * board->size) rebuild(board, passed_second, count);
  Sighted sighted = {0, second_of(board, pins->from), second_of(board, pins->until - 1)};
  for (size_t i = 0; i < count; i++) {
    if (i + AHEAD < count) PREFETCH(&board->entries[home(board, hash_at(pins, i + AHEAD))]);
    *hash = hash_at(pins, i);
    sighted.key = (*hash & ~PART_BITS) | (uint64_t)1 << 63 | part;
    if (!add(board, sighted, passed_second)) return false;
  }
  return true;
}

size_t pinboard_memory(const Pinboard *board) { return board->size * sizeof(Sighted); }

void pinboard_free(Pinboard *board) {
  free(board->entries);
  *board = (Pinboard){0};
}
