// One tokenizer for SPARQL and the Turtle family. Keywords are just words: a parser tells them by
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

// Reads the first token of `input`; false if it is TOKEN_BAD. Whether strings and IRIs are UTF-8
// is left to the caller.
bool lexer_next(Token *out, Str input, Arena *arena);
