// Triple patterns, with their blank nodes, collections and property paths.
#include "query/parser.h"

#include "rdf/vocab.h"

typedef struct {
  Var var;
  size_t block;
} BlankLabel;

static Path *path_new(QueryParser *p, PathKind kind, const Path *left, const Path *right) {
  parser_count_part(p);
  return arena_copy(p->arena, &(Path){kind, .left = left, .right = right}, sizeof(Path));
}

static bool sees_a(const QueryParser *p) {
  return p->token.kind == TOKEN_WORD && str_is(p->token.text, "a");
}

static const Term *parse_link(QueryParser *p) {
  if (!sees_a(p)) return parse_iri(p);
  parser_advance(p);
  return parser_iri_term(p, STR(RDF "type"));
}

static const Path *parse_negated_set(QueryParser *p) {
  Path *forward = path_new(p, PATH_NEGATED, NULL, NULL);
  Path *backward = path_new(p, PATH_NEGATED, NULL, NULL);
  bool bracketed = parser_accept(p, "(");
  for (bool more = !bracketed || !parser_sees(p, ")"); more;
       more = bracketed && parser_accept(p, "|")) {
    Path *side = parser_accept(p, "^") ? backward : forward;
    const Term *link = parse_link(p);
    arena_push(p->arena, &side->excluded, link);
  }
  if (bracketed) parser_expect(p, ")");
  if (!backward->excluded.len) return forward;
  const Path *inverse = path_new(p, PATH_INVERSE, backward, NULL);
  return forward->excluded.len ? path_new(p, PATH_ALTERNATIVE, forward, inverse) : inverse;
}

static const Path *parse_path(QueryParser *p);

static const Path *parse_path_primary(QueryParser *p) {
  if (parser_accept(p, "!")) return parse_negated_set(p);
  if (parser_accept(p, "(") && parser_descend(p)) {
    const Path *inner = parse_path(p);
    parser_ascend(p);
    parser_expect(p, ")");
    return inner;
  }
  Path *link = ARENA_NEW(p->arena, Path);
  link->iri = parse_link(p);
  return link;
}

static const Path *parse_path_step(QueryParser *p) {
  bool inverse = parser_accept(p, "^");
  const Path *path = parse_path_primary(p);
  bool signs_number = p->token.kind == TOKEN_SYMBOL && is_digit(p->token.raw.ptr[1]);
  if (parser_accept(p, "?"))
    path = path_new(p, PATH_ZERO_OR_ONE, path, NULL);
  else if (parser_accept(p, "*"))
    path = path_new(p, PATH_ZERO_OR_MORE, path, NULL);
  else if (!signs_number && parser_accept(p, "+"))
    path = path_new(p, PATH_ONE_OR_MORE, path, NULL);
  return inverse ? path_new(p, PATH_INVERSE, path, NULL) : path;
}

static const Path *parse_path_sequence(QueryParser *p) {
  const Path *path = parse_path_step(p);
  while (parser_accept(p, "/")) path = path_new(p, PATH_SEQUENCE, path, parse_path_step(p));
  return path;
}

static const Path *parse_path(QueryParser *p) {
  const Path *path = parse_path_sequence(p);
  while (parser_accept(p, "|")) path = path_new(p, PATH_ALTERNATIVE, path, parse_path_sequence(p));
  return path;
}

// In a template a blank node is new for each solution; in a pattern it is a variable.
static Atom new_blank(QueryParser *p) {
  Var var = parser_hidden_variable(p);
  if (!p->in_template) {
    arena_push(p->arena, &p->query->blanks, var);
    return (Atom){.var = var};
  }
  return (Atom){.term = term_new(p->arena, term_blank(p->query->variables.items[var], STR_NONE))};
}

static Atom parse_labelled_blank(QueryParser *p) {
  Token token = p->token;
  parser_advance(p);
  if (p->in_template) return (Atom){.term = term_new(p->arena, term_blank(token.text, STR_NONE))};
  BlankLabel *label = map_get(&p->blanks, token.text);
  if (!label) {
    label = ARENA_NEW(p->arena, BlankLabel);
    *label = (BlankLabel){new_blank(p).var, p->block};
    map_put(&p->blanks, p->arena, token.text, label);
  }
  if (label->block != p->block)
    parser_refuse(p, token.raw.ptr, "%.*s is used in another block of triples; use a variable",
                  STR_SHORT(token.raw));
  return (Atom){.var = label->var};
}

static void add(QueryParser *p, TriplePatterns *out, TriplePattern triple) {
  parser_count_part(p);
  arena_push(p->arena, out, triple);
}

static Atom parse_node(QueryParser *p, TriplePatterns *out);

static bool sees_verb(const QueryParser *p) {
  return p->token.kind == TOKEN_VARIABLE || parser_sees_iri(p) || sees_a(p) ||
         (!p->in_template && (parser_sees(p, "^") || parser_sees(p, "!") || parser_sees(p, "(")));
}

static void parse_property(QueryParser *p, Atom subject, TriplePatterns *out) {
  TriplePattern triple = {.subject = subject};
  if (!sees_verb(p)) parser_expected(p, "a predicate");
  if (p->token.kind == TOKEN_VARIABLE)
    triple.predicate.var = parse_variable(p);
  else if (p->in_template)
    triple.predicate.term = parse_link(p);
  else
    triple.path = parse_path(p);
  if (triple.path && triple.path->kind == PATH_LINK)
    triple = (TriplePattern){subject, .predicate.term = triple.path->iri};
  do {
    triple.object = parse_node(p, out);
    add(p, out, triple);
  } while (parser_accept(p, ","));
}

static void parse_properties(QueryParser *p, Atom subject, TriplePatterns *out) {
  parse_property(p, subject, out);
  while (parser_accept(p, ";"))
    if (sees_verb(p)) parse_property(p, subject, out);
}

static Atom parse_collection(QueryParser *p, TriplePatterns *out) {
  Atom nil = {.term = parser_iri_term(p, STR(RDF "nil"))};
  Atom head = parser_accept(p, ")") ? nil : new_blank(p);
  for (Atom cell = head; cell.term != nil.term && !p->failed;) {
    Atom first = parse_node(p, out);
    Atom rest = parser_accept(p, ")") ? nil : new_blank(p);
    add(p, out, (TriplePattern){cell, {.term = parser_iri_term(p, STR(RDF "first"))}, first, NULL});
    add(p, out, (TriplePattern){cell, {.term = parser_iri_term(p, STR(RDF "rest"))}, rest, NULL});
    cell = rest;
  }
  return head;
}

static Atom parse_node(QueryParser *p, TriplePatterns *out) {
  if (p->token.kind == TOKEN_BLANK) return parse_labelled_blank(p);
  bool is_collection = parser_accept(p, "(");
  if ((is_collection || parser_accept(p, "[")) && parser_descend(p)) {
    Atom node = is_collection ? parse_collection(p, out) : new_blank(p);
    if (!is_collection && !parser_sees(p, "]")) parse_properties(p, node, out);
    if (!is_collection) parser_expect(p, "]");
    parser_ascend(p);
    return node;
  }
  const Term *constant = parse_constant(p);
  if (constant) return (Atom){.term = constant};
  if (p->token.kind != TOKEN_VARIABLE) parser_expected(p, "a variable, an IRI or a literal");
  return (Atom){.var = parse_variable(p)};
}

bool parser_sees_triples(const QueryParser *p) {
  if (p->token.kind == TOKEN_SYMBOL) return is_one_of(p->token.text.ptr[0], "[(+-");
  return p->token.kind > TOKEN_SYMBOL || parser_sees(p, "true") || parser_sees(p, "false");
}

void parse_triples(QueryParser *p, TriplePatterns *out) {
  size_t before = out->len;
  Atom subject = parse_node(p, out);
  if (out->len == before || sees_verb(p)) parse_properties(p, subject, out);
}
