// Interns terms as small integers, each with its parsed value beside it.
//
// Terms are freed by marking and sweeping, so rows hold bare ids and nobody counts references: when
// dictionary_is_due, the owner marks every id that it still holds and calls dictionary_sweep.
#pragma once

#include "rdf/speller.h"

// Two cache lines, which hold all of a usual term. Only longer text is in the dictionary's arena.
typedef struct {
  Term term;
  Value value;
  char text[56];
} DictionaryEntry;

#define ENTRIES_IN_SEGMENT 256

// New values for private terms, each with the id of its own.
typedef VEC(Value) Revisions;

// Open so that the accessors inline. Use the functions.
typedef struct {
  VEC(DictionaryEntry *) segments;
  VEC(uint8_t) marks;   // by id
  VEC(uint32_t) hashes; // by id, so that a sweep need not touch the entries
  VEC(TermId) unused;
  uint32_t *index; // the top of a hash, then an id; or 0
  size_t index_mask;
  Arena entries, text, spare_text;
  Str last_tag;
  size_t weight, weight_at_sweep; // bytes in use
  Speller speller;
  Revisions revisions;
} Dictionary;

void dictionary_init(Dictionary *dictionary);
void dictionary_free(Dictionary *dictionary);

// Copies the term's text.
TermId dictionary_add(Dictionary *dictionary, const Term *term);
// Starts to fetch what adding this term will first need.
static inline void dictionary_expect(const Dictionary *dictionary, const Term *term) {
  PREFETCH(&dictionary->index[term->hash & dictionary->index_mask]);
  PREFETCH(term->text.ptr);
  PREFETCH(str_end(term->text));
}
// Adds a few dozen that were expected, faster than one at a time.
void dictionary_add_all(Dictionary *dictionary, const Term *const *terms, size_t count,
                        TermId *ids);
TermId dictionary_add_computed(Dictionary *dictionary, const Value *value);
// The value's own term, or its canonical one; 0 for an error.
static inline TermId dictionary_add_value(Dictionary *dictionary, const Value *value) {
  return value->id || !value->type ? value->id : dictionary_add_computed(dictionary, value);
}
// Gives each value its id, faster than one at a time.
void dictionary_add_values(Dictionary *dictionary, Value *values, size_t count);
// Keeps a term through every sweep.
TermId dictionary_pin(Dictionary *dictionary, const Term *term);

// False for an id that a sweep has freed.
bool dictionary_has(const Dictionary *dictionary, TermId id);

// The value's own term or, for a computed one, a private term: one that adding never finds, so that
// its id must not be compared. That is `id` again if it is private. It gets its content only when
// the dictionary's `revisions` are made, which must be before it is read, and before any sweep.
TermId dictionary_set_private(Dictionary *dictionary, TermId id, const Value *value);
void dictionary_revise(Dictionary *dictionary, const Value *revisions, size_t count);

// The pointers, and a term's text, last until the next sweep.
static inline const DictionaryEntry *dictionary_entry(const Dictionary *dictionary, TermId id) {
  return &dictionary->segments.items[id / ENTRIES_IN_SEGMENT][id % ENTRIES_IN_SEGMENT];
}
static inline const Term *dictionary_term(const Dictionary *dictionary, TermId id) {
  return &dictionary_entry(dictionary, id)->term;
}
static inline const Value *dictionary_value(const Dictionary *dictionary, TermId id) {
  return &dictionary_entry(dictionary, id)->value;
}

// Starts to fetch the values of some terms.
static inline void dictionary_prefetch(const Dictionary *dictionary, const TermId *ids,
                                       size_t count) {
  for (size_t i = 0; i < count; i++) PREFETCH(dictionary_value(dictionary, ids[i]));
}
// The same for all that is known of one.
static inline void dictionary_prefetch_whole(const Dictionary *dictionary, TermId id) {
  PREFETCH(dictionary_entry(dictionary, id));
  PREFETCH(dictionary_entry(dictionary, id)->text);
}

// The order of ORDER BY, made total: 0 only for the same term.
int dictionary_compare(const Dictionary *dictionary, TermId a, TermId b);
// The same, but 0 for any two spellings of one value.
int dictionary_compare_values(const Dictionary *dictionary, TermId a, TermId b);

// A summary of a term's place in that order: where two differ, the terms compare as they do.
uint64_t dictionary_sort_key(const Dictionary *dictionary, TermId id);

// A sweep is due once it has grown by half, which makes sweeping a constant cost per term.
static inline size_t dictionary_due(const Dictionary *dictionary) {
  return dictionary->weight_at_sweep / 2 * 3 + MIB;
}
static inline bool dictionary_is_due(const Dictionary *dictionary) {
  return dictionary->weight > dictionary_due(dictionary);
}
enum { TERM_MARKED = 1 };
static inline void dictionary_mark(Dictionary *dictionary, const TermId *ids, size_t count) {
  uint8_t *marks = dictionary->marks.items;
  for (size_t i = 0; i < count; i++) marks[ids[i]] |= TERM_MARKED;
}
void dictionary_sweep(Dictionary *dictionary);
// Bytes held.
size_t dictionary_size(const Dictionary *dictionary);
