#include "rdf/term.h"

#include "base/bytes.h"
#include "base/hash.h"
#include "rdf/vocab.h"

static inline uint64_t seed_of(TermKind kind, Str tag) {
  uint64_t hash = tag.len && kind != TERM_TAGGED ? hash_bytes(tag, 0) : 0;
  for (size_t i = 0; kind == TERM_TAGGED && i < tag.len; i++)
    hash = hash_mix(hash, (uint8_t)tag.ptr[i] | 0x20);
  return hash + kind;
}

TermMould term_mould(const Term *like) {
  return (TermMould){like->tag, seed_of(like->kind, like->tag), like->kind};
}

static inline Term make(TermKind kind, Str text, Str tag) {
  return term_cast(&(TermMould){tag, seed_of(kind, tag), kind}, text);
}

Term term_iri(Str iri) { return make(TERM_IRI, iri, STR_NONE); }

Term term_blank(Str label, Str scope) { return make(TERM_BLANK, label, scope); }

Term term_literal(Str text, Str datatype) {
  return make(TERM_LITERAL, text,
              !datatype.len || str_eq(datatype, STR(XSD "string")) ? STR_NONE : datatype);
}

Term term_tagged(Str text, Str language) { return make(TERM_TAGGED, text, language); }

bool term_spellings_eq(const Term *a, const Term *b) {
  if (a->kind != b->kind || a->tag.len != b->tag.len || !text_equal(a->text, b->text)) return false;
  return !a->tag.len || bytes_equal(a->tag.ptr, b->tag.ptr, a->tag.len) ||
         (a->kind == TERM_TAGGED && str_eq_nocase(a->tag, b->tag));
}

Str term_datatype(const Term *literal) {
  if (literal->kind == TERM_TAGGED) return STR(RDF "langString");
  return literal->tag.len ? literal->tag : STR(XSD "string");
}

const Term *term_copy(Arena *arena, const Term *term) {
  Term copy = *term;
  copy.text = arena_str(arena, term->text);
  copy.tag = term->tag.len ? arena_str(arena, term->tag) : STR_NONE;
  return term_new(arena, copy);
}

Quad quad_copy(Arena *arena, const Quad *quad) {
  Quad copy = *quad;
  const Term **terms[] = {&copy.triple.subject, &copy.triple.predicate, &copy.triple.object,
                          &copy.graph};
  for (size_t i = 0; i < COUNT_OF(terms); i++)
    if (*terms[i]) *terms[i] = term_copy(arena, *terms[i]);
  return copy;
}

bool language_is_valid(Str tag) {
  for (bool first = true; tag.ptr; first = false) {
    Str part = str_cut(&tag, '-');
    if (!part.len) return false;
    for (size_t i = 0; i < part.len; i++)
      if (first ? !is_letter(part.ptr[i]) : !is_alnum(part.ptr[i])) return false;
    if (!tag.ptr) return true;
  }
  return false;
}

// An entry has half of the hash, so that only a likely term is fetched, and none when it grows.
static uint64_t *probe(const TermSet *set, uint32_t hash, const Term *term) {
  for (size_t i = hash;; i++) {
    uint64_t *entry = &set->index[i & (set->cap - 1)];
    if (!*entry ||
        (*entry >> 32 == hash && term && term_eq(set->terms.items[(uint32_t)*entry - 1], term)))
      return entry;
  }
}

static void grow(TermSet *set) {
  TermSet old = *set;
  set->cap = set->cap ? set->cap * 2 : 16;
  set->index = mem_zeroed(set->cap, sizeof *set->index);
  for (size_t i = 0; i < old.cap; i++)
    if (old.index[i]) *probe(set, (uint32_t)(old.index[i] >> 32), NULL) = old.index[i];
  free(old.index);
}

size_t term_set_add(TermSet *set, const Term *term) {
  if (set->terms.len * 2 >= set->cap) grow(set);
  uint64_t *entry = probe(set, (uint32_t)term->hash, term);
  if (!*entry) {
    vec_push(&set->terms, term);
    *entry = term->hash << 32 | set->terms.len;
  }
  return (uint32_t)*entry - 1;
}

size_t term_set_find(const TermSet *set, const Term *term) {
  return set->terms.len ? (size_t)(uint32_t)*probe(set, (uint32_t)term->hash, term) - 1
                        : TERM_ABSENT;
}

void term_set_clear(TermSet *set) {
  if (!set->terms.len) return;
  // One large use must not make every later small one pay to wipe its index.
  if (set->cap > 16 * set->terms.len)
    term_set_free(set);
  else
    memset(set->index, 0, set->cap * sizeof *set->index);
  set->terms.len = 0;
}

void term_set_free(TermSet *set) {
  vec_free(&set->terms);
  free(set->index);
  *set = (TermSet){0};
}
