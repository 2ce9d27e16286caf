// One tokenizer for SPARQL and its windows. Keywords are just words: the parser tells them by
// position, so ex:windowStep, ?range and "STREAM" are ordinary.
#pragma once

#include "base/arena.h"

typedef enum {
  TOKEN_END,
  TOKEN_BAD, // `text` says what is wrong
  TOKEN_WORD,
  TOKEN_SYMBOL,
  TOKEN_IRI,
  TOKEN_PREFIXED, // `prefix` and `text`
  TOKEN_BLANK,
  TOKEN_VARIABLE,
  TOKEN_STRING,
  TOKEN_LANGUAGE,
  TOKEN_INTEGER,
  TOKEN_DECIMAL,
  TOKEN_DOUBLE,
} TokenKind;

typedef struct {
  TokenKind kind;
  Str raw;
  Str text; // without its quotes, sigil and escapes
  Str prefix;
} Token;

// The first token of `input`, which is valid UTF-8.
Token lexer_next(Str input, Arena *arena);
