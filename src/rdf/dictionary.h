// Interns terms as small integers, each with its parsed value beside it.
//
// Terms are freed by marking and sweeping, so rows hold bare ids and nobody counts references: when
// dictionary_is_due, the owner marks every id that it still holds and calls dictionary_sweep.
#pragma once

#include "rdf/value.h"

typedef struct {
  Term term; // of kind 0 in a free entry
  Value value;
} DictionaryEntry;

// Open so that the accessors inline. Use the functions.
typedef struct {
  VEC(DictionaryEntry) entries;
  VEC(uint8_t) marks;
  VEC(TermId) unused;
  uint64_t *index; // the top half of a hash, then an id; or 0
  size_t index_mask;
  Arena text, spare_text;
  Str last_tag;
  size_t weight, weight_at_sweep; // bytes in use
  Buf scratch;
} Dictionary;

void dictionary_init(Dictionary *dictionary);
void dictionary_free(Dictionary *dictionary);

// Copies the term's text.
TermId dictionary_add(Dictionary *dictionary, const Term *term);
// The value's own term, or its canonical one; 0 for an error.
TermId dictionary_add_value(Dictionary *dictionary, const Value *value);
// Gives each value its id, faster than one at a time.
void dictionary_add_values(Dictionary *dictionary, Value *values, size_t count);
// Keeps a term through every sweep.
TermId dictionary_pin(Dictionary *dictionary, const Term *term);

// Fetches side by side the memory that adding terms with these hashes would wait for in turn.
void dictionary_warm(const Dictionary *dictionary, const uint64_t *hashes, size_t count);

// The pointers last until the next term is added; a term's text, until the next sweep.
static inline const Term *dictionary_term(const Dictionary *dictionary, TermId id) {
  return &dictionary->entries.items[id].term;
}
static inline const Value *dictionary_value(const Dictionary *dictionary, TermId id) {
  return &dictionary->entries.items[id].value;
}

// Starts to fetch what is known of some terms.
static inline void dictionary_prefetch(const Dictionary *dictionary, const TermId *ids,
                                       size_t count) {
  for (size_t i = 0; i < count; i++) PREFETCH(&dictionary->entries.items[ids[i]].value);
}

// The order of ORDER BY, made total: 0 only for the same term.
int dictionary_compare(const Dictionary *dictionary, TermId a, TermId b);
// The same, but 0 for any two spellings of one value.
int dictionary_compare_values(const Dictionary *dictionary, TermId a, TermId b);

// A summary of a term's place in that order: where two differ, the terms compare as they do.
uint64_t dictionary_sort_key(const Dictionary *dictionary, TermId id);

// Whether it has doubled since the last sweep, which makes sweeping a constant cost per term.
static inline bool dictionary_is_due(const Dictionary *dictionary) {
  return dictionary->weight > 2 * dictionary->weight_at_sweep + MIB;
}
void dictionary_mark(Dictionary *dictionary, const TermId *ids, size_t count);
void dictionary_sweep(Dictionary *dictionary);
// Bytes held.
size_t dictionary_size(const Dictionary *dictionary);
