#pragma once
// The words, symbols and constants of programs and logs. The first error is kept, and the rest of
// the text then reads as ended.

#include "base/error.h"
#include "base/map.h"
#include "rdf/term.h"

#define MAX_ARITY 32

typedef struct {
  Str text;
  const char *at; // past any space and comments
  const char *previous_end;
  Arena *arena;
  Str base;
  const Map *prefixes; // of Str, or NULL
  bool failed;
  Error *err;
} Scanner;

Scanner scanner_make(Str text, Arena *arena, Error *err);
void scan_move_to(Scanner *s, const char *at);
PRINTF(3, 4) void scan_refuse(Scanner *s, const char *where, const char *format, ...);
void scan_expected(Scanner *s, const char *what);

static inline bool scan_ended(const Scanner *s) { return s->at == str_end(s->text); }
static inline Str scan_rest(const Scanner *s) { return str_between(s->at, str_end(s->text)); }
static inline char scan_peek(const Scanner *s) { return scan_ended(s) ? '\0' : *s->at; }

// `text` is a symbol or a whole word.
bool scan_sees(const Scanner *s, const char *text);
bool scan_accept(Scanner *s, const char *text);
void scan_expect(Scanner *s, const char *text);

// These take nothing and give an empty text or NULL if something else comes next.
Str scan_word(Scanner *s);
// One that starts in lower case.
Str scan_name(Scanner *s);
const Term *scan_constant(Scanner *s);
