// The expanded form: making its items, and checking each once it is whole.
#include "rdf/iri.h"
#include "syntax/jsonld/expand.h"
#include "syntax/piece.h"

bool document_refuse(Document *document, const Json *where, const char *message) {
  document->fault = where;
  return fail(document->err, ERROR_INVALID, "%s", message);
}

bool document_is_within_budget(Document *document, const Json *where) {
  size_t size = document->terms->size + document->scratch->size;
  bool is_past_ceiling = size + document->quads * PARSED_QUAD_COST > document->ceiling;
  if (size <= document->budget && !is_past_ceiling) return true;
  document->fault = where;
  return fail(document->err, ERROR_LIMIT,
              is_past_ceiling ? PAST_CEILING
                              : "the document's IRIs expand to far more than the document's size");
}

void items_join(Items *items, const Items *more) {
  if (!more->first) return;
  *(items->last ? &items->last->next : &items->first) = more->first;
  items->last = more->last;
}

void items_add(Items *items, Item *item) {
  item->next = NULL;
  items_join(items, &(Items){item, item});
}

Item *item_new(Document *document, Keywords has) {
  Item *item = ARENA_NEW(document->scratch, Item);
  item->has = has;
  return item;
}

void item_add_property(Document *document, Item *node, Property property) {
  Property *added = arena_copy(document->scratch, &property, sizeof property);
  *(node->last_property ? &node->last_property->next : &node->properties) = added;
  node->last_property = added;
}

// Checks a value object. One whose value is null loses its `json`.
static bool finish_value(Document *document, Item *item, const Json *element) {
  const Keywords tags = BIT(KW_LANGUAGE) | BIT(KW_DIRECTION);
  Scalar *type = item->types;
  if (item->properties ||
      (item->has & ~(tags | BIT(KW_INDEX) | BIT(KW_TYPE) | BIT(KW_VALUE) | BIT(KW_CONTAINER))) ||
      (type && (item->has & tags)))
    return document_refuse(document, element,
                           "invalid value object: it has a key that cannot go with @value");
  Str *datatype = &item->value.recipe.datatype;
  if (type)
    *datatype = context_expand_iri(type->recipe.context, type->json->text,
                                   RELATIVE_TO_VOCAB | RELATIVE_TO_BASE, document->terms);
  JsonKind kind = item->value.json->kind;
  if (keyword_of(*datatype) == KW_JSON) return true;
  if (kind == JV_NULL)
    item->value.json = NULL;
  else if (kind >= JV_ARRAY)
    return document_refuse(document, item->value.json,
                           "invalid value object value: expected a scalar");
  else if (kind != JV_STRING && (item->has & BIT(KW_LANGUAGE)))
    return document_refuse(document, element, "invalid language-tagged value: expected a string");
  else if ((item->has & BIT(KW_CONTAINER)) || (type && (type->next || !iri_is_absolute(*datatype))))
    return document_refuse(document, element, "invalid typed value: the type is not one IRI");
  return true;
}

bool item_finish(Document *document, Item *item, Str key, const Json *element, Items *out) {
  Keywords collection = item->has & (BIT(KW_SET) | BIT(KW_LIST));
  if (item->has & BIT(KW_VALUE)) {
    if (!finish_value(document, item, element)) return false;
    if (!item->value.json) return true;
  } else if (collection && (item->properties || (collection & (collection - 1)) ||
                            (item->has & ~(collection | BIT(KW_INDEX))))) {
    return document_refuse(document, element, "invalid set or list object: it has other keys");
  }
  if (item->has & BIT(KW_SET))
    items_join(out, &item->members);
  else if (item->has == BIT(KW_LANGUAGE) && !item->properties)
    return true;
  else if (item_is_node(item) || !is_top(key))
    items_add(out, item);
  return true;
}
