#include "query/lineage.h"

#include "query/trace.h"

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
  trail_merge(t, &drafts->items[at].trail, trail);
  ids_add_all(t, &drafts->items[at].trail.filters, filters);
}

static void add_template(const Tracer *t, Drafts *drafts, const TriplePatterns *template,
                         Trace *found) {
  VEC_EACH(triple, template) {
    Str property = triple->predicate.term ? triple->predicate.term->text : STR("*");
    add_draft(t, drafts, (Derivation){property, .property = property},
              triple->object.term ? &(Trail){0} : trail_of(t, found, triple->object.var),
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
        shown->arity ? trail_of(t, &found, columns->items[i]) : &(Trail){0}, &found.filters);
}

Derivations lineage_of(const Query *query, Arena *arena) {
  Survey survey = {query, arena};
  Tracer t = {&survey, arena, query->source};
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
        trail_of(&t, &found, *var), &found.filters);
  }
  add_template(&t, &drafts, &query->template, &found);
  VEC_EACH(shown, &query->shown) add_shown(&t, &drafts, shown);

  size_t *uses = ARENA_ARRAY(arena, size_t, survey.origins.len);
  VEC_EACH(draft, &drafts) {
    ids_add_all(&t, &draft->trail.filters, &draft->trail.as_value);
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
