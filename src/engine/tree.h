// Ordered multisets of 32-bit items, as treaps that share one pool of nodes.
#pragma once

#include "engine/rows.h"

// The root of one multiset. 0 is empty.
typedef uint32_t Tree;

typedef struct {
  Tree children[2];
  uint32_t item, priority;
  Weight weight;
  uint64_t key;
} TreeNode;

// Start from {.compare = F, .self = S, .meter = M}. The order must be total.
typedef struct {
  int (*compare)(const void *self, uint32_t a, uint32_t b);
  const void *self;
  Meter *meter;
  TreeNode *nodes;
  Weight *totals; // of each subtree, if `ranked`
  bool ranked;
  uint32_t end, cap, unused;
  uint64_t random;
} Forest;

// Forgets every tree.
void forest_clear(Forest *forest);
void forest_free(Forest *forest);

// Adds to an item's weight; at zero it goes. Items are ordered by `key`, and then by `compare`.
void tree_add(Forest *forest, Tree *tree, uint32_t item, uint64_t key, Weight weight);
// The least or greatest item of a tree that is not empty.
uint32_t tree_extreme(const Forest *forest, Tree tree, bool greatest);
// The item with `rank` of the weight before it, in a ranked forest.
uint32_t tree_at(const Forest *forest, Tree tree, Weight rank);

// Visits the items in order until `visit` returns false.
typedef bool TreeVisitor(void *self, uint32_t item, Weight weight);
bool tree_visit(const Forest *forest, Tree tree, TreeVisitor *visit, void *self);
