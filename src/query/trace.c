#include "query/trace.h"

Trail *trail_of(const Tracer *t, Trace *trace, Var var) {
  Str key = {(const char *)&var, sizeof var};
  Trail *trail = map_get(&trace->trails, key);
  if (!trail)
    map_put(&trace->trails, t->arena, arena_str(t->arena, key), trail = ARENA_NEW(t->arena, Trail));
  return trail;
}

bool ids_have(const Ids *ids, uint32_t id) {
  VEC_EACH(known, ids)
    if (*known == id) return true;
  return false;
}

bool ids_add_all(const Tracer *t, Ids *to, const Ids *from) {
  size_t before = to->len;
  for (size_t i = 0; i < from->len; i++)
    if (!before || !ids_have(to, from->items[i])) arena_push(t->arena, to, from->items[i]);
  return to->len > before;
}

static const Ids *origins_of(const Trail *trail) {
  return trail->as_value.len ? &trail->as_value : &trail->as_subject;
}

bool trail_merge(const Tracer *t, Trail *to, const Trail *from) {
  bool grew = ids_add_all(t, &to->as_value, origins_of(from));
  return ids_add_all(t, &to->filters, &from->filters) || grew;
}

static void add_origin(const Tracer *t, Ids *ids, Origin origin) {
  Survey *s = t->survey;
  Str key = arena_printf(s->arena, "%.*s %.*s", STR_ARG(origin.stream), STR_ARG(origin.predicate));
  uint32_t *place = map_get(&s->places, key);
  if (!place) {
    map_put(&s->places, s->arena, key,
            place = arena_copy(s->arena, &(uint32_t){(uint32_t)s->origins.len}, sizeof *place));
    origin.number = *place;
    arena_push(s->arena, &s->origins, origin);
  }
  ids_add_all(t, ids, &(Ids){place, 1, 1});
}

static void add_stated(const Tracer *t, Ids *ids, Str predicate) {
  const Query *query = t->survey->query;
  for (size_t i = 0; i < query->windows.len; i++)
    if (t->source.windows >> i & 1)
      add_origin(t, ids,
                 (Origin){query->streams.items[query->windows.items[i].input].iri, predicate});
  if (t->source.statics) add_origin(t, ids, (Origin){STR_NONE, predicate});
}

// With the predicates from which an ontology infers it. `object` is NULL for a variable.
static void add_match(const Tracer *t, Ids *ids, const Term *predicate, const Term *object) {
  add_stated(t, ids, predicate ? predicate->text : STR_NONE);
  const Entailments *entailments = t->survey->query->entailments;
  for (size_t i = 0; predicate && entailments && i < entailments->properties.lists.len; i++)
    VEC_EACH(next, &entailments->properties.lists.items[i])
      if (next->class ? term_is_iri(predicate, STR(RDF "type")) &&
                            (object ? term_eq(object, next->class) : !next->hidden)
                      : term_eq(predicate, next->property))
        add_stated(t, ids, entailments->properties.terms.terms.items[i]->text);
}

static void add_path(const Tracer *t, Ids *ids, const Path *path) {
  if (path->kind == PATH_LINK || path->kind == PATH_NEGATED) add_match(t, ids, path->iri, NULL);
  if (path->left) add_path(t, ids, path->left);
  if (path->right) add_path(t, ids, path->right);
}

static void trace_triple(Tracer *t, const TriplePattern *triple) {
  Ids read = {0};
  if (triple->path)
    add_path(t, &read, triple->path);
  else
    add_match(t, &read, triple->predicate.term, triple->object.term);
  ids_add_all(t, &t->found.filters, &read);
  const Atom atoms[] = {triple->subject, triple->object, triple->predicate};
  for (size_t i = 0; i < (triple->path ? 2 : 3); i++) {
    Trail *trail = atoms[i].term ? NULL : trail_of(t, &t->found, atoms[i].var);
    if (trail) ids_add_all(t, i ? &trail->as_value : &trail->as_subject, &read);
  }
}

static void trace(Tracer *t, const Pattern *pattern);

Trace trace_apart(const Tracer *t, const Pattern *pattern) {
  Tracer inner = {t->survey, t->arena, t->source};
  trace(&inner, pattern);
  return inner.found;
}

static void add_expr(Tracer *t, Trail *to, const Expr *expr) {
  if (expr->kind == EXPR_ATOM && !expr->atom.term)
    trail_merge(t, to, trail_of(t, &t->found, expr->atom.var));
  if (expr->kind == EXPR_EXISTS) {
    Trace inner = trace_apart(t, expr->pattern);
    ids_add_all(t, &to->as_value, &inner.filters);
  }
  VEC_EACH(argument, &expr->args) add_expr(t, to, *argument);
}

static void add_filter(Tracer *t, const Expr *expr) {
  Trail read = {0};
  if (expr) add_expr(t, &read, expr);
  ids_add_all(t, &t->found.filters, &read.as_value);
  ids_add_all(t, &t->found.filters, &read.filters);
}

static void trace_aggregates(Tracer *t, const Pattern *group) {
  VEC_EACH(key, &group->vars) add_filter(t, &(Expr){EXPR_ATOM, {.var = *key}});
  VEC_EACH(aggregate, &group->aggregates) {
    Trail *result = trail_of(t, &t->found, aggregate->result);
    if (aggregate->argument)
      add_expr(t, result, aggregate->argument);
    else
      ids_add_all(t, &result->as_value, &t->found.filters);
    if (aggregate->by) add_expr(t, result, aggregate->by);
  }
}

static void trace_select(Tracer *t, const Pattern *select) {
  Tracer inner = {t->survey, t->arena, t->source, trace_apart(t, select->left)};
  if (select->offset || select->limit >= 0)
    VEC_EACH(key, &select->order) add_filter(&inner, key->expr);
  ids_add_all(t, &t->found.filters, &inner.found.filters);
  VEC_EACH(var, &select->vars) {
    Trail *outer = trail_of(t, &t->found, *var);
    ids_add_all(t, &outer->as_value, &trail_of(t, &inner.found, *var)->as_value);
    ids_add_all(t, &outer->as_subject, &trail_of(t, &inner.found, *var)->as_subject);
    ids_add_all(t, &outer->filters, &trail_of(t, &inner.found, *var)->filters);
  }
}

static void add_remote(Tracer *t, Ids *to, const Ids *from, const Pattern *service) {
  Str endpoint = service->name.term ? service->name.term->text : STR_NONE;
  VEC_EACH(id, from) add_origin(t, to, (Origin){endpoint, t->survey->origins.items[*id].predicate});
}

static void trace_service(Tracer *t, const Pattern *service) {
  Trace inner = trace_apart(t, service->left);
  add_remote(t, &t->found.filters, &inner.filters, service);
  Vars bound = {0};
  pattern_add_bound(service->left, &bound, t->arena);
  VEC_EACH(var, &bound)
    add_remote(t, &trail_of(t, &t->found, *var)->as_value, origins_of(trail_of(t, &inner, *var)),
               service);
}

static void trace_optional(Tracer *t, const Pattern *optional) {
  Vars before = {0};
  Vars added = {0};
  pattern_add_bound(optional->left, &before, t->arena);
  pattern_add_bound(optional->right, &added, t->arena);
  trace(t, optional->left);
  Tracer inner = {t->survey, t->arena, t->source, trace_apart(t, optional->right)};
  add_filter(&inner, optional->expr);
  VEC_EACH(var, &added) {
    if (vars_have(&before, *var)) continue;
    trail_merge(t, trail_of(t, &t->found, *var), trail_of(t, &inner.found, *var));
    ids_add_all(t, &trail_of(t, &t->found, *var)->filters, &inner.found.filters);
  }
}

static void trace_reference(Tracer *t, const Pattern *reference) {
  Survey *s = t->survey;
  Defined *known = &s->definitions[reference->definition];
  if (s->first_reading) arena_push(s->arena, &known->readers, s->first_reading);
  size_t width = s->query->definitions.items[reference->definition].columns.len;
  ids_add_all(t, &t->found.filters, &known->filters);
  for (size_t i = 0; i < reference->vars.len; i++) // a last column may count past time points
    trail_merge(t, trail_of(t, &t->found, reference->vars.items[i]),
                i < width ? &known->columns[i] : &(Trail){known->filters});
}

static void trace_plainly(Tracer *t, const Pattern *pattern) {
  Source outer = t->source;
  if (pattern->kind == PATTERN_WINDOW) t->source = pattern->source;
  VEC_EACH(triple, &pattern->triples) trace_triple(t, triple);
  if (pattern->left) trace(t, pattern->left);
  if (pattern->kind == PATTERN_MINUS)
    add_filter(t, &(Expr){EXPR_EXISTS, .pattern = pattern->right});
  else if (pattern->right)
    trace(t, pattern->right);
  if (pattern->kind == PATTERN_GRAPH && !pattern->name.term)
    add_match(t, &trail_of(t, &t->found, pattern->name.var)->as_subject, NULL, NULL);
  if (pattern->kind == PATTERN_FILTER) add_filter(t, pattern->expr);
  if (pattern->kind == PATTERN_BIND)
    add_expr(t, trail_of(t, &t->found, pattern->var), pattern->expr);
  if (pattern->kind == PATTERN_GROUP) trace_aggregates(t, pattern);
  t->source = outer;
}

static void trace(Tracer *t, const Pattern *pattern) {
  static void (*const special[])(Tracer *,
                                 const Pattern *) = {[PATTERN_OPTIONAL] = trace_optional,
                                                     [PATTERN_SERVICE] = trace_service,
                                                     [PATTERN_SELECT] = trace_select,
                                                     [PATTERN_RELATION] = trace_reference};
  (special[pattern->kind] ? special[pattern->kind] : trace_plainly)(t, pattern);
}

// True if that added to what is known of it.
static bool trace_definition(const Tracer *t, Defined *known, Arena *scratch) {
  const Definition *definition =
      &t->survey->query->definitions.items[known - t->survey->definitions];
  Tracer inner = {t->survey, scratch, t->source};
  t->survey->first_reading = known->is_traced ? NULL : known;
  trace(&inner, definition->body);
  t->survey->first_reading = NULL;
  known->is_traced = true;
  bool grew = ids_add_all(t, &known->filters, &inner.found.filters);
  for (size_t i = 0; i < definition->columns.len; i++)
    grew |= trail_merge(t, &known->columns[i],
                        trail_of(&inner, &inner.found, definition->columns.items[i]));
  arena_reset(scratch);
  return grew;
}

// Rules may read each other, so each is traced again when what it reads has grown.
void trace_definitions(const Tracer *t) {
  const Query *query = t->survey->query;
  Defined *all = t->survey->definitions = ARENA_ARRAY(t->arena, Defined, query->definitions.len);
  VEC(Defined *) queue = {0};
  VEC_EACH(stratum, &query->strata) {
    VEC_EACH(member, &stratum->members) {
      all[*member] =
          (Defined){ARENA_ARRAY(t->arena, Trail, query->definitions.items[*member].columns.len),
                    .is_queued = true};
      vec_push(&queue, &all[*member]);
    }
  }
  Arena scratch = {0};
  for (size_t next = 0; next < queue.len; next++) {
    Defined *known = queue.items[next];
    known->is_queued = false;
    if (!trace_definition(t, known, &scratch)) continue;
    VEC_EACH(reader, &known->readers) {
      if (!(*reader)->is_queued) vec_push(&queue, *reader);
      (*reader)->is_queued = true;
    }
  }
  arena_free(&scratch);
  vec_free(&queue);
}
