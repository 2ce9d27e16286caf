#include "query/locality.h"

// A place that a term certainly has in one of the window's triples.
typedef struct {
  Atom atom;
  const TriplePattern *as_object_of; // NULL for a subject or an element's name, which are pinned
  bool is_key;
} Anchor;

// Patterns whose triples lie in one partition, in each of their solutions.
typedef VEC(Anchor) Piece;
typedef VEC(Piece) Pieces; // none for a pattern that reads no window

typedef VEC(const Expr *) Exprs;

static Pieces survey_pattern(Survey *s, const Pattern *pattern, Source source);

static Pieces give_up(Survey *s, const char *why) {
  if (!s->split->why) s->split->why = why;
  return (Pieces){0};
}

static void pin(Survey *s, const TriplePattern *triple, bool is_object) {
  Pin wanted = {triple->predicate.term, triple->object.term, is_object};
  VEC_EACH(known, &s->split->pins)
    if (known->predicate == wanted.predicate && known->object == wanted.object &&
        known->is_object == is_object)
      return;
  arena_push(s->arena, &s->split->pins, wanted);
}

static bool atom_eq(Atom a, Atom b) {
  return a.term ? b.term && term_eq(a.term, b.term) : !b.term && a.var == b.var;
}

// All of its places, since those from the branches of a UNION hold only one at a time.
static void pin_atom(Survey *s, const Piece *piece, Atom atom) {
  VEC_EACH(anchor, piece)
    if (anchor->as_object_of && atom_eq(anchor->atom, atom)) pin(s, anchor->as_object_of, true);
}

// Any shared term would do, but only these can be expected to stay in one partition.
static bool tie(Survey *s, const Piece *one, const Piece *other) {
  VEC_EACH(a, one) {
    VEC_EACH(b, other) {
      if (!atom_eq(a->atom, b->atom) ||
          (a->as_object_of && b->as_object_of && !(a->is_key && b->is_key)))
        continue;
      pin_atom(s, one, a->atom);
      pin_atom(s, other, a->atom);
      return true;
    }
  }
  return false;
}

static void absorb(Survey *s, Piece *piece, const Piece *other) {
  VEC_EACH(anchor, other) arena_push(s->arena, piece, *anchor);
}

static void add_piece(Survey *s, Pieces *pieces, Piece piece) {
  for (size_t i = pieces->len; i-- > 0;) {
    Piece known = pieces->items[i];
    if (!tie(s, &known, &piece)) continue;
    absorb(s, &known, &piece);
    piece = known;
    vec_remove(pieces, i, 1);
  }
  arena_push(s->arena, pieces, piece);
}

static bool is_key(const Survey *s, const Term *predicate, Source source) {
  for (size_t i = 0; predicate && i < s->query->windows.len; i++)
    if (source.windows >> i & 1 &&
        !term_is_iri(predicate, s->keys[s->query->windows.items[i].input]))
      return false;
  return predicate;
}

static Pieces survey_triples(Survey *s, const Pattern *pattern, Source source) {
  Pieces pieces = {0};
  VEC_EACH(triple, &pattern->triples) {
    if (source.statics) return give_up(s, "a pattern matches windows and static graphs alike");
    if (triple->path)
      return give_up(s, "a property path in a window may lead from one partition to another");
    const Term *predicate = triple->predicate.term;
    pin(s, triple, false);
    s->split->pins_names |= predicate && term_is_iri(predicate, STR(GENERATED_AT_TIME));
    Piece piece = {0};
    arena_push(s->arena, &piece, (Anchor){triple->subject});
    arena_push(s->arena, &piece, (Anchor){triple->object, triple, is_key(s, predicate, source)});
    add_piece(s, &pieces, piece);
  }
  return pieces;
}

static Pieces survey_graph(Survey *s, const Pattern *pattern, Source source) {
  Pieces inner = survey_pattern(s, pattern->left, source);
  if (!source.windows) return inner.len ? give_up(s, "a window stands inside GRAPH") : inner;
  if (source.statics) return give_up(s, "a pattern matches windows and static graphs alike");
  if (pattern_reads_window(pattern->left, (Source){0}))
    return give_up(s, "a window stands inside GRAPH");
  s->split->pins_names = true;
  Piece element = {0};
  arena_push(s->arena, &element, (Anchor){pattern->name});
  VEC_EACH(piece, &inner) absorb(s, &element, piece);
  return (Pieces){arena_copy(s->arena, &element, sizeof element), 1, 1};
}

static bool is_one(Survey *s, const Pieces *pieces) {
  if (pieces->len > 1)
    give_up(s, "it joins window patterns that share neither a subject nor the key");
  return pieces->len == 1;
}

// What may or may not match must be in the partition of the solution that it is tried on.
static void attach(Survey *s, const Pieces *pieces, Pieces dependent) {
  VEC_EACH(piece, &dependent)
    if (!is_one(s, pieces) || !tie(s, pieces->items, piece))
      give_up(s, "an OPTIONAL, MINUS or EXISTS in a window shares neither a subject nor the key "
                 "with the window patterns before it");
}

static void find_exists(const Expr *expr, Exprs *found) {
  if (!expr) return;
  if (expr->kind == EXPR_EXISTS) vec_push(found, expr);
  VEC_EACH(arg, &expr->args) find_exists(*arg, found);
}

// For the caller to free.
static Exprs exists_in(const Pattern *pattern) {
  Exprs found = {0};
  find_exists(pattern->expr, &found);
  VEC_EACH(aggregate, &pattern->aggregates) find_exists(aggregate->argument, &found);
  VEC_EACH(key, &pattern->order) find_exists(key->expr, &found);
  return found;
}

static Piece keep_only(Survey *s, const Piece *piece, const Vars *vars) {
  Piece kept = {0};
  VEC_EACH(anchor, piece)
    if (anchor->atom.term || vars_have(vars, anchor->atom.var))
      arena_push(s->arena, &kept, *anchor);
  return kept;
}

static Pieces survey_union(Survey *s, Pieces left, Pieces right) {
  if (!left.len && !right.len) return left;
  if (!is_one(s, &left) || !is_one(s, &right))
    return give_up(s, "one branch of a UNION reads no window");
  Piece both = {0};
  const Piece *sides[] = {left.items, right.items};
  for (size_t i = 0; i < 2; i++) {
    VEC_EACH(anchor, sides[i]) {
      bool is_common = false;
      VEC_EACH(other, sides[!i]) is_common |= atom_eq(anchor->atom, other->atom);
      if (is_common) arena_push(s->arena, &both, *anchor);
    }
  }
  left.items[0] = both;
  return left;
}

// Rows that agree on the projected or grouped variables must be in one partition.
static Pieces survey_gathering(Survey *s, const Pattern *pattern, Pieces pieces) {
  if (!is_one(s, &pieces)) return (Pieces){0};
  if (pattern->kind == PATTERN_SELECT && (pattern->offset || pattern->limit >= 0))
    return give_up(s, "a subquery has a LIMIT or an OFFSET");
  Piece *piece = pieces.items;
  *piece = keep_only(s, piece, &pattern->vars);
  if (pattern->kind == PATTERN_SELECT && !pattern->distinct) return pieces;
  s->has_groups |= pattern->kind == PATTERN_GROUP;
  VEC_EACH(anchor, piece) {
    if (anchor->atom.term || (anchor->as_object_of && !anchor->is_key)) continue;
    pin_atom(s, piece, anchor->atom);
    return pieces;
  }
  return give_up(s, "a subquery's groups do not follow the key");
}

static Pieces survey_pattern(Survey *s, const Pattern *pattern, Source source) {
  if (!pattern || s->split->why) return (Pieces){0};
  if (pattern->kind == PATTERN_TRIPLES)
    return source.windows ? survey_triples(s, pattern, source) : (Pieces){0};
  if (pattern->kind == PATTERN_GRAPH) return survey_graph(s, pattern, source);
  if (pattern->kind == PATTERN_WINDOW) source = pattern->source;
  Pieces left = survey_pattern(s, pattern->left, source);
  Pieces right = survey_pattern(s, pattern->right, source);
  Exprs exists = exists_in(pattern);
  VEC_EACH(expr, &exists) attach(s, &left, survey_pattern(s, (*expr)->pattern, source));
  vec_free(&exists);
  switch (pattern->kind) {
  case PATTERN_JOIN:
    VEC_EACH(piece, &right) add_piece(s, &left, *piece);
    return left;
  case PATTERN_UNION: return survey_union(s, left, right);
  case PATTERN_GROUP:
  case PATTERN_SELECT: return survey_gathering(s, pattern, left);
  default: attach(s, &left, right); return left;
  }
}

bool pattern_is_local(Survey *survey, const Pattern *pattern, Source source) {
  *survey->split = (Split){0};
  survey->has_groups = false;
  Pieces pieces = survey_pattern(survey, pattern, source);
  return is_one(survey, &pieces) && !survey->split->why;
}

bool expressions_read_window(const Pattern *pattern, Source source) {
  Exprs exists = exists_in(pattern);
  bool reads = false;
  VEC_EACH(expr, &exists) reads = reads || pattern_reads_window((*expr)->pattern, source);
  vec_free(&exists);
  return reads;
}

bool pattern_reads_window(const Pattern *pattern, Source source) {
  if (!pattern) return false;
  if (pattern->kind == PATTERN_WINDOW) source = pattern->source;
  return (source.windows && (pattern->triples.len || pattern->kind == PATTERN_GRAPH)) ||
         expressions_read_window(pattern, source) || pattern_reads_window(pattern->left, source) ||
         pattern_reads_window(pattern->right, source);
}
