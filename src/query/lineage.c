#include "query/lineage.h"

#include "base/map.h"

// Places in the survey's list of origins.
typedef VEC(uint32_t) Ids;

// A variable that is both an object and a subject is said to come from where it is an object.
typedef struct {
  Ids as_value, as_subject;
  Ids filters; // beside those of every solution: what an OPTIONAL asks before it gives this
} Trail;

typedef struct {
  Trail *trails; // by variable, or for a definition by column
  Ids filters;
} Trace;

typedef struct {
  const Query *query;
  Arena *arena;
  Origins origins;
  Map places;
  Trace *definitions;
} Survey;

typedef struct {
  Survey *survey;
  Source source;
  Trace found;
} Tracer;

static bool ids_have(const Ids *ids, uint32_t id) {
  VEC_EACH(known, ids)
    if (*known == id) return true;
  return false;
}

static bool add_all(const Tracer *t, Ids *to, const Ids *from) {
  size_t before = to->len;
  for (size_t i = 0; i < from->len; i++)
    if (!before || !ids_have(to, from->items[i])) arena_push(t->survey->arena, to, from->items[i]);
  return to->len > before;
}

static const Ids *origins_of(const Trail *trail) {
  return trail->as_value.len ? &trail->as_value : &trail->as_subject;
}

static bool add_trail(const Tracer *t, Trail *to, const Trail *from) {
  bool grew = add_all(t, &to->as_value, origins_of(from));
  return add_all(t, &to->filters, &from->filters) || grew;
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
  add_all(t, ids, &(Ids){place, 1, 1});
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
  add_all(t, &t->found.filters, &read);
  const Atom atoms[] = {triple->subject, triple->object, triple->predicate};
  for (size_t i = 0; i < (triple->path ? 2 : 3); i++) {
    Trail *trail = atoms[i].term ? NULL : &t->found.trails[atoms[i].var];
    if (trail) add_all(t, i ? &trail->as_value : &trail->as_subject, &read);
  }
}

static void trace(Tracer *t, const Pattern *pattern);

// Traces a pattern whose variables are its own.
static Trace trace_apart(const Tracer *t, const Pattern *pattern) {
  Tracer inner = {t->survey,
                  t->source,
                  {ARENA_ARRAY(t->survey->arena, Trail, t->survey->query->variables.len)}};
  trace(&inner, pattern);
  return inner.found;
}

static void add_expr(Tracer *t, Trail *to, const Expr *expr) {
  if (expr->kind == EXPR_ATOM && !expr->atom.term)
    add_trail(t, to, &t->found.trails[expr->atom.var]);
  if (expr->kind == EXPR_EXISTS) {
    Trace inner = trace_apart(t, expr->pattern);
    add_all(t, &to->as_value, &inner.filters);
  }
  VEC_EACH(argument, &expr->args) add_expr(t, to, *argument);
}

static void add_filter(Tracer *t, const Expr *expr) {
  Trail read = {0};
  if (expr) add_expr(t, &read, expr);
  add_all(t, &t->found.filters, &read.as_value);
  add_all(t, &t->found.filters, &read.filters);
}

static void trace_aggregates(Tracer *t, const Pattern *group) {
  VEC_EACH(key, &group->vars) add_filter(t, &(Expr){EXPR_ATOM, {.var = *key}});
  VEC_EACH(aggregate, &group->aggregates) {
    Trail *result = &t->found.trails[aggregate->result];
    if (aggregate->argument)
      add_expr(t, result, aggregate->argument);
    else
      add_all(t, &result->as_value, &t->found.filters);
    if (aggregate->by) add_expr(t, result, aggregate->by);
  }
}

static void trace_select(Tracer *t, const Pattern *select) {
  Tracer inner = {t->survey, t->source, trace_apart(t, select->left)};
  if (select->offset || select->limit >= 0)
    VEC_EACH(key, &select->order) add_filter(&inner, key->expr);
  add_all(t, &t->found.filters, &inner.found.filters);
  VEC_EACH(var, &select->vars) {
    Trail *outer = &t->found.trails[*var];
    add_all(t, &outer->as_value, &inner.found.trails[*var].as_value);
    add_all(t, &outer->as_subject, &inner.found.trails[*var].as_subject);
    add_all(t, &outer->filters, &inner.found.trails[*var].filters);
  }
}

static void add_remote(Tracer *t, Ids *to, const Ids *from, const Pattern *service) {
  Str endpoint = service->name.term ? service->name.term->text : STR_NONE;
  VEC_EACH(id, from) add_origin(t, to, (Origin){endpoint, t->survey->origins.items[*id].predicate});
}

static void trace_service(Tracer *t, const Pattern *service) {
  Trace inner = trace_apart(t, service->left);
  add_remote(t, &t->found.filters, &inner.filters, service);
  for (size_t i = 0; i < t->survey->query->variables.len; i++)
    add_remote(t, &t->found.trails[i].as_value, origins_of(&inner.trails[i]), service);
}

static void trace_optional(Tracer *t, const Pattern *optional) {
  Vars before = {0};
  Vars added = {0};
  pattern_add_bound(optional->left, &before, t->survey->arena);
  pattern_add_bound(optional->right, &added, t->survey->arena);
  trace(t, optional->left);
  Tracer inner = {t->survey, t->source, trace_apart(t, optional->right)};
  add_filter(&inner, optional->expr);
  VEC_EACH(var, &added) {
    if (vars_have(&before, *var)) continue;
    add_trail(t, &t->found.trails[*var], &inner.found.trails[*var]);
    add_all(t, &t->found.trails[*var].filters, &inner.found.filters);
  }
}

static void trace_reference(Tracer *t, const Pattern *reference) {
  const Trace *known = &t->survey->definitions[reference->definition];
  size_t width = t->survey->query->definitions.items[reference->definition].columns.len;
  add_all(t, &t->found.filters, &known->filters);
  for (size_t i = 0; i < reference->vars.len; i++) // a last column may count past time points
    add_trail(t, &t->found.trails[reference->vars.items[i]],
              i < width ? &known->trails[i] : &(Trail){known->filters});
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
    add_match(t, &t->found.trails[pattern->name.var].as_subject, NULL, NULL);
  if (pattern->kind == PATTERN_FILTER) add_filter(t, pattern->expr);
  if (pattern->kind == PATTERN_BIND) add_expr(t, &t->found.trails[pattern->var], pattern->expr);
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

// Rules may read each other, so this goes round until nothing is added.
static void trace_definitions(const Tracer *t) {
  const Query *query = t->survey->query;
  Trace *all = t->survey->definitions =
      ARENA_ARRAY(t->survey->arena, Trace, query->definitions.len);
  for (size_t i = 0; i < query->definitions.len; i++)
    all[i].trails = ARENA_ARRAY(t->survey->arena, Trail, query->definitions.items[i].columns.len);
  for (bool grew = true; grew;) {
    grew = false;
    VEC_EACH(stratum, &query->strata) {
      VEC_EACH(member, &stratum->members) {
        const Definition *definition = &query->definitions.items[*member];
        Trace found = trace_apart(t, definition->body);
        grew |= add_all(t, &all[*member].filters, &found.filters);
        for (size_t i = 0; i < definition->columns.len; i++)
          grew |=
              add_trail(t, &all[*member].trails[i], &found.trails[definition->columns.items[i]]);
      }
    }
  }
}

// Outputs with the same name are one.
typedef struct {
  Derivation derivation;
  Trail trail;
} Draft;

typedef VEC(Draft) Drafts;

static void add_draft(const Tracer *t, Drafts *drafts, Derivation derivation, const Trail *trail,
                      const Ids *filters) {
  size_t at = 0;
  while (at < drafts->len && !str_eq(drafts->items[at].derivation.name, derivation.name)) at++;
  if (at == drafts->len) arena_push(t->survey->arena, drafts, (Draft){derivation});
  add_trail(t, &drafts->items[at].trail, trail);
  add_all(t, &drafts->items[at].trail.filters, filters);
}

static void add_template(const Tracer *t, Drafts *drafts, const TriplePatterns *template,
                         const Trace *found) {
  VEC_EACH(triple, template) {
    Str property = triple->predicate.term ? triple->predicate.term->text : STR("*");
    add_draft(t, drafts, (Derivation){property, .property = property},
              triple->object.term ? &(Trail){0} : &found->trails[triple->object.var],
              &found->filters);
  }
}

static void add_shown(const Tracer *t, Drafts *drafts, const Shown *shown) {
  Arena *arena = t->survey->arena;
  const Vars *columns = &t->survey->query->definitions.items[shown->definition].columns;
  Trace found = trace_apart(
      t, &(Pattern){PATTERN_RELATION, .vars = *columns, .definition = shown->definition});
  add_template(t, drafts, &shown->template, &found);
  for (size_t i = 0; !shown->template.len && i < MAX(shown->arity, 1); i++)
    add_draft(
        t, drafts,
        (Derivation){arena_printf(arena, "%.*s#%zu", STR_ARG(shown->name), i + (shown->arity > 0)),
                     .property =
                         shown->arity ? arena_printf(arena, "#arg%zu", i + 1) : STR(RDF "type")},
        shown->arity ? &found.trails[columns->items[i]] : &(Trail){0}, &found.filters);
}

Derivations lineage_of(const Query *query, Arena *arena) {
  Survey survey = {query, arena};
  Tracer t = {&survey, query->source};
  Drafts drafts = {0};
  trace_definitions(&t);
  Trace found = trace_apart(&t, query->root);
  VEC_EACH(var, &query->root->vars) {
    if (query->form == FORM_ASK || variable_is_hidden(query, *var)) continue;
    Str name = query->variables.items[*var];
    add_draft(
        &t, &drafts,
        (Derivation){name, true,
                     query->form == FORM_SELECT ? arena_concat(arena, STR("#"), name) : STR_NONE},
        &found.trails[*var], &found.filters);
  }
  add_template(&t, &drafts, &query->template, &found);
  VEC_EACH(shown, &query->shown) add_shown(&t, &drafts, shown);

  size_t *uses = ARENA_ARRAY(arena, size_t, survey.origins.len);
  VEC_EACH(draft, &drafts) {
    add_all(&t, &draft->trail.filters, &draft->trail.as_value);
    VEC_EACH(id, &draft->trail.filters)
      survey.origins.items[*id].is_general = ++uses[*id] == drafts.len;
  }
  Derivations all = {0};
  VEC_EACH(draft, &drafts) {
    VEC_EACH(id, &draft->trail.as_value)
      arena_push(arena, &draft->derivation.computed, survey.origins.items[*id]);
    VEC_EACH(id, &draft->trail.filters)
      if (!ids_have(&draft->trail.as_value, *id))
        arena_push(arena, &draft->derivation.filters, survey.origins.items[*id]);
    arena_push(arena, &all, draft->derivation);
  }
  return all;
}
