// RDF terms as they are spelled. A Term borrows its text.
#pragma once

#include "base/arena.h"
#include "base/hash.h"
#include "base/vec.h"

typedef enum { TERM_BLANK = 1, TERM_IRI, TERM_LITERAL, TERM_TAGGED } TermKind;

typedef struct {
  Str text;
  // A literal's datatype (empty for xsd:string), a tagged literal's language, or a blank node's
  // scope, which keeps equal labels apart.
  Str tag;
  uint64_t hash;
  TermKind kind;
} Term;

typedef struct {
  const Term *subject, *predicate, *object;
} Triple;

typedef struct {
  Triple triple;     // all NULL in a quad that only says that its graph exists
  const Term *graph; // NULL for the default graph
} Quad;

typedef VEC(Quad) Quads;

Term term_iri(Str iri);
Term term_blank(Str label, Str scope);
Term term_literal(Str text, Str datatype);
Term term_tagged(Str text, Str language);

// Makes many terms that differ only in their text.
typedef struct {
  Str tag;
  uint64_t seed;
  TermKind kind;
} TermMould;

TermMould term_mould(const Term *like);

static inline Term term_cast(const TermMould *mould, Str text) {
  return (Term){text, mould->tag, hash_bytes(text, mould->seed), mould->kind};
}

// Language tags compare without regard to case.
bool term_spellings_eq(const Term *a, const Term *b);
static inline bool term_eq(const Term *a, const Term *b) {
  return a == b || (a->hash == b->hash && term_spellings_eq(a, b));
}

static inline bool term_is_iri(const Term *term, Str iri) {
  return term->kind == TERM_IRI && str_eq(term->text, iri);
}
static inline bool term_is_literal(const Term *term) { return term->kind >= TERM_LITERAL; }

// A literal's datatype IRI, including xsd:string and rdf:langString.
Str term_datatype(const Term *literal);

// Puts the term in the arena. It still borrows its text.
static inline const Term *term_new(Arena *arena, Term term) {
  Term *placed = arena_alloc(arena, sizeof term);
  *placed = term;
  return placed;
}

// The same as term_new of term_cast, without the copy, which would stall the processor.
static inline const Term *term_cast_in(Arena *arena, const TermMould *mould, Str text) {
  Term *term = arena_alloc(arena, sizeof *term);
  term->hash = hash_bytes(text, mould->seed);
  term->text = text;
  term->tag = mould->tag;
  term->kind = mould->kind;
  return term;
}

// Puts the term and its text in the arena.
const Term *term_copy(Arena *arena, const Term *term);

// The same for each term that the quad has.
Quad quad_copy(Arena *arena, const Quad *quad);

// Whether the text has the form of a BCP 47 tag.
bool language_is_valid(Str tag);

// Numbers distinct terms from 0 in the order they are met, borrowing them. All zeros is empty.
typedef struct {
  VEC(const Term *) terms;
  uint64_t *index; // the low half of each is 1 + a term's number, or 0
  size_t cap;
} TermSet;

#define TERM_ABSENT SIZE_MAX

size_t term_set_add(TermSet *set, const Term *term);
size_t term_set_find(const TermSet *set, const Term *term);
void term_set_clear(TermSet *set);
void term_set_free(TermSet *set);
