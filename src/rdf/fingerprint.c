// Blank nodes are hashed by their surroundings (colour refinement). Ties are broken until every
// colour is unique, so different graphs never share a fingerprint except by a hash collision.
#include "rdf/element.h"

#include "base/hash.h"
#include "rdf/interest.h"

#define SMALL 32
// In triple visits. Past it, ties fall to the order of appearance, and a repeat that is also
// reordered may go unnoticed.
#define REFINEMENT_BUDGET 200000

// A triple whose blank nodes are numbered from 1, with the rest of it hashed.
typedef struct {
  uint64_t rest;
  uint32_t subject, object;
} Edge;

typedef struct {
  uint64_t colour;
  uint32_t node;
} Ranked;

static uint64_t hash_triple(uint64_t subject, uint64_t predicate, uint64_t object,
                            bool annotation) {
  return hash_mix(hash_mix(subject, object), predicate + annotation);
}

static int compare_hashes(const void *a, const void *b) {
  return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_edges(const void *a, const void *b) { return memcmp(a, b, sizeof(Edge)); }

static int compare_ranked(const void *a, const void *b) {
  const Ranked *x = a;
  const Ranked *y = b;
  return x->colour != y->colour ? COMPARE(x->colour, y->colour) : COMPARE(x->node, y->node);
}

static uint64_t sum_distinct(uint64_t *hashes, size_t count) {
  if (count > SMALL) qsort(hashes, count, sizeof *hashes, compare_hashes);
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    bool repeated = false;
    for (size_t j = count > SMALL && i ? i - 1 : 0; j < i; j++) repeated |= hashes[j] == hashes[i];
    if (!repeated) sum += hashes[i];
  }
  return sum;
}

// Sorts the nodes by colour and returns how many have the colour of the one before.
static size_t rank(const uint64_t *colours, size_t nodes, Ranked *ranked) {
  for (uint32_t i = 0; i < nodes; i++) ranked[i] = (Ranked){colours[i + 1], i + 1};
  qsort(ranked, nodes, sizeof *ranked, compare_ranked);
  size_t ties = 0;
  for (size_t i = 1; i < nodes; i++) ties += ranked[i].colour == ranked[i - 1].colour;
  return ties;
}

static void break_ties(uint64_t *colours, size_t nodes, const Ranked *ranked, bool all) {
  for (size_t i = 1; i < nodes; i++) {
    if (ranked[i].colour != ranked[i - 1].colour) continue;
    colours[ranked[i].node] = hash_mix(ranked[i].colour, i);
    if (!all) return;
  }
}

static uint64_t hash_edges(const Edge *edges, size_t count, size_t nodes, Arena *arena) {
  uint64_t *colours = ARENA_ARRAY(arena, uint64_t, nodes + 1);
  uint64_t *sums = ARENA_ARRAY(arena, uint64_t, nodes + 1);
  Ranked *ranked = ARENA_ARRAY(arena, Ranked, nodes);
  for (size_t work = count, ties = nodes; nodes > 1 && ties; work += count) {
    for (const Edge *edge = edges; edge < edges + count; edge++) {
      sums[edge->subject] += hash_mix(edge->rest, colours[edge->object]);
      sums[edge->object] += hash_mix(colours[edge->subject], edge->rest);
    }
    for (size_t i = 1; i <= nodes; i++) colours[i] = hash_mix(colours[i], sums[i]);
    size_t before = ties;
    ties = rank(colours, nodes, ranked);
    bool spent = work > REFINEMENT_BUDGET + 2 * count;
    if (spent || ties == before) break_ties(colours, nodes, ranked, spent);
    if (spent) break;
  }
  uint64_t sum = 0;
  for (const Edge *edge = edges; edge < edges + count; edge++)
    sum += hash_triple(colours[edge->subject], edge->rest, colours[edge->object], false);
  return sum;
}

// An unnamed element's blank name has a fixed place, so it needs no colour.
static bool is_anonymous(const Element *element, const Term *term) {
  return term->kind == TERM_BLANK && !term_eq(term, element->name);
}

static uint64_t hash_term(const Element *element, const Term *term) {
  return term->kind == TERM_BLANK ? is_anonymous(element, term) : term->hash;
}

static uint32_t number(const Element *element, TermSet *blanks, const Term *term) {
  return is_anonymous(element, term) ? (uint32_t)term_set_add(blanks, term) + 1 : 0;
}

static uint64_t hash_with_blanks(const Element *element, const uint64_t *hashes) {
  uint64_t room[512];
  Arena arena = {.next = (char *)room, .room = sizeof room};
  TermSet blanks = {0};
  Edge *edges = ARENA_ARRAY(&arena, Edge, element->size);
  for (size_t i = 0; i < element->size; i++) {
    const Triple *triple = &element->triples[i];
    edges[i].rest = hashes[i];
    edges[i].subject = number(element, &blanks, triple->subject);
    edges[i].object = number(element, &blanks, triple->object);
  }
  qsort(edges, element->size, sizeof *edges, compare_edges);
  size_t count = 0;
  for (size_t i = 0; i < element->size; i++)
    if (!count || compare_edges(&edges[count - 1], &edges[i])) edges[count++] = edges[i];
  uint64_t hash = hash_edges(edges, count, blanks.terms.len, &arena);
  term_set_free(&blanks);
  arena_free(&arena);
  return hash;
}

uint64_t element_fingerprint(const Element *element) {
  uint64_t small[SMALL];
  uint64_t *hashes = element->size > SMALL ? mem_alloc(element->size * sizeof *hashes) : small;
  bool blanks = false;
  for (size_t i = 0; i < element->size; i++) {
    const Triple *triple = &element->triples[i];
    blanks |= is_anonymous(element, triple->subject) || is_anonymous(element, triple->object);
    hashes[i] = hash_triple(hash_term(element, triple->subject), triple->predicate->hash,
                            hash_term(element, triple->object), i >= element->graph_size);
  }
  uint64_t content =
      blanks ? hash_with_blanks(element, hashes) : sum_distinct(hashes, element->size);
  if (hashes != small) free(hashes);
  return hash_mix(hash_term(element, element->name), content);
}

uint64_t interest_fingerprint(const Interest *interest, const Element *element) {
  if (!interest || (interest->names && element->name->kind == TERM_BLANK))
    return element_fingerprint(element);
  uint64_t sum = 0;
  for (size_t i = 0; i < element->size; i++) {
    const Triple *triple = &element->triples[i];
    if (!interest_covers(interest, triple->predicate)) continue;
    if (triple->subject->kind == TERM_BLANK || triple->object->kind == TERM_BLANK)
      return element_fingerprint(element);
    sum += hash_triple(triple->subject->hash, triple->predicate->hash, triple->object->hash,
                       i >= element->graph_size);
  }
  return hash_mix(interest->names ? element->name->hash : 0, sum);
}
