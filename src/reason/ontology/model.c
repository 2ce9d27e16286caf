#include "reason/ontology/model.h"

#include "base/map.h"

static Notion *notion_new(Ontology *o, const Term *name) {
  Notion *notion = ARENA_NEW(o->arena, Notion);
  notion->term =
      name ? term_copy(o->arena, name)
           : term_new(o->arena, term_blank(arena_printf(o->arena, "class%zu", o->unnamed++),
                                           STR("ontology")));
  return notion;
}

Notion *ontology_class(Ontology *o, const Term *name) {
  Notion *class = name ? map_get(&o->classes_by_name, name->text) : NULL;
  if (class) return class;
  class = notion_new(o, name);
  if (name) map_put(&o->classes_by_name, o->arena, class->term->text, class);
  if (name) arena_push(o->arena, &o->classes, class);
  return class;
}

Notion *ontology_role(Ontology *o, const Term *name) {
  Notion *role = name ? map_get(&o->roles_by_name, name->text) : NULL;
  if (role) return role;
  role = notion_new(o, name);
  role->holders = notion_new(o, NULL);
  role->inverse = ARENA_NEW(o->arena, Notion);
  *role->inverse = (Notion){role->term, .inverse = role, notion_new(o, NULL), .is_inverse = true};
  if (name) map_put(&o->roles_by_name, o->arena, role->term->text, role);
  if (name) arena_push(o->arena, &o->properties, role);
  return role;
}

void ontology_include(Ontology *o, Notion *below, Notion *above) {
  arena_push(o->arena, &below->above, above);
  if (!below->inverse) return;
  arena_push(o->arena, &below->inverse->above, above->inverse);
  ontology_include(o, below->holders, above->holders);
  ontology_include(o, below->inverse->holders, above->inverse->holders);
}

void ontology_climb(Ontology *o, Notion *from) {
  o->reached.len = 0;
  from->visit = ++o->visits;
  arena_push(o->arena, &o->reached, from);
  for (size_t i = 0; i < o->reached.len && o->work++ < ONTOLOGY_MAX_WORK; i++) {
    VEC_EACH(above, &o->reached.items[i]->above) {
      if (ontology_reached(o, *above)) continue;
      (*above)->visit = o->visits;
      arena_push(o->arena, &o->reached, *above);
    }
  }
}

bool ontology_entails(Ontology *o, Notion *below, const Notion *above) {
  ontology_climb(o, below);
  return above && ontology_reached(o, above);
}
