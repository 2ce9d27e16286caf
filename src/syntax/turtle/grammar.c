// Statements, by recursive descent.
#include "syntax/turtle/grammar.h"

#include "base/utf8.h"
#include "rdf/vocab.h"
#include "syntax/json.h"
#include "syntax/turtle/terms.h"

static void state(Grammar *t, const Term *subject, const Term *predicate, const Term *object) {
  terms_spend(t, sizeof(Quad) + 2 * sizeof(Term));
  if (subject) vec_push(t->piece->quads, (Quad){{subject, predicate, object}, t->graph});
}

static void properties(Grammar *t, const Term *subject);

// Reads a term and states it of `subject`, if there is one, before whatever its brackets hold.
static const Term *node(Grammar *t, const Term *subject, const Term *predicate) {
  bool is_list = is_symbol(t, '(');
  if (!is_list && !is_symbol(t, '[')) {
    const Term *term = subject ? terms_object(t) : terms_resource(t, "a subject");
    state(t, subject, predicate, term);
    return term;
  }
  if (++t->depth > MAX_NESTING)
    terms_refuse(t, ERROR_LIMIT, "the text is nested deeper than the limit of %d levels",
                 MAX_NESTING);
  advance(t);
  const Term *nil = is_list ? made(t, term_iri(STR(RDF "nil"))) : NULL;
  const Term *head = is_list && is_symbol(t, ')') ? nil : terms_new_blank(t);
  state(t, subject, predicate, head);
  if (!is_list && !is_symbol(t, ']')) properties(t, head);
  for (const Term *cell = head; is_list && cell != nil && !t->failed;) {
    node(t, cell, made(t, term_iri(STR(RDF "first"))));
    const Term *rest = is_symbol(t, ')') ? nil : terms_new_blank(t);
    state(t, cell, made(t, term_iri(STR(RDF "rest"))), rest);
    cell = rest;
  }
  if (!take(t, is_list ? ')' : ']')) terms_expected(t, "',', ';' or ']'");
  t->depth--;
  return head;
}

static bool is_verb(const Grammar *t) {
  return is_iri(t) || (!is_lines(t) && str_eq(t->token.raw, STR("a")) && !t->failed);
}

static const Term *verb(Grammar *t) {
  if (!is_verb(t)) return terms_expected(t, "a predicate");
  const Term *term = made(t, term_iri(is_iri(t) ? terms_iri(t) : STR(RDF "type")));
  advance(t);
  return term;
}

static void properties(Grammar *t, const Term *subject) {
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
static const Term *triples(Grammar *t) {
  size_t before = t->piece->quads->len;
  bool is_list = is_symbol(t, '(');
  const Term *subject = node(t, NULL, NULL);
  bool stands_alone = !is_list && t->piece->quads->len > before;
  if (!is_list && !stands_alone && is_symbol(t, '{')) return subject;
  if (!stands_alone || is_verb(t)) properties(t, subject);
  return NULL;
}

static void graph(Grammar *t, const Term *name) {
  t->graph = name;
  if (!take(t, '{')) terms_expected(t, "'{'");
  while (!is_symbol(t, '}') && !t->failed)
    if (triples(t) || (!take(t, '.') && !is_symbol(t, '}')))
      terms_expected(t, "',', ';', '.' or '}'");
}

static void free_buf(void *buf) { buf_free(buf); }

static Buf *namespace_of(Grammar *t, Str prefix) {
  Buf *namespace = map_get(&t->scope->prefixes, prefix);
  if (namespace) return namespace;
  arena_defer(&t->scope->arena, free_buf, namespace = ARENA_NEW(&t->scope->arena, Buf));
  map_put(&t->scope->prefixes, &t->scope->arena, arena_str(&t->scope->arena, prefix), namespace);
  return namespace;
}

// Until a byte that no name has, the dot may yet prove to be part of a name or a number.
static void check_dot(Grammar *t) {
  if (!is_symbol(t, '.')) terms_expected(t, "'.'");
  Str rest = after_token(t);
  for (const char *at = rest.ptr; at < str_end(rest); at++)
    if (is_space(*at) || (!is_alnum(*at) && !(*at & 0x80) && !is_one_of(*at, ".:_-+%\\"))) return;
  if (!t->piece->last)
    terms_refuse(t, ERROR_TRUNCATED, "the input ends in the middle of a statement");
}

void scope_declare(Scope *scope, Buf *binding, Str iri) {
  binding->len = 0;
  buf_add(binding, iri);
  if (binding != &scope->base) scope->dialect = DIALECT_TRIG;
}

static void directive(Grammar *t, bool is_prefix) {
  bool has_dot = t->token.kind == TOKEN_LANGUAGE;
  advance(t);
  Str prefix = t->token.prefix;
  if (is_prefix && (t->token.kind != TOKEN_PREFIXED || t->token.text.len))
    terms_expected(t, "a prefix and a colon");
  if (is_prefix) advance(t);
  if (t->token.kind != TOKEN_IRI) terms_expected(t, "an IRI in angle brackets");
  Str iri = terms_iri(t);
  if (has_dot) advance(t), check_dot(t);
  if (t->failed) return;
  Buf *place = is_prefix ? namespace_of(t, prefix) : &t->scope->base;
  scope_declare(t->scope, place, iri);
  if (t->trace) t->trace->declared = place;
}

static bool is_keyword(const Grammar *t, Str word) {
  return t->token.kind == TOKEN_LANGUAGE
             ? str_eq(t->token.text, word)
             : t->token.kind == TOKEN_WORD && str_eq_nocase(t->token.text, word);
}

static void end_quad(Grammar *t, size_t first) {
  if (t->piece->quads->len == first + 1 && t->scope->dialect != DIALECT_TRIG &&
      (t->token.kind == TOKEN_IRI || t->token.kind == TOKEN_BLANK))
    vec_last(t->piece->quads).graph = terms_resource(t, "a graph");
  check_dot(t);
}

// Stops on the statement's last token.
static void statement(Grammar *t) {
  size_t first = t->piece->quads->len;
  const Term *name = NULL;
  if (is_lines(t)) {
    const Term *subject = terms_resource(t, "a subject");
    const Term *predicate = verb(t);
    state(t, subject, predicate, terms_object(t));
    end_quad(t, first);
  } else if (is_keyword(t, STR("prefix")) || is_keyword(t, STR("base"))) {
    directive(t, is_keyword(t, STR("prefix")));
  } else if (t->token.kind == TOKEN_WORD && is_keyword(t, STR("graph"))) {
    advance(t);
    bool is_anonymous = take(t, '[');
    if (is_anonymous && !take(t, ']')) terms_expected(t, "']'");
    graph(t, is_anonymous ? terms_new_blank(t) : terms_resource(t, "a graph's name"));
  } else if (is_symbol(t, '{') || (name = triples(t))) {
    graph(t, name);
  } else {
    end_quad(t, first);
  }
}

const char *find_bad_byte(Str text) {
  const char *bad = utf8_find_invalid(text);
  return bad ? bad : memchr(text.ptr, '\0', text.len);
}

static void check_bytes(Grammar *t, Str text) {
  const char *bad = find_bad_byte(text);
  if (!bad) return;
  error_set(t->piece->err, ERROR_INVALID,
            *bad ? NOT_UTF8 : "a NUL byte must be written as \\u0000");
  t->piece->fault = bad;
  t->failed = true;
}

// Only a long string goes on past the end of a line, so no other fault that one follows can mend.
static void explain_failure(Grammar *t) {
  Piece *piece = t->piece;
  Str rest = str_between(piece->fault, str_end(piece->text));
  bool is_long = str_starts(rest, STR("\"\"\"")) || str_starts(rest, STR("'''"));
  const char *line_end = is_long && !t->token.raw.len ? NULL : memchr(rest.ptr, '\n', rest.len);
  if (line_end || piece->last)
    check_bytes(t, str_between(piece->text.ptr, line_end ? line_end : str_end(rest)));
  else if (piece->err->code != ERROR_LIMIT)
    piece->err->code = ERROR_TRUNCATED;
}

bool grammar_read(Scope *scope, Piece *piece, Trace *trace, size_t *spent) {
  size_t quads = piece->quads->len;
  size_t blanks = scope->blanks;
  Grammar *t = &(Grammar){scope, trace, .piece = piece, .token = {TOKEN_END, {piece->text.ptr, 0}}};
  if (trace) trace->mentions.len = trace->bindings.len = 0;
  if (trace) trace->declared = NULL;
  advance(t);
  if (t->token.kind != TOKEN_END || !piece->last) statement(t);
  Str read = str_between(piece->text.ptr, str_end(t->token.raw));
  if (t->failed)
    explain_failure(t);
  else
    check_bytes(t, read);
  if (t->failed) {
    piece->quads->len = quads;
    t->scope->blanks = blanks;
    return false;
  }
  *spent = t->spent;
  piece->lines = str_count(read, '\n');
  piece->text = str_from(piece->text, read.len);
  return true;
}
