#include "rdf/dictionary.h"

#include "base/bytes.h"

enum {
  PINNED = TERM_MARKED << 1,
  IN_USE = TERM_MARKED << 2,
  PRIVATE = TERM_MARKED << 3,
  TEXT_OUTSIDE = TERM_MARKED << 4, // in the arena
  TAG_OUTSIDE = TERM_MARKED << 5,  // likewise, not being a datatype that computed values have
};

#define AHEAD 8 // terms, by which memory is fetched before it is used
#define CACHE_LINE 64

_Static_assert(sizeof(DictionaryEntry) % CACHE_LINE == 0, "entries fill whole cache lines");

static inline DictionaryEntry *entry_of(Dictionary *dictionary, TermId id) {
  return (DictionaryEntry *)dictionary_entry(dictionary, id);
}

// An id needs only the bits of an index entry that a place in the index does. The rest hold what
// the place does not tell of the term's hash.
static inline uint32_t hash_bits(const Dictionary *dictionary, uint64_t hash) {
  return (uint32_t)(hash & ~dictionary->index_mask);
}

static inline uint32_t *home(const Dictionary *dictionary, uint64_t hash) {
  return &dictionary->index[hash & dictionary->index_mask];
}

static inline void index_term(const Dictionary *dictionary, TermId id, TermId upcoming) {
  PREFETCH(home(dictionary, dictionary->hashes.items[upcoming]), true);
  uint32_t hash = dictionary->hashes.items[id];
  uint32_t at = hash;
  while (*home(dictionary, at)) at++;
  *home(dictionary, at) = hash_bits(dictionary, hash) | id;
}

// A quarter full at most, while that is small, since each collision is a mispredicted branch.
static bool index_is_full(const Dictionary *dictionary) {
  return dictionary->marks.len * (dictionary->index_mask < MIB ? 4 : 2) > dictionary->index_mask;
}

NOINLINE static void grow_index(Dictionary *dictionary) {
  size_t size = MAX(2 * (dictionary->index_mask + 1), 64);
  free(dictionary->index);
  size_t bytes = size * sizeof *dictionary->index;
  dictionary->index = bytes >= HUGE_PAGE / 4 && bytes <= HUGE_PAGE
                          ? memset(mem_huge_page(), 0, bytes)
                          : mem_zeroed(bytes, 1);
  dictionary->index_mask = size - 1;
  for (TermId id = 1, last = (TermId)dictionary->marks.len - 1; id <= last; id++)
    if ((dictionary->marks.items[id] & (IN_USE | PRIVATE)) == IN_USE)
      index_term(dictionary, id, MIN(id + 2 * AHEAD, last));
}

// The first few are allocated one by one, so that a small query stays small.
static void add_segment(Dictionary *dictionary) {
  const size_t size = ENTRIES_IN_SEGMENT * sizeof(DictionaryEntry);
  size_t offset = dictionary->segments.len * size;
  char *segment = NULL;
  if (offset < HUGE_PAGE / 2) {
    segment = arena_alloc(&dictionary->entries, size + CACHE_LINE);
    segment += -(uintptr_t)segment % CACHE_LINE;
  } else if (offset % HUGE_PAGE == HUGE_PAGE / 2) {
    segment = mem_huge_page();
    arena_defer(&dictionary->entries, free, segment);
  } else {
    segment = (char *)vec_last(&dictionary->segments) + size;
  }
  vec_push(&dictionary->segments, (void *)segment);
}

// Makes one more id free. This may move the index.
NOINLINE static void add_entry(Dictionary *dictionary) {
  if (dictionary->marks.len % ENTRIES_IN_SEGMENT == 0) add_segment(dictionary);
  vec_push(&dictionary->unused, (TermId)dictionary->marks.len);
  vec_push(&dictionary->marks, 0);
  vec_push(&dictionary->hashes, 0);
  if (index_is_full(dictionary)) grow_index(dictionary);
}

void dictionary_init(Dictionary *dictionary) {
  *dictionary = (Dictionary){0};
  add_entry(dictionary);
  *entry_of(dictionary, vec_pop(&dictionary->unused)) = (DictionaryEntry){0};
}

void dictionary_free(Dictionary *dictionary) {
  vec_free(&dictionary->segments);
  vec_free(&dictionary->marks);
  vec_free(&dictionary->hashes);
  vec_free(&dictionary->unused);
  free(dictionary->index);
  arena_free(&dictionary->entries);
  arena_free(&dictionary->text);
  arena_free(&dictionary->spare_text);
  speller_free(&dictionary->speller);
  vec_free(&dictionary->revisions);
}

// Copies into the arena what the term's marks say belongs there.
NOINLINE static void keep_outside(Dictionary *dictionary, TermId id) {
  Term *term = &entry_of(dictionary, id)->term;
  if (dictionary->marks.items[id] & TEXT_OUTSIDE) {
    term->text.ptr = arena_copy(&dictionary->text, term->text.ptr, term->text.len);
    dictionary->weight += term->text.len;
  }
  if (!(dictionary->marks.items[id] & TAG_OUTSIDE)) return;
  if (!str_eq(term->tag, dictionary->last_tag)) {
    dictionary->last_tag = arena_str(&dictionary->text, term->tag);
    dictionary->weight += term->tag.len;
  }
  term->tag = dictionary->last_tag;
}

// Returns the mark that its tag needs.
NOINLINE static uint8_t parse_value(DictionaryEntry *entry) {
  entry->value = value_of(&entry->term);
  if (!entry->term.tag.len) return 0;
  Str usual = value_datatype(entry->value.type);
  if (!text_equal(entry->term.tag, usual)) return TAG_OUTSIDE;
  entry->term.tag = usual;
  return 0;
}

ALWAYS_INLINE void keep_inside(DictionaryEntry *entry) {
  Str text = entry->term.text;
  entry->term.text.ptr = entry->text;
  text_copy(entry->text, text);
}

// `known` saves parsing a term that was just written from its value.
ALWAYS_INLINE void fill_entry(Dictionary *dictionary, TermId id, const Term *term,
                              const Value *known) {
  uint8_t marks = IN_USE;
  DictionaryEntry *entry = entry_of(dictionary, id);
  entry->term = *term;
  if (known)
    entry->value = *known;
  else if (term->kind == TERM_IRI)
    entry->value = (Value){VALUE_IRI};
  else
    marks |= parse_value(entry);
  entry->value.id = id;
  if (term->text.len <= sizeof entry->text)
    keep_inside(entry);
  else
    marks |= TEXT_OUTSIDE;
  dictionary->marks.items[id] = marks;
  if (UNLIKELY(marks & (TEXT_OUTSIDE | TAG_OUTSIDE))) keep_outside(dictionary, id);
}

static inline TermId take_id(Dictionary *dictionary) {
  dictionary->weight += sizeof(DictionaryEntry);
  if (dictionary->unused.len > 2 * AHEAD)
    dictionary_prefetch_whole(dictionary,
                              dictionary->unused.items[dictionary->unused.len - 2 * AHEAD]);
  return vec_pop(&dictionary->unused);
}

ALWAYS_INLINE bool is_spelled(const DictionaryEntry *entry, const Term *term) {
  if (UNLIKELY(term->kind == TERM_TAGGED)) return term_spellings_eq(&entry->term, term);
  return entry->term.kind == term->kind && text_equal(entry->term.text, term->text) &&
         text_equal(entry->term.tag, term->tag);
}

ALWAYS_INLINE TermId intern(Dictionary *dictionary, const Term *term, const Value *known) {
  if (UNLIKELY(!dictionary->unused.len)) add_entry(dictionary);
  uint32_t bits = hash_bits(dictionary, term->hash);
  uint32_t *place = NULL;
  for (uint64_t at = term->hash; *(place = home(dictionary, at)); at++) {
    TermId id = *place ^ bits;
    if (id <= dictionary->index_mask && is_spelled(dictionary_entry(dictionary, id), term))
      return id;
  }
  TermId id = take_id(dictionary);
  *place = bits | id;
  dictionary->hashes.items[id] = (uint32_t)term->hash;
  fill_entry(dictionary, id, term, known);
  return id;
}

TermId dictionary_add(Dictionary *dictionary, const Term *term) {
  return intern(dictionary, term, NULL);
}

static inline void prefetch_likely(const Dictionary *dictionary, uint64_t hash) {
  TermId id = *home(dictionary, hash) ^ hash_bits(dictionary, hash);
  dictionary_prefetch_whole(dictionary, id & -(TermId)(id < dictionary->marks.len));
}

void dictionary_add_all(Dictionary *dictionary, const Term *const *terms, size_t count,
                        TermId *ids) {
  for (size_t i = 0; i < count; i++) prefetch_likely(dictionary, terms[i]->hash);
  for (size_t i = 0; i < count; i++) ids[i] = intern(dictionary, terms[i], NULL);
}

TermId dictionary_add_computed(Dictionary *dictionary, const Value *value) {
  Value copy = *value;
  dictionary_add_values(dictionary, &copy, 1);
  return copy.id;
}

void dictionary_add_values(Dictionary *dictionary, Value *values, size_t count) {
  for (Value *end = values + count; values < end;) {
    Value *computed[SPELLED_TOGETHER];
    Term terms[SPELLED_TOGETHER];
    size_t size = 0;
    for (; values < end && size < SPELLED_TOGETHER; values++)
      if (!values->id && values->type) computed[size++] = values;
    if (size) speller_spell(&dictionary->speller, (const Value **)computed, size, terms);
    for (size_t i = 0; i < size; i++) dictionary_expect(dictionary, &terms[i]);
    for (size_t i = 0; i < size; i++) computed[i]->id = intern(dictionary, &terms[i], computed[i]);
  }
}

TermId dictionary_set_private(Dictionary *dictionary, TermId id, const Value *value) {
  if (value->id || !value->type) return value->id;
  if (!(dictionary->marks.items[id] & PRIVATE)) {
    if (!dictionary->unused.len) add_entry(dictionary);
    id = take_id(dictionary);
    dictionary->marks.items[id] = IN_USE | PRIVATE;
  }
  vec_push(&dictionary->revisions, *value);
  vec_last(&dictionary->revisions).id = id;
  return id;
}

void dictionary_revise(Dictionary *dictionary, const Value *revisions, size_t count) {
  for (size_t size = 0; count; revisions += size, count -= size) {
    const Value *values[SPELLED_TOGETHER];
    Term terms[SPELLED_TOGETHER];
    size = MIN(count, SPELLED_TOGETHER);
    for (size_t i = 0; i < size; i++) {
      values[i] = &revisions[i];
      dictionary_prefetch_whole(dictionary, revisions[i].id);
    }
    speller_spell(&dictionary->speller, values, size, terms);
    for (size_t i = 0; i < size; i++) {
      DictionaryEntry *entry = entry_of(dictionary, revisions[i].id);
      entry->term = terms[i];
      entry->value = revisions[i];
      // It has room for any canonical spelling. Lengths vary too much to be worth asking about.
      memcpy(entry->text, terms[i].text.ptr, SPELLING_ROOM);
      if (UNLIKELY(terms[i].text.len > SPELLING_ROOM)) text_copy(entry->text, terms[i].text);
      entry->term.text.ptr = entry->text;
    }
  }
}

TermId dictionary_pin(Dictionary *dictionary, const Term *term) {
  TermId id = dictionary_add(dictionary, term);
  dictionary->marks.items[id] |= PINNED;
  return id;
}

bool dictionary_has(const Dictionary *dictionary, TermId id) {
  return id < dictionary->marks.len && dictionary->marks.items[id] & IN_USE;
}

// Lists the free ids from the front of `ids`, falling, so that new terms get rising ones and lie in
// memory in the order they arrived. The others are listed at the back. Returns how many are free.
static size_t part_ids(uint8_t *marks, size_t count, TermId *ids) {
  size_t unused = 0;
  for (size_t id = count, used = count; id > 0; id--) {
    uint8_t mark = marks[id];
    bool stays = ((mark & IN_USE) != 0) & ((mark & (TERM_MARKED | PINNED)) != 0);
    marks[id] = (uint8_t)(mark & ~TERM_MARKED & -stays);
    ids[unused] = ids[used - 1] = (TermId)id;
    unused += !stays;
    used -= stays;
  }
  return unused;
}

void dictionary_sweep(Dictionary *dictionary) {
  Arena old_text = dictionary->text;
  dictionary->text = dictionary->spare_text;
  dictionary->last_tag = STR_NONE;
  dictionary->weight = dictionary->unused.len = 0;
  size_t count = dictionary->marks.len - 1;
  vec_reserve(&dictionary->unused, count + 1);
  TermId *ids = dictionary->unused.items;
  dictionary->unused.len = part_ids(dictionary->marks.items, count, ids);
  memset(dictionary->index, 0, (dictionary->index_mask + 1) * sizeof *dictionary->index);
  const Dictionary fixed = *dictionary; // which the compiler then need not read again and again
  for (size_t i = fixed.unused.len; i < count; i++) {
    uint8_t marks = fixed.marks.items[ids[i]];
    if (UNLIKELY(marks & (TEXT_OUTSIDE | TAG_OUTSIDE))) keep_outside(dictionary, ids[i]);
    if (!(marks & PRIVATE)) index_term(&fixed, ids[i], ids[MIN(i + 2 * AHEAD, count - 1)]);
  }
  dictionary->weight += (count - fixed.unused.len) * sizeof(DictionaryEntry);
  arena_reset(&old_text);
  dictionary->spare_text = old_text;
  dictionary->weight_at_sweep = dictionary->weight;
}

size_t dictionary_size(const Dictionary *dictionary) {
  return dictionary->marks.len * sizeof(DictionaryEntry) +
         dictionary->hashes.cap * 2 * sizeof(uint32_t) +
         dictionary->index_mask * sizeof *dictionary->index + dictionary->text.size;
}
