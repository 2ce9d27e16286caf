#include "rdf/index.h"

#include "rdf/vocab.h"

#define SCANNED 24

void index_free(Index *index) {
  for (size_t i = 0; index->count > SCANNED && i < COUNT_OF(index->sides); i++) {
    term_set_free(&index->sides[i].terms);
    vec_free(&index->sides[i].first);
    free(index->sides[i].next);
  }
}

static const Term *end_of(const Triple *triple, bool inverse) {
  return inverse ? triple->object : triple->subject;
}

static void build(const Index *index, IndexSide *side, bool inverse) {
  side->next = mem_zeroed(index->count, sizeof *side->next);
  for (size_t i = index->count; i-- > 0;) {
    size_t number = term_set_add(&side->terms, end_of(&index->triples[i], inverse));
    if (number == side->first.len) vec_push(&side->first, 0);
    side->next[i] = side->first.items[number];
    side->first.items[number] = (uint32_t)i + 1;
  }
}

static const Triple *look_up(Index *index, const Term *node, const Term *predicate, bool inverse,
                             const Triple *previous) {
  IndexSide *side = &index->sides[inverse];
  if (!side->next) build(index, side, inverse);
  size_t number = previous ? 0 : term_set_find(&side->terms, node);
  if (number == TERM_ABSENT || !side->next) return NULL;
  uint32_t at = previous ? side->next[previous - index->triples] : side->first.items[number];
  while (at && predicate && !term_eq(index->triples[at - 1].predicate, predicate))
    at = side->next[at - 1];
  return at ? &index->triples[at - 1] : NULL;
}

const Triple *index_next(Index *index, const Term *node, const Term *predicate, bool inverse,
                         const Triple *previous) {
  if (UNLIKELY(index->count > SCANNED)) return look_up(index, node, predicate, inverse, previous);
  for (size_t i = previous ? (size_t)(previous - index->triples) + 1 : 0; i < index->count; i++) {
    const Triple *triple = &index->triples[i];
    if ((!predicate || triple->predicate->hash == predicate->hash) &&
        term_eq(end_of(triple, inverse), node))
      return triple;
  }
  return NULL;
}

bool index_has_predicate(const Index *index, const Term *predicate) {
  for (size_t i = 0; i < index->count; i++)
    if (i == SCANNED || index->triples[i].predicate->hash == predicate->hash) return true;
  return false;
}

const Term *index_object(Index *index, const Term *subject, Str predicate) {
  Term wanted = term_iri(predicate);
  const Triple *triple = index_next(index, subject, &wanted, false, NULL);
  return triple ? triple->object : NULL;
}

Terms index_objects(Index *index, const Term *subject, Str predicate, Arena *arena) {
  Term wanted = term_iri(predicate);
  Terms objects = {0};
  INDEX_EACH(triple, index, subject, &wanted, false) arena_push(arena, &objects, triple->object);
  return objects;
}

bool index_list(Index *index, const Term *head, Terms *members, Arena *arena) {
  for (*members = (Terms){0}; head && members->len < index->count;
       head = index_object(index, head, STR(RDF "rest"))) {
    const Term *first = index_object(index, head, STR(RDF "first"));
    if (!first) break;
    arena_push(arena, members, first);
  }
  return head && term_is_iri(head, STR(RDF "nil"));
}
