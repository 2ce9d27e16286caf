#include "rdf/dictionary.h"

#include <math.h>

enum { MARKED = 1, PINNED = 2 };

#define HASH_HALF 0xFFFFFFFF00000000U

static size_t weight_of(const Term *term) { return sizeof(DictionaryEntry) + term->text.len; }

static void rebuild_index(Dictionary *dictionary, size_t size) {
  if (size == dictionary->index_mask + 1) {
    memset(dictionary->index, 0, size * sizeof *dictionary->index);
  } else {
    free(dictionary->index);
    dictionary->index = mem_zeroed(size, sizeof *dictionary->index);
    dictionary->index_mask = size - 1;
  }
  for (TermId id = 1; id < dictionary->entries.len; id++) {
    const Term *term = dictionary_term(dictionary, id);
    if (!term->kind) continue;
    size_t at = term->hash & dictionary->index_mask;
    while (dictionary->index[at]) at = (at + 1) & dictionary->index_mask;
    dictionary->index[at] = (term->hash & HASH_HALF) | id;
  }
}

void dictionary_init(Dictionary *dictionary) {
  *dictionary = (Dictionary){0};
  vec_push(&dictionary->entries, (DictionaryEntry){0});
  vec_push(&dictionary->marks, PINNED);
  rebuild_index(dictionary, 64);
}

void dictionary_free(Dictionary *dictionary) {
  vec_free(&dictionary->entries);
  vec_free(&dictionary->marks);
  vec_free(&dictionary->unused);
  free(dictionary->index);
  arena_free(&dictionary->text);
  arena_free(&dictionary->spare_text);
  buf_free(&dictionary->scratch);
}

static void keep_text(Dictionary *dictionary, DictionaryEntry *entry) {
  Term *term = &entry->term;
  term->text.ptr = arena_copy(&dictionary->text, term->text.ptr, term->text.len);
  dictionary->weight += weight_of(term);
  if (!term->tag.len) return;
  Str usual = value_datatype(entry->value.type);
  if (!str_eq(term->tag, usual)) {
    if (!str_eq(term->tag, dictionary->last_tag)) {
      dictionary->last_tag = arena_str(&dictionary->text, term->tag);
      dictionary->weight += term->tag.len;
    }
    usual = dictionary->last_tag;
  }
  term->tag = usual;
}

// Adds a term that belongs at `at` in the index. `known` saves parsing one that was just written
// from its value.
__attribute__((noinline)) static TermId add_new(Dictionary *dictionary, const Term *term,
                                                const Value *known, size_t at) {

  if (!dictionary->unused.len) {
    vec_push(&dictionary->unused, (TermId)dictionary->entries.len);
    vec_push(&dictionary->entries, (DictionaryEntry){0});
    vec_push(&dictionary->marks, 0);
  }
  TermId id = vec_pop(&dictionary->unused);
  DictionaryEntry *entry = &dictionary->entries.items[id];
  PREFETCH(entry + 4, true);
  entry->term = *term;
  entry->value = known ? *known : value_of(term);
  entry->value.id = id;
  keep_text(dictionary, entry);
  dictionary->index[at] = (term->hash & HASH_HALF) | id;
  if (dictionary->entries.len * 2 > dictionary->index_mask)
    rebuild_index(dictionary, 2 * (dictionary->index_mask + 1));
  return id;
}

static inline TermId intern(Dictionary *dictionary, const Term *term, const Value *known) {
  size_t at = term->hash & dictionary->index_mask;
  for (uint64_t found; (found = dictionary->index[at]); at = (at + 1) & dictionary->index_mask)
    if (!((found ^ term->hash) & HASH_HALF) &&
        term_eq(dictionary_term(dictionary, (TermId)found), term))
      return (TermId)found;
  return add_new(dictionary, term, known, at);
}

TermId dictionary_add(Dictionary *dictionary, const Term *term) {
  return intern(dictionary, term, NULL);
}

void dictionary_warm(const Dictionary *dictionary, const uint64_t *hashes, size_t count) {
  const uint64_t *index = dictionary->index;
  size_t mask = dictionary->index_mask;
  for (size_t i = 0; i < count; i++) PREFETCH(&index[hashes[i] & mask]);
  for (size_t i = 0; i < count; i++) {
    uint64_t found = index[hashes[i] & mask];
    const Term *term =
        dictionary_term(dictionary, (found ^ hashes[i]) & HASH_HALF ? 0 : (TermId)found);
    PREFETCH(&term->kind);
    PREFETCH(term->text.ptr);
  }
}

TermId dictionary_add_value(Dictionary *dictionary, const Value *value) {
  if (value->id || !value->type) return value->id;
  Value copy = *value;
  dictionary_add_values(dictionary, &copy, 1);
  return copy.id;
}

void dictionary_add_values(Dictionary *dictionary, Value *values, size_t count) {
  enum { GROUP = 16 };
  Buf *text = &dictionary->scratch;
  for (size_t size = 0; count; values += size, count -= size) {
    size = MIN(count, GROUP);
    Term terms[GROUP];
    text->len = 0;
    buf_reserve(text, 2 * KIB); // more than any need, so that the text stays where it is
    for (size_t i = 0; i < size; i++) {
      if (values[i].id || !values[i].type) continue;
      size_t start = text->len;
      value_write(text, &values[i]);
      terms[i] = term_literal(str_from(buf_str(text), start), value_datatype(values[i].type));
      PREFETCH(&dictionary->index[terms[i].hash & dictionary->index_mask]);
    }
    for (size_t i = 0; i < size; i++)
      if (!values[i].id && values[i].type) values[i].id = intern(dictionary, &terms[i], &values[i]);
  }
}

TermId dictionary_pin(Dictionary *dictionary, const Term *term) {
  TermId id = dictionary_add(dictionary, term);
  dictionary->marks.items[id] |= PINNED;
  return id;
}

static int compare_numbers(const Value *a, const Value *b) {
  if (a->type == b->type && a->type < VALUE_FLOAT) return COMPARE(a->integer, b->integer);
  if (a->type < VALUE_FLOAT && b->type < VALUE_FLOAT) return value_compare_numbers(a, b);
  double x = value_to_double(a);
  double y = value_to_double(b);
  return isunordered(x, y) ? COMPARE(!isnan(x), !isnan(y)) : COMPARE(x, y);
}

int dictionary_compare_values(const Dictionary *dictionary, TermId a, TermId b) {
  if (a == b) return 0;
  const Value *x = dictionary_value(dictionary, a);
  const Value *y = dictionary_value(dictionary, b);
  if (value_is_number(x) && value_is_number(y)) return compare_numbers(x, y);
  if (value_is_duration(x) && value_is_duration(y)) {
    int order = COMPARE(x->duration.months, y->duration.months);
    return order ? order : COMPARE(x->duration.micros, y->duration.micros);
  }
  if (x->type != y->type && !(value_is_text(x) && value_is_text(y)))
    return COMPARE(x->type, y->type);
  if (x->type == VALUE_BOOLEAN) return COMPARE(x->boolean, y->boolean);
  if (value_is_moment(x)) return COMPARE(x->moment.time, y->moment.time);
  const Term *s = dictionary_term(dictionary, a);
  const Term *t = dictionary_term(dictionary, b);
  int order = str_compare(s->text, t->text);
  return order ? order : str_compare(s->tag, t->tag);
}

int dictionary_compare(const Dictionary *dictionary, TermId a, TermId b) {
  int order = dictionary_compare_values(dictionary, a, b);
  if (order || a == b) return order;
  // Exact numbers go before the doubles that they round to, which keeps the order transitive.
  order = COMPARE(dictionary_value(dictionary, a)->type, dictionary_value(dictionary, b)->type);
  if (!order)
    order = str_compare(dictionary_term(dictionary, a)->text, dictionary_term(dictionary, b)->text);
  return order ? order
               : str_compare(dictionary_term(dictionary, a)->tag,
                             dictionary_term(dictionary, b)->tag);
}

static uint64_t ordered_bits(double number) {
  uint64_t bits = 0;
  number += 0.0; // makes -0 into 0
  memcpy(&bits, &number, sizeof bits);
  return isnan(number) ? 0 : bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

uint64_t dictionary_sort_key(const Dictionary *dictionary, TermId id) {
  enum { KIND_BITS = 5 };
  const Value *value = dictionary_value(dictionary, id);
  Str text = dictionary_term(dictionary, id)->text;
  uint64_t kind = value->type;
  uint64_t within = 0;
  if (value_is_number(value)) {
    kind = VALUE_INTEGER;
    within = ordered_bits(value_to_double(value));
  } else if (value_is_moment(value)) {
    within = (uint64_t)value->moment.time ^ (uint64_t)1 << 63;
  } else if (value_is_duration(value)) {
    kind = VALUE_DURATION;
  } else if (value_is_text(value)) {
    kind = VALUE_STRING;
    memcpy(&within, text.ptr, MIN(text.len, sizeof within));
    within = __builtin_bswap64(within);
  }
  return kind << (64 - KIND_BITS) | within >> KIND_BITS;
}

void dictionary_mark(Dictionary *dictionary, const TermId *ids, size_t count) {
  uint8_t *marks = dictionary->marks.items;
  for (size_t i = 0; i < count; i++) marks[ids[i]] |= MARKED;
}

void dictionary_sweep(Dictionary *dictionary) {
  Arena old_text = dictionary->text;
  dictionary->text = dictionary->spare_text;
  dictionary->last_tag = STR_NONE;
  dictionary->weight = 0;
  dictionary->unused.len = 0;
  // Downwards, so that new terms get rising ids and lie in memory in the order they arrived.
  for (TermId id = (TermId)dictionary->entries.len - 1; id > 0; id--) {
    DictionaryEntry *entry = &dictionary->entries.items[id];
    if (dictionary->marks.items[id] && entry->term.kind) {
      keep_text(dictionary, entry);
    } else {
      entry->term.kind = 0;
      vec_push(&dictionary->unused, id);
    }
    dictionary->marks.items[id] &= PINNED;
  }
  arena_reset(&old_text);
  dictionary->spare_text = old_text;
  dictionary->weight_at_sweep = dictionary->weight;
  rebuild_index(dictionary, dictionary->index_mask + 1);
}

size_t dictionary_size(const Dictionary *dictionary) {
  return dictionary->entries.cap * sizeof(DictionaryEntry) +
         dictionary->index_mask * sizeof(uint64_t) + dictionary->text.size;
}
