#include "syntax/turtle.h"

#include "base/map.h"
#include "base/utf8.h"
#include "rdf/iri.h"
#include "syntax/turtle_guard.h"

#include <serd/serd.h>
#include <stdio.h>

// serd keeps memory for every N-Quads line until its reader is freed.
#define STATEMENTS_PER_READER 1000

struct Turtle {
  SerdSyntax syntax;
  Arena arena; // for the base and the prefixes
  Str base;
  Map prefixes; // of Str
  SerdReader *reader;
  size_t statements;
  size_t reserve_used; // by statements that expanded to more than they may
  Buf copy;

  // While a statement is being read.
  Piece *piece;
  Str statement;
  size_t budget;
  bool failed;
  Quad last;
};

Turtle *turtle_new(Format format, Str base) {
  Turtle *turtle = NEW(Turtle);
  turtle->syntax = format == FORMAT_NQUADS || format == FORMAT_NTRIPLES ? SERD_NQUADS : SERD_TRIG;
  turtle->base = arena_str(&turtle->arena, base);
  return turtle;
}

void turtle_free(Turtle *turtle) {
  if (!turtle) return;
  serd_reader_free(turtle->reader);
  arena_free(&turtle->arena);
  buf_free(&turtle->copy);
  free(turtle);
}

static Str text_of(const SerdNode *node) { return (Str){(const char *)node->buf, node->n_bytes}; }

// serd does not say where a term stood, so the fault is put at its first occurrence.
static void refuse(Turtle *turtle, Str text, const char *problem) {
  if (turtle->failed) return;
  turtle->failed = true;
  const char *found = str_find(turtle->statement, text);
  turtle->piece->fault = found ? found : turtle->statement.ptr;
  error_set(turtle->piece->err, ERROR_INVALID, "'%.*s' %s", STR_SHORT(text), problem);
}

static size_t memory_of(const Turtle *turtle) {
  return turtle->piece->arena->size + turtle->arena.size;
}

static Str expand(Turtle *turtle, const SerdNode *node, Arena *arena) {
  Str text = text_of(node);
  Str iri = STR_NONE;
  if (node->type == SERD_CURIE) {
    Str local = text;
    const Str *namespace = map_get(&turtle->prefixes, str_cut(&local, ':'));
    if (namespace)
      iri = arena_concat(arena, *namespace, local);
    else
      refuse(turtle, text, "has a prefix that is not declared");
  } else {
    iri = iri_resolve(arena, turtle->base, arena_str(arena, text));
  }
  if (memory_of(turtle) > turtle->budget + EXPANSION_RESERVE - turtle->reserve_used)
    refuse(turtle, text, "and its like expand to far more than the text's size");
  if (!iri_is_absolute(iri)) refuse(turtle, text, "is not a valid absolute IRI");
  return iri;
}

static Term blank(Turtle *turtle, Str label) {
  Arena *arena = turtle->piece->arena;
  if (label.ptr[0] == GUARD_LABEL_MARK)
    return term_blank(arena_str(arena, str_from(label, 1)), STR_NONE);
  // Each reader numbers from 1, so the statement tells invented labels apart.
  Str scope = {arena_copy(arena, &turtle->statements, sizeof(size_t)), sizeof(size_t)};
  return term_blank(arena_str(arena, label), scope);
}

// Consecutive quads mostly share their graph and subject, and then share the Term too.
static const Term *resource(Turtle *turtle, const SerdNode *node, const Term *previous) {
  Arena *arena = turtle->piece->arena;
  Term term = node->type == SERD_BLANK ? blank(turtle, text_of(node))
                                       : term_iri(expand(turtle, node, arena));
  return previous && term_eq(previous, &term) ? previous : term_new(arena, term);
}

static bool is_given(const SerdNode *node) { return node && node->type != SERD_NOTHING; }

static const Term *literal(Turtle *turtle, const SerdNode *node, const SerdNode *datatype,
                           const SerdNode *language) {
  Arena *arena = turtle->piece->arena;
  Str text = arena_str(arena, text_of(node));
  if (utf8_find_invalid(text))
    refuse(turtle, STR("\\u"), "escapes something that is not a character");
  if (is_given(language) && !language_is_valid(text_of(language)))
    refuse(turtle, text_of(language), "is not a language tag");
  if (is_given(language))
    return term_new(arena, term_tagged(text, arena_str(arena, text_of(language))));
  return term_new(
      arena, term_literal(text, is_given(datatype) ? expand(turtle, datatype, arena) : STR_NONE));
}

static SerdStatus status_of(const Turtle *turtle) {
  return turtle->failed ? SERD_ERR_BAD_SYNTAX : SERD_SUCCESS;
}

static SerdStatus on_statement(void *self, UNUSED SerdStatementFlags flags, const SerdNode *graph,
                               const SerdNode *subject, const SerdNode *predicate,
                               const SerdNode *object, const SerdNode *datatype,
                               const SerdNode *language) {
  Turtle *turtle = self;
  if (turtle->failed) return status_of(turtle);
  Quad *quad = &turtle->last;
  quad->graph = is_given(graph) ? resource(turtle, graph, quad->graph) : NULL;
  quad->triple.subject = resource(turtle, subject, quad->triple.subject);
  quad->triple.predicate = resource(turtle, predicate, NULL);
  quad->triple.object = object->type == SERD_LITERAL ? literal(turtle, object, datatype, language)
                                                     : resource(turtle, object, NULL);
  vec_push(turtle->piece->quads, *quad);
  return status_of(turtle);
}

static SerdStatus on_base(void *self, const SerdNode *iri) {
  Turtle *turtle = self;
  turtle->base = expand(turtle, iri, &turtle->arena);
  return status_of(turtle);
}

static SerdStatus on_prefix(void *self, const SerdNode *name, const SerdNode *iri) {
  Turtle *turtle = self;
  const Str *known = map_get(&turtle->prefixes, text_of(name));
  if (known && str_eq(*known, text_of(iri))) return SERD_SUCCESS; // as in every message of a stream
  Str namespace = expand(turtle, iri, &turtle->arena);
  map_put(&turtle->prefixes, &turtle->arena, arena_str(&turtle->arena, text_of(name)),
          arena_copy(&turtle->arena, &namespace, sizeof namespace));
  return status_of(turtle);
}

static SerdStatus on_error(void *self, const SerdError *error) {
  Turtle *turtle = self;
  if (turtle->failed) return SERD_SUCCESS;
  turtle->failed = true;
  char message[200];
  // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): serd has started it
  vsnprintf(message, sizeof message, error->fmt, *error->args);
  error_set(turtle->piece->err, ERROR_INVALID, "%.*s", STR_ARG(str_trim(str_of(message))));
  Str rest = turtle->statement;
  Str line = str_cut(&rest, '\n');
  for (unsigned i = 1; i < error->line && rest.ptr; i++) line = str_cut(&rest, '\n');
  turtle->piece->fault = line.ptr + MIN(line.len, error->col - (error->line == 1 && error->col));
  return SERD_SUCCESS;
}

static void renew_reader(Turtle *turtle) {
  serd_reader_free(turtle->reader);
  turtle->reader =
      serd_reader_new(turtle->syntax, turtle, NULL, on_base, on_prefix, on_statement, NULL);
  serd_reader_set_strict(turtle->reader, true);
  serd_reader_set_error_sink(turtle->reader, on_error, turtle);
}

// Whether nothing but comments and space is left.
static bool is_empty(Str text) {
  while (text.ptr) {
    Str line = str_trim(str_cut(&text, '\n'));
    while (line.ptr) {
      Str part = str_trim(str_cut(&line, '\r')); // which ends a comment too
      if (part.len && part.ptr[0] != '#') return false;
    }
  }
  return true;
}

bool turtle_read(Turtle *turtle, Piece *piece) {
  turtle->copy.len = 0;
  bool is_quad = false;
  const char *end = turtle_guard(piece, &turtle->copy, &is_quad);
  if (!end) return false;
  // Standard input has no name to tell N-Quads from TriG; its first quad does.
  bool switches = is_quad && turtle->syntax != SERD_NQUADS && !turtle->prefixes.count;
  if (switches) turtle->syntax = SERD_NQUADS;
  if (turtle->statements++ % STATEMENTS_PER_READER == 0 || switches) renew_reader(turtle);
  turtle->piece = piece;
  turtle->statement = str_between(piece->text.ptr, end);
  turtle->budget = memory_of(turtle) + expansion_allowed(turtle->statement.len);
  turtle->last = (Quad){0};
  buf_add_char(&turtle->copy, '\n');
  if (!is_empty(turtle->statement) &&
      serd_reader_read_string(turtle->reader, (const uint8_t *)buf_text(&turtle->copy)) !=
          SERD_SUCCESS) {
    Str rest = turtle->statement;
    refuse(turtle, str_trim(str_cut(&rest, '\n')), "does not start a valid statement");
  }
  if (turtle->failed && piece->fault == end && end == str_end(piece->text) &&
      !is_one_of(end[-1], ".}"))
    error_set(piece->err, ERROR_TRUNCATED, "the input ends in the middle of a statement");
  if (turtle->failed) return false;
  size_t owed = turtle->reserve_used + memory_of(turtle);
  turtle->reserve_used = MIN(owed - MIN(owed, turtle->budget), EXPANSION_RESERVE);
  piece->lines = str_count(turtle->statement, '\n');
  piece->text = str_between(end, str_end(piece->text));
  return true;
}
