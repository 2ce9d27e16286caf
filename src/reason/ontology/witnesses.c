// A blank node in a query asks only that something exist. Below each individual in the data hangs a
// tree of those that the generators say exist. For each set of blank nodes that fits into such a
// tree, the triples about them are replaced by: its root has the generator.

#include "base/map.h"
#include "reason/ontology/model.h"

#define MAX_BLANKS 16

// An individual in a tree. NULL is the root.
typedef struct Place {
  const struct Place *parent;
  Notion *generator;
} Place;

typedef uint32_t Blanks; // a bit for each

typedef struct {
  Ontology *o;
  const TriplePatterns *triples;
  Vars blanks;
  Blanks group, placed; // those being fitted, and those that have a place
  const Place *places[MAX_BLANKS];
} Fitting;

static Blanks bit_of(const Fitting *f, Atom atom) {
  for (size_t i = 0; !atom.term && i < f->blanks.len; i++)
    if (f->blanks.items[i] == atom.var) return 1U << i;
  return 0;
}

static Blanks ends_of(const Fitting *f, const TriplePattern *triple) {
  return bit_of(f, triple->subject) | bit_of(f, triple->object);
}

static const Place *place_of(const Fitting *f, Atom atom) {
  Blanks bit = bit_of(f, atom) & f->group;
  return bit ? f->places[__builtin_ctz(bit)] : NULL;
}

static bool same_place(const Place *a, const Place *b) {
  return a && b ? a->generator == b->generator && same_place(a->parent, b->parent) : a == b;
}

static bool is_typing(const Ontology *o, const TriplePattern *triple) {
  return term_eq(triple->predicate.term, o->type);
}

static bool holds(const Fitting *f, const TriplePattern *triple) {
  Ontology *o = f->o;
  const Place *from = place_of(f, triple->subject);
  const Place *to = place_of(f, triple->object);
  if (is_typing(o, triple))
    return ontology_entails(o, from->generator->inverse->holders,
                            map_get(&o->classes_by_name, triple->object.term->text));
  const Notion *role = map_get(&o->roles_by_name, triple->predicate.term->text);
  return (same_place(from, to) && is_reflexive(o, role)) ||
         (to && same_place(to->parent, from) && ontology_entails(o, to->generator, role)) ||
         (from && same_place(from->parent, to) &&
          ontology_entails(o, from->generator->inverse, role));
}

static bool fit_rest(Fitting *f);

static bool fit_at(Fitting *f, Blanks blank, const Place *place) {
  f->places[__builtin_ctz(blank)] = place;
  f->placed |= blank;
  bool fits = f->o->work++ < ONTOLOGY_MAX_WORK;
  VEC_EACH(triple, f->triples) {
    Blanks ends = ends_of(f, triple) & f->group;
    if (fits && (ends & blank) && !(ends & ~f->placed)) fits = holds(f, triple);
  }
  fits = fits && fit_rest(f);
  f->placed &= ~blank;
  f->places[__builtin_ctz(blank)] = NULL;
  return fits;
}

// Places a neighbour of a blank node that has a place, above, below or at that.
static bool fit_rest(Fitting *f) {
  VEC_EACH(triple, f->triples) {
    Blanks ends = ends_of(f, triple) & f->group;
    Blanks next = ends & ~f->placed;
    if (!next || next == ends) continue;
    const Place *near = f->places[__builtin_ctz(ends & f->placed)];
    if (f->o->reflexive.len && fit_at(f, next, near)) return true;
    if (near->parent && fit_at(f, next, near->parent)) return true;
    VEC_EACH(generator, &f->o->generators)
      if (ontology_entails(f->o, near->generator->inverse->holders, (*generator)->holders) &&
          fit_at(f, next, &(Place){near, *generator}))
        return true;
    return false;
  }
  return true;
}

static bool fits_under(Fitting *f, Notion *generator) {
  for (Blanks rest = f->group; rest; rest &= rest - 1)
    if (fit_at(f, rest & -rest, &(Place){NULL, generator})) return true;
  return false;
}

// A group that is tied to no root may also lie further down a tree.
static void add_ancestors(Ontology *o, bool *fits) {
  for (bool grew = true; grew && o->work < ONTOLOGY_MAX_WORK;) {
    grew = false;
    for (size_t i = 0; i < o->generators.len; i++) {
      ontology_climb(o, o->generators.items[i]->inverse->holders);
      for (size_t j = 0; !fits[i] && j < o->generators.len; j++)
        grew |= fits[i] = fits[j] && ontology_reached(o, o->generators.items[j]->holders);
    }
  }
}

// What the group's triples lead to outside it must all be the root. False if it cannot be.
static bool find_root(const Fitting *f, const Term **constant, Vars *vars) {
  VEC_EACH(triple, f->triples) {
    if (!(ends_of(f, triple) & f->group) || is_typing(f->o, triple)) continue;
    Atom end = bit_of(f, triple->subject) & f->group ? triple->object : triple->subject;
    if (end.term && *constant && !term_eq(end.term, *constant)) return false;
    if (end.term)
      *constant = end.term;
    else if (!(bit_of(f, end) & f->group))
      vars_add(vars, f->o->arena, end.var);
  }
  return true;
}

// NULL if the connected group fits no tree.
static const Pattern *match_group(Fitting *f) {
  Ontology *o = f->o;
  Query *query = o->query;
  Atom root = {0};
  Vars others = {0};
  if (!find_root(f, &root.term, &others)) return NULL;
  bool *fits = ARENA_ARRAY(o->arena, bool, o->generators.len);
  bool any = false;
  for (size_t i = 0; i < o->generators.len; i++)
    any |= fits[i] = fits_under(f, o->generators.items[i]);
  if (!any) return NULL;
  if (!root.term && !others.len) add_ancestors(o, fits);
  if (!root.term) root.var = others.len ? vec_pop(&others) : build_hidden_variable(query);
  Patterns ways = {0};
  for (size_t i = 0; i < o->generators.len; i++) {
    TriplePattern holds_it = {root, {o->type}, {o->generators.items[i]->holders->term}, NULL};
    if (fits[i]) arena_push(o->arena, &ways, rewrite_triples(o, &(TriplePatterns){&holds_it, 1}));
  }
  const Pattern *roots = build_union(query, ways.items, ways.len);
  VEC_EACH(var, &others) roots = build_bind(query, roots, *var, build_atom(query, root));
  return roots;
}

static Blanks connected_group(const Fitting *f, Blanks among) {
  Blanks group = among & -among;
  for (Blanks before = 0; before != group;) {
    before = group;
    VEC_EACH(triple, f->triples)
      if (ends_of(f, triple) & group) group |= ends_of(f, triple) & among;
  }
  return group;
}

// The matches in which exactly these blank nodes are not in the data, or NULL.
static const Pattern *match_with(Fitting *f, Blanks unnamed) {
  Ontology *o = f->o;
  const Pattern *all = NULL;
  for (Blanks rest = unnamed; rest; rest &= ~f->group) {
    f->group = connected_group(f, rest);
    const Pattern *roots = match_group(f);
    if (!roots) return NULL;
    all = build_join(o->query, all, roots);
  }
  TriplePatterns others = {0};
  VEC_EACH(triple, f->triples)
    if (!(ends_of(f, triple) & unnamed)) arena_push(o->arena, &others, *triple);
  o->work += WORK_OF_A_WAY;
  return build_join(o->query, all, rewrite_triples(o, &others));
}

// Whether a blank node stands only in triples that some generator could make true.
static bool may_be_unnamed(Ontology *o, const TriplePatterns *triples, Var var) {
  VEC_EACH(triple, triples) {
    if (!atom_is_var(triple->subject, var) && !atom_is_var(triple->object, var)) continue;
    if (triple->path || !triple->predicate.term) return false;
    if (is_typing(o, triple) && !triple->object.term) return false;
    const Notion *role = map_get(&o->roles_by_name, triple->predicate.term->text);
    bool possible = is_typing(o, triple) || is_reflexive(o, role);
    for (size_t i = 0; role && !possible && i < o->generators.len; i++)
      possible =
          ontology_entails(o, o->generators.items[i], role) || ontology_reached(o, role->inverse);
    if (!possible) return false;
  }
  return true;
}

const Pattern *match_witnesses(Ontology *o, const TriplePatterns *triples) {
  if (!o->generators.len) return NULL;
  Fitting f = {o, triples};
  Vars all = {0};
  Vars named = {0};
  pattern_add_bound(&(Pattern){PATTERN_TRIPLES, .triples = *triples}, &all, o->arena);
  VEC_EACH(var, &all) {
    if (!vars_have(&o->query->blanks, *var))
      arena_push(o->arena, &named, *var);
    else if (may_be_unnamed(o, triples, *var))
      arena_push(o->arena, &f.blanks, *var);
  }
  if (f.blanks.len > MAX_BLANKS) o->work = ONTOLOGY_MAX_WORK;
  Patterns ways = {0};
  for (Blanks unnamed = 1; o->work < ONTOLOGY_MAX_WORK && unnamed < 1U << f.blanks.len; unnamed++) {
    const Pattern *way = match_with(&f, unnamed);
    if (way) arena_push(o->arena, &ways, way);
  }
  return ways.len ? build_select(o->query, build_union(o->query, ways.items, ways.len), named, true)
                  : NULL;
}
