#include "base/file.h"
#include "mapping/rml/compiler.h"
#include "rdf/vocab.h"

static void read_join_side(Compiler *c, TriplesMap *map, const Term *condition, const char *side,
                           TermMaps *keys) {
  TriplesMap *outer = c->map;
  c->map = map;
  const Term *reference = rml_one(c, condition, side);
  const Term *node = rml_one(c, condition, arena_printf(c->arena, "%sMap", side).ptr);
  TermMap *key = node ? term_map_new(c, node, FOR_TEXT) : ARENA_NEW(c->arena, TermMap);
  if (!node == !reference) rml_refuse(c, "a join condition needs one", str_of(side));
  if (reference) {
    Accessor *field = field_new(c, reference->text, false);
    arena_push(c->arena, &key->parts, (TemplatePart){STR(""), field});
  }
  key->type = AS_LITERAL;
  arena_push(c->arena, keys, key);
  c->map = outer;
}

static void read_join(Compiler *c, const Term *node, PropertyMap *property) {
  const Term *parent = rml_one(c, node, "parentTriplesMap");
  if (!parent) return;
  Join *join = ARENA_NEW(c->arena, Join);
  VEC_EACH(map, &c->mapping->maps)
    if (term_eq((*map)->node, parent)) join->parent = *map;
  if (!join->parent) {
    rml_refuse(c, "there is no triples map", parent->text);
    return;
  }
  Terms conditions = rml_all(c, node, "joinCondition");
  VEC_EACH(condition, &conditions) {
    read_join_side(c, c->map, *condition, "child", &join->child_keys);
    read_join_side(c, join->parent, *condition, "parent", &join->parent_keys);
  }
  if (!conditions.len && join->parent->source != c->map->source)
    rml_refuse(c, "a join with another source needs a join condition", STR_NONE);
  arena_push(c->arena, &property->joins, join);
  if (conditions.len) arena_push(c->arena, &c->mapping->joins, join);
}

static void read_property(Compiler *c, const Term *node) {
  PropertyMap property = {term_maps(c, node, "predicate", FOR_IRI),
                          term_maps(c, node, "object", FOR_OBJECT),
                          term_maps(c, node, "graph", FOR_NODE)};
  Terms objects = rml_all(c, node, "objectMap");
  VEC_EACH(object, &objects) read_join(c, *object, &property);
  if (!property.predicates.len || !(property.objects.len + property.joins.len))
    rml_refuse(c, "a predicate-object map needs a predicate and an object", STR_NONE);
  VEC_EACH(predicate, &property.predicates) {
    if (!(*predicate)->constant || !term_is_iri((*predicate)->constant, STR(GENERATED_AT_TIME)))
      continue;
    c->map->source->is_timed = true;
    VEC_EACH(object, &property.objects) ((TermMap *)*object)->kind = VALUE_DATE_TIME;
  }
  arena_push(c->arena, &c->map->properties, property);
}

static void read_triples_map(Compiler *c) {
  TriplesMap *map = c->map;
  const Term *subject = rml_one(c, map->node, "subjectMap");
  map->subject = only_map(c, map->node, "subject", FOR_NODE);
  if (!map->subject) rml_refuse(c, "a triples map needs a subject map", STR_NONE);
  map->classes = rml_all(c, subject, "class");
  map->graphs = term_maps(c, subject, "graph", FOR_NODE);
  const Term *filter = rml_one(c, map->node, "filter");
  if (filter)
    map->filter = expression_new(
        c, arena_printf(c->arena, "IF((%.*s\n), true, false)", STR_ARG(filter->text)), false);
  const Term *timestamp = rml_one(c, map->node, "timestamp");
  if (timestamp) map->timestamp = term_map_new(c, timestamp, FOR_TEXT);
  c->map->source->is_timed |= timestamp != NULL;
  Terms properties = rml_all(c, map->node, "predicateObjectMap");
  VEC_EACH(property, &properties) read_property(c, *property);
}

static DataSource *source_named(Compiler *c, Str name) {
  VEC_EACH(source, &c->mapping->sources)
    if (str_eq((*source)->name, name)) return *source;
  DataSource *source = ARENA_NEW(c->arena, DataSource);
  source->name = arena_str(c->arena, name);
  if (c->options->path && name.len)
    arena_defer(c->arena, free, source->path = file_beside(c->options->path, source->name.ptr));
  arena_push(c->arena, &c->mapping->sources, source);
  return source;
}

static void read_source(Compiler *c, const Term *node, const Term *logical) {
  TriplesMap *map = ARENA_NEW(c->arena, TriplesMap);
  const Term *source = rml_one(c, logical, "source");
  const Term *name = source && !term_is_literal(source) ? rml_one(c, source, "path") : source;
  const Term *formulation = rml_one(c, logical, "referenceFormulation");
  const Term *iterator = rml_one(c, logical, "iterator");
  *map = (TriplesMap){node, source_named(c, name ? name->text : STR("")),
                      .is_csv = str_is(rml_name(formulation), "CSV")};
  if (formulation && !map->is_csv && !str_is(rml_name(formulation), "JSONPath"))
    rml_refuse(c, "wesp reads CSV and JSONPath, not", formulation->text);
  if (iterator && iterator->text.len && !c->failed)
    c->failed = !jsonpath_parse(iterator->text, &map->iterator, c->arena, c->err);
  map->iterates_items = map->iterator.len && map->iterator.items[0].kind == STEP_ALL &&
                        !map->iterator.items[0].descends;
  if (map->iterates_items) vec_remove(&map->iterator, 0, 1);
  if (map->iterator.len) need_column(c, map->source, &map->iterator);
  Terms nulls = rml_all(c, source, "null");
  VEC_EACH(null, &nulls) arena_push(c->arena, &map->source->nulls, (*null)->text);
  arena_push(c->arena, &c->mapping->maps, map);
}

// Wherever the mapping states it.
static const char *convention(Compiler *c, const char *name, const char *given) {
  VEC_EACH(triple, &c->mapping->graph->triples)
    if (!given && str_is(rml_name(triple->predicate), name))
      given = (rml_name(triple->object).ptr ? rml_name(triple->object) : triple->object->text).ptr;
  return given ? arena_str(c->arena, str_of(given)).ptr : NULL;
}

static bool compile(Compiler *c) {
  Mapping *mapping = c->mapping;
  const Conventions *given = &c->options->conventions;
  mapping->conventions = (Conventions){
      convention(c, "encoding", given->encoding), convention(c, "dateOrder", given->date_order),
      convention(c, "decimalMark", given->decimal_mark), convention(c, "timezone", given->zone)};
  mapping->type = term_new(c->arena, term_iri(STR(RDF "type")));
  rml_check_vocabulary(c);
  VEC_EACH(triple, &mapping->graph->triples) {
    if (!str_is(rml_name(triple->predicate), "logicalSource")) continue;
    mapping->is_legacy = !str_starts(triple->predicate->text, STR(RML));
    read_source(c, triple->subject, rml_one(c, triple->subject, "logicalSource"));
  }
  if (!mapping->maps.len)
    rml_refuse(c, "the mapping has no triples map with a logical source", STR_NONE);
  for (size_t i = 0; i < mapping->maps.len && !c->failed; i++) {
    c->map = mapping->maps.items[i];
    read_triples_map(c);
    if (c->failed && c->map->node->kind == TERM_IRI)
      error_prefix(c->err, "in <%.*s>", STR_SHORT(c->map->node->text));
  }
  for (size_t i = 1; i < mapping->sources.len && !mapping->sources.items[0]->is_timed; i++) {
    DataSource *source = mapping->sources.items[i];
    if (source->is_timed)
      mapping->sources.items[i] = mapping->sources.items[0], mapping->sources.items[0] = source;
  }
  return !c->failed && conventions_check(&mapping->conventions, c->err);
}

bool rml_compile(Mapping *mapping, const MappingOptions *options, Error *err) {
  Compiler compiler = {mapping,
                       &mapping->arena,
                       options,
                       {mapping->graph->triples.items, mapping->graph->triples.len},
                       .err = err};
  bool ok = compile(&compiler);
  index_free(&compiler.index);
  return ok;
}
