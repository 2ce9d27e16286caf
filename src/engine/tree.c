#include "engine/tree.h"

#include "base/random.h"

void forest_clear(Forest *forest) { forest->end = forest->unused = 0; }

static void resize(Forest *forest, uint32_t cap) {
  forest->nodes = meter_resize(forest->meter, forest->nodes, forest->cap * sizeof(TreeNode),
                               cap * sizeof(TreeNode));
  if (forest->ranked)
    forest->totals = meter_resize(forest->meter, forest->totals, forest->cap * sizeof(Weight),
                                  cap * sizeof(Weight));
  forest->cap = cap;
}

void forest_free(Forest *forest) {
  if (forest->cap) resize(forest, 0);
  forest_clear(forest);
}

static Weight total(const Forest *forest, Tree tree) { return tree ? forest->totals[tree] : 0; }

static Tree recount(Forest *forest, Tree tree) {
  const TreeNode *node = &forest->nodes[tree];
  if (forest->ranked)
    forest->totals[tree] =
        node->weight + total(forest, node->children[0]) + total(forest, node->children[1]);
  return tree;
}

static Tree merge(Forest *forest, Tree low, Tree high) {
  if (!low || !high) return low | high;
  TreeNode *a = &forest->nodes[low];
  TreeNode *b = &forest->nodes[high];
  if (a->priority > b->priority) {
    a->children[1] = merge(forest, a->children[1], high);
    return recount(forest, low);
  }
  b->children[0] = merge(forest, low, b->children[0]);
  return recount(forest, high);
}

static Tree node_new(Forest *forest, const TreeNode *change) {
  Tree tree = forest->unused;
  if (tree)
    forest->unused = forest->nodes[tree].children[0];
  else
    tree = ++forest->end;
  forest->nodes[tree] = *change;
  forest->nodes[tree].priority = (uint32_t)random_next(&forest->random);
  return recount(forest, tree);
}

static inline int side_of(const Forest *forest, const TreeNode *change, const TreeNode *node) {
  if (UNLIKELY(change->key == node->key))
    return forest->compare(forest->self, change->item, node->item) > 0;
  return change->key > node->key;
}

static Tree add(Forest *forest, Tree tree, const TreeNode *change) {
  if (!tree) return node_new(forest, change);
  TreeNode *node = &forest->nodes[tree];
  if (node->item == change->item) {
    node->weight += change->weight;
    if (node->weight) return recount(forest, tree);
    Tree rest = merge(forest, node->children[0], node->children[1]);
    node->children[0] = forest->unused;
    forest->unused = tree;
    return rest;
  }
  int side = side_of(forest, change, node);
  Tree child = node->children[side] = add(forest, node->children[side], change);
  if (!child || forest->nodes[child].priority <= node->priority) return recount(forest, tree);
  node->children[side] = forest->nodes[child].children[!side];
  forest->nodes[child].children[!side] = recount(forest, tree);
  return recount(forest, child);
}

void tree_add(Forest *forest, Tree *tree, uint32_t item, uint64_t key, Weight weight) {
  if (forest->end + 2 > forest->cap) resize(forest, forest->cap * 2 + 16);
  *tree = add(forest, *tree, &(TreeNode){.item = item, .weight = weight, .key = key});
}

uint32_t tree_extreme(const Forest *forest, Tree tree, bool greatest) {
  while (forest->nodes[tree].children[greatest]) tree = forest->nodes[tree].children[greatest];
  return forest->nodes[tree].item;
}

uint32_t tree_at(const Forest *forest, Tree tree, Weight rank) {
  for (;;) {
    const TreeNode *node = &forest->nodes[tree];
    Weight before = total(forest, node->children[0]);
    if (rank >= before && rank < before + node->weight) return node->item;
    tree = node->children[rank >= before];
    if (rank >= before) rank -= before + node->weight;
  }
}

bool tree_visit(const Forest *forest, Tree tree, TreeVisitor *visit, void *self) {
  if (!tree) return true;
  const TreeNode *node = &forest->nodes[tree];
  return tree_visit(forest, node->children[0], visit, self) &&
         visit(self, node->item, node->weight) &&
         tree_visit(forest, node->children[1], visit, self);
}
