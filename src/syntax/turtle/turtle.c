#include "syntax/turtle/turtle.h"

#include "syntax/turtle/forms.h"

// Of namespaces, from one document to the next.
#define MOST_KEPT (64 * KIB)

struct Turtle {
  Scope scope;
  Forms forms;
  Trace trace;
};

Turtle *turtle_new(void) { return NEW(Turtle); }

static void forget(Turtle *turtle) {
  forms_free(&turtle->forms);
  arena_free(&turtle->scope.arena);
  turtle->scope.prefixes = (Map){0};
}

void turtle_free(Turtle *turtle) {
  if (!turtle) return;
  forget(turtle);
  buf_free(&turtle->scope.base);
  vec_free(&turtle->trace.mentions);
  vec_free(&turtle->trace.bindings);
  free(turtle);
}

void turtle_start(Turtle *turtle, Format format, Str base) {
  Scope *scope = &turtle->scope;
  size_t kept = scope->arena.size;
  for (size_t i = 0; i < scope->prefixes.cap; i++) {
    Buf *namespace = scope->prefixes.entries[i].value;
    if (!namespace) continue;
    namespace->len = 0;
    kept += namespace->cap;
  }
  if (kept > MOST_KEPT) forget(turtle);
  bool is_lines = format == FORMAT_NQUADS || format == FORMAT_NTRIPLES;
  scope->dialect = is_lines ? DIALECT_LINES : DIALECT_OPEN;
  scope->blanks = 0;
  scope->reserve = EXPANSION_RESERVE;
  scope_declare(scope, &scope->base, is_lines ? STR_NONE : base);
}

NOINLINE static bool read_generally(Turtle *turtle, Piece *piece, size_t *spent) {
  Trace *trace = forms_would_learn(&turtle->forms) ? &turtle->trace : NULL;
  const char *start = piece->text.ptr;
  size_t before = piece->quads->len;
  Dialect dialect = turtle->scope.dialect;
  if (!grammar_read(&turtle->scope, piece, trace, spent)) return false;
  forms_learn(&turtle->forms, &(Example){str_between(start, piece->text.ptr), dialect, trace,
                                         piece->quads, before, *spent});
  return true;
}

bool turtle_read(Turtle *turtle, Piece *piece) {
  Scope *scope = &turtle->scope;
  size_t size = piece->text.len;
  size_t spent = 0;
  if (!forms_match(&turtle->forms, scope, piece, &spent) && !read_generally(turtle, piece, &spent))
    return false;
  scope->reserve =
      MIN(scope->reserve + expansion_allowed(size - piece->text.len) - spent, EXPANSION_RESERVE);
  return true;
}
