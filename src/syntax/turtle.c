// Recursive descent. After a failure the token stays TOKEN_BAD, which ends every loop.
#include "syntax/turtle.h"

#include "base/map.h"
#include "base/utf8.h"
#include "rdf/iri.h"
#include "rdf/vocab.h"
#include "syntax/json.h"
#include "syntax/lexer.h"

struct Turtle {
  bool is_lines; // N-Triples or N-Quads
  Buf base;
  Arena arena;
  Map prefixes; // of Buf
  size_t blanks;
  size_t reserve; // what is left of it, for statements that expand to more than they may

  // While a statement is being read.
  Piece *piece;
  Token token;
  const Term *graph;
  size_t depth, spent;
  bool failed;
};

Turtle *turtle_new(Format format, Str base) {
  Turtle *turtle = NEW(Turtle);
  turtle->is_lines = format == FORMAT_NQUADS || format == FORMAT_NTRIPLES;
  turtle->reserve = EXPANSION_RESERVE;
  if (!turtle->is_lines) buf_add(&turtle->base, base);
  return turtle;
}

void turtle_free(Turtle *turtle) {
  if (!turtle) return;
  arena_free(&turtle->arena);
  buf_free(&turtle->base);
  free(turtle);
}

static Str after_token(const Turtle *t) {
  return str_between(str_end(t->token.raw), str_end(t->piece->text));
}

static bool is_symbol(const Turtle *t, char symbol) {
  return t->token.kind == TOKEN_SYMBOL && t->token.raw.len == 1 && t->token.raw.ptr[0] == symbol;
}

PRINTF(3, 4) static void *refuse(Turtle *t, ErrorCode code, const char *format, ...) {
  if (t->failed) return NULL;
  va_list args;
  va_start(args, format);
  error_vset(t->piece->err, code, format, args);
  va_end(args);
  t->piece->fault = t->token.raw.ptr;
  t->token.kind = TOKEN_BAD;
  t->failed = true;
  return NULL;
}

static size_t budget(const Turtle *t) {
  return t->reserve + expansion_allowed((size_t)(str_end(t->token.raw) - t->piece->text.ptr));
}

static void spend(Turtle *t, size_t bytes) {
  if ((t->spent += bytes) > t->reserve && t->spent > budget(t))
    refuse(t, ERROR_LIMIT, "'%.*s' and its like expand to far more than the text's size",
           STR_SHORT(t->token.raw));
}

static void advance(Turtle *t) {
  if (t->token.kind != TOKEN_BAD) lexer_next(&t->token, after_token(t), t->piece->arena);
}

static bool take(Turtle *t, char symbol) { return is_symbol(t, symbol) && (advance(t), true); }

static void *expected(Turtle *t, const char *what) {
  if (t->token.kind == TOKEN_END)
    return refuse(t, ERROR_TRUNCATED, "the input ends in the middle of a statement");
  if (t->token.kind == TOKEN_BAD) return refuse(t, ERROR_INVALID, "%.*s", STR_ARG(t->token.text));
  if (is_symbol(t, '<'))
    return refuse(t, ERROR_INVALID, "this IRI is not closed, or has a character that no IRI may");
  return refuse(t, ERROR_INVALID, "expected %s, not '%.*s'", what, STR_SHORT(t->token.raw));
}

static bool is_iri(const Turtle *t) {
  return t->token.kind == TOKEN_IRI || (t->token.kind == TOKEN_PREFIXED && !t->is_lines);
}

// The present token as an absolute IRI.
static Str expand(Turtle *t) {
  const Token *token = &t->token;
  Arena *arena = t->piece->arena;
  if (!is_iri(t)) return expected(t, "an IRI"), STR("");
  if (token->kind == TOKEN_PREFIXED) {
    const Buf *namespace = map_get(&t->prefixes, token->prefix);
    if (namespace) spend(t, namespace->len);
    if (namespace) return arena_concat(arena, buf_str(namespace), token->text);
    refuse(t, ERROR_INVALID, "'%.*s' has a prefix that is not declared", STR_SHORT(token->raw));
    return STR("");
  }
  if (iri_has_scheme(token->text)) return arena_str(arena, token->text);
  spend(t, t->base.len);
  Str iri = iri_resolve(arena, buf_str(&t->base), token->text);
  if (!iri_is_absolute(iri))
    refuse(t, ERROR_INVALID, "'%.*s' is not a valid absolute IRI", STR_SHORT(token->text));
  return iri;
}

static const Term *made(Turtle *t, Term term) { return term_new(t->piece->arena, term); }

static const Term *new_blank(Turtle *t) {
  return made(t, term_blank(arena_printf(t->piece->arena, "b%zu", ++t->blanks), STR("unlabelled")));
}

static const Term *resource(Turtle *t, const char *what) {
  if (!is_iri(t) && t->token.kind != TOKEN_BLANK) return expected(t, what);
  const Term *term =
      made(t, is_iri(t) ? term_iri(expand(t))
                        : term_blank(arena_str(t->piece->arena, t->token.text), STR_NONE));
  advance(t);
  return term;
}

static const Term *quoted(Turtle *t) {
  Arena *arena = t->piece->arena;
  Str text = arena_str(arena, t->token.text);
  advance(t);
  Term term;
  if (t->token.kind == TOKEN_LANGUAGE) {
    term = term_tagged(text, arena_str(arena, t->token.text));
  } else if (t->token.kind == TOKEN_SYMBOL && str_eq(t->token.raw, STR("^^"))) {
    advance(t);
    term = term_literal(text, expand(t));
  } else {
    return made(t, term_literal(text, STR_NONE));
  }
  advance(t);
  return made(t, term);
}

// A number or a boolean.
static const Term *bare(Turtle *t) {
  static const Str datatypes[] = {[TOKEN_WORD] = STR_INIT(XSD "boolean"),
                                  [TOKEN_INTEGER] = STR_INIT(XSD "integer"),
                                  [TOKEN_DECIMAL] = STR_INIT(XSD "decimal"),
                                  [TOKEN_DOUBLE] = STR_INIT(XSD "double")};
  const char *start = t->token.raw.ptr;
  bool is_boolean = str_eq(t->token.raw, STR("true")) || str_eq(t->token.raw, STR("false"));
  bool is_signed = take(t, '-') || take(t, '+');
  if (!is_boolean && (t->token.kind < TOKEN_INTEGER || t->token.raw.ptr != start + is_signed))
    return expected(t, is_signed ? "a number after the sign" : "an object");
  Str text = arena_str(t->piece->arena, str_between(start, str_end(t->token.raw)));
  const Term *term = made(t, term_literal(text, datatypes[t->token.kind]));
  advance(t);
  return term;
}

static const Term *plain_object(Turtle *t) {
  if (t->token.kind == TOKEN_STRING) return quoted(t);
  return t->is_lines || is_iri(t) || t->token.kind == TOKEN_BLANK ? resource(t, "an object")
                                                                  : bare(t);
}

static void state(Turtle *t, const Term *subject, const Term *predicate, const Term *object) {
  spend(t, sizeof(Quad) + 2 * sizeof(Term));
  if (subject) vec_push(t->piece->quads, (Quad){{subject, predicate, object}, t->graph});
}

static void properties(Turtle *t, const Term *subject);

// Reads a term and states it of `subject`, if there is one, before whatever its brackets hold.
static const Term *node(Turtle *t, const Term *subject, const Term *predicate) {
  bool is_list = is_symbol(t, '(');
  if (!is_list && !is_symbol(t, '[')) {
    const Term *term = subject ? plain_object(t) : resource(t, "a subject");
    state(t, subject, predicate, term);
    return term;
  }
  if (++t->depth > MAX_NESTING)
    refuse(t, ERROR_LIMIT, "the text is nested deeper than the limit of %d levels", MAX_NESTING);
  advance(t);
  const Term *nil = is_list ? made(t, term_iri(STR(RDF "nil"))) : NULL;
  const Term *head = is_list && is_symbol(t, ')') ? nil : new_blank(t);
  state(t, subject, predicate, head);
  if (!is_list && !is_symbol(t, ']')) properties(t, head);
  for (const Term *cell = head; is_list && cell != nil && !t->failed;) {
    node(t, cell, made(t, term_iri(STR(RDF "first"))));
    const Term *rest = is_symbol(t, ')') ? nil : new_blank(t);
    state(t, cell, made(t, term_iri(STR(RDF "rest"))), rest);
    cell = rest;
  }
  if (!take(t, is_list ? ')' : ']')) expected(t, "',', ';' or ']'");
  t->depth--;
  return head;
}

static bool is_verb(const Turtle *t) {
  return is_iri(t) || (!t->is_lines && str_eq(t->token.raw, STR("a")) && !t->failed);
}

static const Term *verb(Turtle *t) {
  if (!is_verb(t)) return expected(t, "a predicate");
  const Term *term = made(t, term_iri(is_iri(t) ? expand(t) : STR(RDF "type")));
  advance(t);
  return term;
}

static void properties(Turtle *t, const Term *subject) {
  for (bool more = true; more;) {
    const Term *predicate = verb(t);
    if (!predicate) return;
    do node(t, subject, predicate);
    while (take(t, ','));
    more = is_symbol(t, ';');
    while (is_symbol(t, ';')) advance(t);
    more = more && is_verb(t);
  }
}

// Returns a term that a brace follows, since it names a graph; otherwise reads its triples.
static const Term *triples(Turtle *t) {
  size_t before = t->piece->quads->len;
  bool is_list = is_symbol(t, '(');
  const Term *subject = node(t, NULL, NULL);
  bool stands_alone = !is_list && t->piece->quads->len > before;
  if (!is_list && !stands_alone && is_symbol(t, '{')) return subject;
  if (!stands_alone || is_verb(t)) properties(t, subject);
  return NULL;
}

static void graph(Turtle *t, const Term *name) {
  t->graph = name;
  if (!take(t, '{')) expected(t, "'{'");
  while (!is_symbol(t, '}') && !t->failed)
    if (triples(t) || (!take(t, '.') && !is_symbol(t, '}'))) expected(t, "',', ';', '.' or '}'");
}

static void free_buf(void *buf) { buf_free(buf); }

static Buf *namespace_of(Turtle *t, Str prefix) {
  Buf *namespace = map_get(&t->prefixes, prefix);
  if (namespace) return namespace;
  arena_defer(&t->arena, free_buf, namespace = ARENA_NEW(&t->arena, Buf));
  map_put(&t->prefixes, &t->arena, arena_str(&t->arena, prefix), namespace);
  return namespace;
}

// Until a byte that no name has, the dot may yet prove to be part of a name or a number.
static void check_dot(Turtle *t) {
  if (!is_symbol(t, '.')) expected(t, "'.'");
  Str rest = after_token(t);
  for (const char *at = rest.ptr; at < str_end(rest); at++)
    if (is_space(*at) || (!is_alnum(*at) && !(*at & 0x80) && !is_one_of(*at, ".:_-+%\\"))) return;
  if (!t->piece->last) refuse(t, ERROR_TRUNCATED, "the input ends in the middle of a statement");
}

static void directive(Turtle *t, bool is_prefix) {
  bool has_dot = t->token.kind == TOKEN_LANGUAGE;
  advance(t);
  Str prefix = t->token.prefix;
  if (is_prefix && (t->token.kind != TOKEN_PREFIXED || t->token.text.len))
    expected(t, "a prefix and a colon");
  if (is_prefix) advance(t);
  if (t->token.kind != TOKEN_IRI) expected(t, "an IRI in angle brackets");
  Str iri = expand(t);
  if (has_dot) advance(t), check_dot(t);
  if (t->failed) return;
  Buf *place = is_prefix ? namespace_of(t, prefix) : &t->base;
  place->len = 0;
  buf_add(place, iri);
}

static bool is_keyword(const Turtle *t, Str word) {
  return t->token.kind == TOKEN_LANGUAGE
             ? str_eq(t->token.text, word)
             : t->token.kind == TOKEN_WORD && str_eq_nocase(t->token.text, word);
}

// Standard input has no name to tell N-Quads from TriG, so without prefixes either may be there.
static void end_quad(Turtle *t, size_t first) {
  if (t->piece->quads->len == first + 1 && !t->prefixes.count &&
      (t->token.kind == TOKEN_IRI || t->token.kind == TOKEN_BLANK))
    vec_last(t->piece->quads).graph = resource(t, "a graph");
  check_dot(t);
}

// Stops on the statement's last token.
static void statement(Turtle *t) {
  size_t first = t->piece->quads->len;
  const Term *name = NULL;
  if (t->is_lines) {
    const Term *subject = resource(t, "a subject");
    const Term *predicate = verb(t);
    state(t, subject, predicate, plain_object(t));
    end_quad(t, first);
  } else if (is_keyword(t, STR("prefix")) || is_keyword(t, STR("base"))) {
    directive(t, is_keyword(t, STR("prefix")));
  } else if (t->token.kind == TOKEN_WORD && is_keyword(t, STR("graph"))) {
    advance(t);
    bool is_anonymous = take(t, '[');
    if (is_anonymous && !take(t, ']')) expected(t, "']'");
    graph(t, is_anonymous ? new_blank(t) : resource(t, "a graph's name"));
  } else if (is_symbol(t, '{') || (name = triples(t))) {
    graph(t, name);
  } else {
    end_quad(t, first);
  }
}

static void check_bytes(Turtle *t, Str text) {
  const char *bad = utf8_find_invalid(text);
  const char *nul = memchr(text.ptr, '\0', text.len);
  if (!bad && !nul) return;
  error_set(t->piece->err, ERROR_INVALID, bad ? NOT_UTF8 : "a NUL byte must be written as \\u0000");
  t->piece->fault = bad ? bad : nul;
  t->failed = true;
}

// Only a long string goes on past the end of a line, so no other fault that one follows can mend.
static void explain_failure(Turtle *t) {
  Piece *piece = t->piece;
  Str rest = str_between(piece->fault, str_end(piece->text));
  bool is_long = str_starts(rest, STR("\"\"\"")) || str_starts(rest, STR("'''"));
  const char *line_end = is_long && !t->token.raw.len ? NULL : memchr(rest.ptr, '\n', rest.len);
  if (line_end || piece->last)
    check_bytes(t, str_between(piece->text.ptr, line_end ? line_end : str_end(rest)));
  else if (piece->err->code != ERROR_LIMIT)
    piece->err->code = ERROR_TRUNCATED;
}

bool turtle_read(Turtle *t, Piece *piece) {
  size_t quads = piece->quads->len;
  size_t blanks = t->blanks;
  t->piece = piece;
  t->graph = NULL;
  t->depth = t->spent = t->failed = 0;
  t->token = (Token){TOKEN_END, {piece->text.ptr, 0}};
  advance(t);
  if (t->token.kind != TOKEN_END || !piece->last) statement(t);
  Str read = str_between(piece->text.ptr, str_end(t->token.raw));
  if (t->failed)
    explain_failure(t);
  else
    check_bytes(t, read);
  if (t->failed) {
    piece->quads->len = quads;
    t->blanks = blanks;
    return false;
  }
  t->reserve = MIN(budget(t) - t->spent, EXPANSION_RESERVE);
  piece->lines = str_count(read, '\n');
  piece->text = str_from(piece->text, read.len);
  return true;
}
