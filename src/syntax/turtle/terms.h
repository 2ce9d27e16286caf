// The lower half of the grammar: the present token, and the terms that tokens stand for.
#pragma once

#include "syntax/turtle/grammar.h"

// After a failure the token stays TOKEN_BAD, which ends every loop.
typedef struct {
  Scope *scope;
  Trace *trace;
  const Buf *binding; // the last that was used
  Piece *piece;
  Token token;
  const Term *graph;
  size_t depth, spent;
  bool failed;
} Grammar;

static inline Str after_token(const Grammar *t) {
  return str_between(str_end(t->token.raw), str_end(t->piece->text));
}

static inline bool is_lines(const Grammar *t) { return t->scope->dialect == DIALECT_LINES; }

static inline bool is_symbol(const Grammar *t, char symbol) {
  return t->token.kind == TOKEN_SYMBOL && t->token.raw.len == 1 && t->token.raw.ptr[0] == symbol;
}

static inline bool is_iri(const Grammar *t) {
  return t->token.kind == TOKEN_IRI || (t->token.kind == TOKEN_PREFIXED && !is_lines(t));
}

static inline void advance(Grammar *t) {
  if (t->token.kind != TOKEN_BAD) lexer_next(&t->token, after_token(t), t->piece->arena);
}

static inline bool take(Grammar *t, char symbol) {
  return is_symbol(t, symbol) && (advance(t), true);
}

static inline const Term *made(Grammar *t, Term term) { return term_new(t->piece->arena, term); }

// These two fail the statement at the present token, unless it has failed, and return NULL.
PRINTF(3, 4) void *terms_refuse(Grammar *t, ErrorCode code, const char *format, ...);
void *terms_expected(Grammar *t, const char *what);
// Counts memory that the statement has expanded to.
void terms_spend(Grammar *t, size_t bytes);

// The present token as an absolute IRI.
Str terms_iri(Grammar *t);
const Term *terms_new_blank(Grammar *t);
// These two read a term that has no brackets, and pass it.
const Term *terms_resource(Grammar *t, const char *what);
const Term *terms_object(Grammar *t);
