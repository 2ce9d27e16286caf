// Which raw fields each predicate is made from.

#include "mapping/model.h"
#include "rdf/vocab.h"

typedef struct {
  FieldUse *use;
  void *self;
  Str predicate;
} Listing;

static void list_field(const Listing *l, const Accessor *field, bool only_filters) {
  if (field && field->text.ptr) l->use(l->self, l->predicate, field->text, only_filters);
}

static void list_expression(const Listing *l, const Expression *expression, bool only_filters) {
  for (size_t i = 0; expression->calculator && i < calculator_count(expression->calculator); i++)
    list_field(l, expression->fields[i], only_filters);
}

static void list_term_map(const Listing *l, const TermMap *map, bool only_filters) {
  if (!map) return;
  list_field(l, map->each, only_filters);
  VEC_EACH(part, &map->parts) list_field(l, part->field, only_filters);
  list_expression(l, &map->expression, only_filters);
}

static void list_property(Listing *l, const TriplesMap *map, const PropertyMap *property) {
  VEC_EACH(predicate, &property->predicates) {
    l->predicate = (*predicate)->constant ? (*predicate)->constant->text : STR_NONE;
    VEC_EACH(object, &property->objects) list_term_map(l, *object, false);
    VEC_EACH(join, &property->joins) {
      list_term_map(l, (*join)->parent->subject, false);
      VEC_EACH(key, &(*join)->child_keys) list_term_map(l, *key, true);
      VEC_EACH(key, &(*join)->parent_keys) list_term_map(l, *key, true);
    }
    list_expression(l, &map->filter, true);
  }
}

void mapping_list_fields(const Mapping *mapping, FieldUse *use, void *self) {
  VEC_EACH(map, &mapping->maps) {
    Listing l = {use, self, STR(GENERATED_AT_TIME)};
    list_term_map(&l, (*map)->timestamp, false);
    VEC_EACH(property, &(*map)->properties) list_property(&l, *map, property);
  }
}
