// Triples maps: a record to quads, and the look-ups that join it with others.
#include "mapping/model.h"

#define QUAD_COST (2 * sizeof(Quad)) // with its place in an element

static void add_all(Application *a, Terms *to, const Terms *from) {
  if (from && spend(a, from->len * sizeof(Quad)))
    VEC_EACH(term, from) arena_push(a->scratch, to, *term);
}

static bool holds_only_objects(const Json *json) {
  JSON_EACH(member, json)
    if (member->kind != JV_OBJECT) return false;
  return json->first;
}

JsonNodes triples_map_nodes(Application *a, const TriplesMap *map, size_t first, const Json *from) {
  JsonNodes nodes = {0};
  // The items that $[*] asks for are usually the records themselves.
  if (map->iterates_items && from == a->record->json && !a->record->is_item &&
      holds_only_objects(from))
    JSON_EACH(member, from) select_nodes(a, &map->iterator, first, member, &nodes);
  else
    select_nodes(a, &map->iterator, first, from, &nodes);
  return nodes;
}

static bool is_default_graph(const Term *graph) {
  return term_is_iri(graph, STR("http://w3id.org/rml/defaultGraph")) ||
         term_is_iri(graph, STR("http://www.w3.org/ns/r2rml#defaultGraph"));
}

static Terms with_graphs(Application *a, const Terms *graphs, const TermMaps *maps) {
  Terms all = {0};
  add_all(a, &all, graphs);
  VEC_EACH(map, maps) {
    Terms found = term_map_apply(a, *map);
    VEC_EACH(graph, &found) arena_push(a->scratch, &all, is_default_graph(*graph) ? NULL : *graph);
  }
  return all;
}

static inline void emit(Application *a, const Terms *subjects, const Term *predicate,
                        const Terms *objects, const Terms *graphs, Quads *out) {
  VEC_EACH(subject, subjects)
    VEC_EACH(object, objects) {
      if (!spend(a, MAX(graphs->len, 1) * QUAD_COST)) return;
      for (size_t i = 0; i < MAX(graphs->len, 1); i++)
        vec_push(out,
                 (Quad){{*subject, predicate, *object}, graphs->len ? graphs->items[i] : NULL});
    }
}

// Those of `a->node`.
static Terms subjects_of(Application *a, const TriplesMap *map) {
  return passes_filter(a, map) ? term_map_apply(a, map->subject) : (Terms){0};
}

// Without a condition, the parent's subjects for the same node or, if it iterates otherwise, for
// those within it.
static Terms own_parents(Application *a, const TriplesMap *child, const TriplesMap *parent) {
  const Json *own = a->node;
  bool is_within = parent->iterator.len >= child->iterator.len;
  JsonNodes nodes = triples_map_nodes(a, parent, is_within ? child->iterator.len : 0,
                                      is_within ? own : a->record->json);
  Terms all = {0};
  VEC_EACH(node, &nodes) {
    a->node = *node;
    Terms subjects = subjects_of(a, parent);
    add_all(a, &all, &subjects);
  }
  a->node = own;
  return all;
}

// The key under which a join's two sides meet; there may be several.
static Strs join_keys(Application *a, const TermMaps *maps) {
  Strs keys = {0};
  arena_push(a->scratch, &keys, STR(""));
  VEC_EACH(map, maps) {
    Terms values = term_map_apply(a, *map);
    Strs longer = {0};
    VEC_EACH(key, &keys)
      VEC_EACH(value, &values) {
        if (!spend(a, sizeof(Term) + key->len + (*value)->text.len)) return (Strs){0};
        arena_push(
            a->scratch, &longer,
            arena_concat(a->scratch, *key, arena_concat(a->scratch, STR("\xFF"), (*value)->text)));
      }
    keys = longer;
  }
  return keys;
}

static Terms joined(Application *a, const TriplesMap *child, const Join *join) {
  if (!join->child_keys.len) return own_parents(a, child, join->parent);
  Terms all = {0};
  Strs keys = join_keys(a, &join->child_keys);
  VEC_EACH(key, &keys) add_all(a, &all, map_get(&join->subjects, *key));
  return all;
}

bool triples_map_apply(Application *a, const TriplesMap *map, Quads *out) {
  if (!spend(a, 0) || !passes_filter(a, map)) return false;
  Terms subjects = term_map_apply(a, map->subject);
  if (!subjects.len) return true;
  Terms own_graphs = map->graphs.len ? with_graphs(a, NULL, &map->graphs) : (Terms){0};
  emit(a, &subjects, a->mapping->type, &map->classes, &own_graphs, out);
  VEC_EACH(property, &map->properties) {
    Terms graphs =
        property->graphs.len ? with_graphs(a, &own_graphs, &property->graphs) : own_graphs;
    for (size_t i = 0; i < property->objects.len + property->joins.len; i++) {
      Terms objects = i < property->objects.len
                          ? term_map_apply(a, property->objects.items[i])
                          : joined(a, map, property->joins.items[i - property->objects.len]);
      VEC_EACH(predicate_map, &property->predicates) {
        Terms predicates = term_map_apply(a, *predicate_map);
        VEC_EACH(predicate, &predicates) emit(a, &subjects, *predicate, &objects, &graphs, out);
      }
    }
  }
  return true;
}

static void join_add(Application *a, Join *join) {
  Terms subjects = subjects_of(a, join->parent);
  Strs keys = join_keys(a, &join->parent_keys);
  VEC_EACH(key, &keys) {
    Terms *known = map_get(&join->subjects, *key);
    if (!known)
      map_put(&join->subjects, a->arena, arena_str(a->arena, *key),
              known = ARENA_NEW(a->arena, Terms));
    VEC_EACH(subject, &subjects) {
      if (!spend(a, sizeof(Term) + (*subject)->text.len)) return;
      arena_push(a->arena, known, term_copy(a->arena, *subject));
    }
  }
}

void joins_add(Application *a) {
  VEC_EACH(join, &a->mapping->joins) {
    JsonNodes nodes = (*join)->parent->source == a->source
                          ? triples_map_nodes(a, (*join)->parent, 0, a->record->json)
                          : (JsonNodes){0};
    VEC_EACH(node, &nodes) {
      a->node = *node;
      join_add(a, *join);
    }
  }
}
