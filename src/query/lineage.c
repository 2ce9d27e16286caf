#include "query/lineage.h"

// A variable that is both an object and a subject is said to come from where it is an object.
typedef struct {
  Origins as_value, as_subject;
} Trail;

typedef struct {
  const Query *query;
  Arena *arena;
  Trail *trails; // by variable
  Source source;
} Tracer;

static void add_origin(Tracer *t, Origins *origins, Origin origin) {
  VEC_EACH(known, origins)
    if (str_eq(known->stream, origin.stream) && str_eq(known->predicate, origin.predicate)) return;
  arena_push(t->arena, origins, origin);
}

static void add_all(Tracer *t, Origins *to, const Origins *from) {
  VEC_EACH(origin, from) add_origin(t, to, *origin);
}

static const Origins *origins_of(const Trail *trail) {
  return trail->as_value.len ? &trail->as_value : &trail->as_subject;
}

static void add_match(Tracer *t, Origins *origins, Str predicate) {
  const Query *query = t->query;
  for (size_t i = 0; i < query->windows.len; i++)
    if (t->source.windows >> i & 1)
      add_origin(t, origins,
                 (Origin){query->streams.items[query->windows.items[i].input].iri, predicate});
  if (t->source.statics) add_origin(t, origins, (Origin){STR_NONE, predicate});
}

static void add_path(Tracer *t, Origins *origins, const Path *path) {
  if (path->kind == PATH_LINK || path->kind == PATH_NEGATED)
    add_match(t, origins, path->iri ? path->iri->text : STR_NONE);
  if (path->left) add_path(t, origins, path->left);
  if (path->right) add_path(t, origins, path->right);
}

static void trace_triple(Tracer *t, const TriplePattern *triple) {
  const Atom atoms[] = {triple->subject, triple->object, triple->predicate};
  for (size_t i = 0; i < (triple->path ? 2 : 3); i++) {
    if (atoms[i].term) continue;
    Origins *origins = i ? &t->trails[atoms[i].var].as_value : &t->trails[atoms[i].var].as_subject;
    if (triple->path)
      add_path(t, origins, triple->path);
    else
      add_match(t, origins, triple->predicate.term ? triple->predicate.term->text : STR_NONE);
  }
}

static void trace(Tracer *t, const Pattern *pattern);

// Traces a pattern whose variables are its own.
static Trail *trace_apart(const Tracer *t, const Pattern *pattern) {
  Tracer inner = *t;
  inner.trails = ARENA_ARRAY(t->arena, Trail, t->query->variables.len);
  trace(&inner, pattern);
  return inner.trails;
}

static void add_every(Tracer *t, Origins *origins, const Trail *trails) {
  Origins all = {0};
  for (size_t i = 0; i < t->query->variables.len; i++) add_all(t, &all, origins_of(&trails[i]));
  add_all(t, origins, &all);
}

static void add_expr(Tracer *t, Origins *origins, const Expr *expr) {
  if (expr->kind == EXPR_ATOM && !expr->atom.term)
    add_all(t, origins, origins_of(&t->trails[expr->atom.var]));
  if (expr->kind == EXPR_EXISTS) add_every(t, origins, trace_apart(t, expr->pattern));
  VEC_EACH(argument, &expr->args) add_expr(t, origins, *argument);
}

static void trace_aggregates(Tracer *t, const Pattern *group) {
  Origins rows = {0};
  add_every(t, &rows, t->trails);
  VEC_EACH(aggregate, &group->aggregates) {
    Origins *origins = &t->trails[aggregate->result].as_value;
    if (aggregate->argument)
      add_expr(t, origins, aggregate->argument);
    else
      add_all(t, origins, &rows);
  }
}

static void trace_select(Tracer *t, const Pattern *select) {
  const Trail *inner = trace_apart(t, select->left);
  VEC_EACH(var, &select->vars) {
    add_all(t, &t->trails[*var].as_value, &inner[*var].as_value);
    add_all(t, &t->trails[*var].as_subject, &inner[*var].as_subject);
  }
}

static void trace_service(Tracer *t, const Pattern *service) {
  const Trail *inner = trace_apart(t, service->left);
  Str endpoint = service->name.term ? service->name.term->text : STR_NONE;
  for (size_t i = 0; i < t->query->variables.len; i++)
    VEC_EACH(origin, origins_of(&inner[i]))
      add_origin(t, &t->trails[i].as_value, (Origin){endpoint, origin->predicate});
}

static void trace(Tracer *t, const Pattern *pattern) {
  if (pattern->kind == PATTERN_SELECT || pattern->kind == PATTERN_SERVICE) {
    (pattern->kind == PATTERN_SELECT ? trace_select : trace_service)(t, pattern);
    return;
  }
  Source outer = t->source;
  if (pattern->kind == PATTERN_WINDOW) t->source = pattern->source;
  VEC_EACH(triple, &pattern->triples) trace_triple(t, triple);
  if (pattern->left) trace(t, pattern->left);
  if (pattern->right && pattern->kind != PATTERN_MINUS) trace(t, pattern->right);
  if (pattern->kind == PATTERN_GRAPH && !pattern->name.term)
    add_match(t, &t->trails[pattern->name.var].as_subject, STR_NONE);
  if (pattern->kind == PATTERN_BIND) {
    Origins computed = {0};
    add_expr(t, &computed, pattern->expr);
    add_all(t, &t->trails[pattern->var].as_value, &computed);
  }
  if (pattern->kind == PATTERN_GROUP) trace_aggregates(t, pattern);
  t->source = outer;
}

Origins *lineage_of(const Query *query, Arena *arena) {
  const Trail *trails = trace_apart(&(Tracer){query, arena, .source = query->source}, query->root);
  Origins *origins = ARENA_ARRAY(arena, Origins, query->variables.len);
  for (size_t i = 0; i < query->variables.len; i++) origins[i] = *origins_of(&trails[i]);
  return origins;
}
