#include "syntax/jsonld/expand.h"

Item *expand_scalar(Document *document, const Context *context, const Definition *term,
                    Json *scalar) {
  Keyword coercion = term ? keyword_of(term->type) : KW_NOT_ONE;
  bool is_string = scalar->kind == JV_STRING;
  if (is_string && (coercion == KW_ID || coercion == KW_VOCAB)) {
    Item *node = item_new(document, BIT(KW_ID));
    node->id =
        (Scalar){scalar, .recipe = {coercion == KW_ID ? MAKE_ID : MAKE_VOCAB, .context = context}};
    return node;
  }
  Item *item = item_new(document, BIT(KW_VALUE));
  item->value.json = scalar;
  if (term && term->type.ptr && !coercion) {
    item->value.recipe.datatype = term->type;
  } else if (is_string) {
    item->value.recipe.language = term && term->has_language ? term->language : context->language;
    item->direction = term && term->has_direction ? term->direction : context->direction;
  }
  return item;
}

static Keyword keyword_of_key(const Context *context, Str key) {
  if (key.len && key.ptr[0] == '@') return keyword_of(key);
  const Definition *term = context->has_aliases ? context_term(context, key) : NULL;
  return term ? keyword_of(term->iri) : KW_NOT_ONE;
}

static bool has_key(const Context *context, const Json *object, Keyword keyword) {
  JSON_EACH(member, object)
    if (keyword_of_key(context, member->key) == keyword) return true;
  return false;
}

// Passes on a context, or notes where the failure to make one lies.
static Context *checked(Document *document, const Json *where, Context *context) {
  if (!context) document->fault = where;
  return context;
}

Context *scope_to(Document *document, Context *context, const Definition *term, ContextUse use,
                  const Json *where) {
  if (!term || !term->context) return context;
  return checked(document, where,
                 context_scope(document->contexts, context, term, use, document->err));
}

// One JSON object on its way to an Item.
typedef struct {
  Document *document;
  Context *type_context; // the context before any type's own applied
  Str key;
  Item *item;
} Object;

static bool expand_members(Object *object, Context *context, Json *element);

static bool expand_types(Object *object, Json *value) {
  Document *document = object->document;
  JSON_EACH_OR_ONLY(type, value) {
    if (type->kind != JV_STRING)
      return document_refuse(document, type, "invalid type value: expected a string");
    if (!document_is_within_budget(document, type)) return false;
    const Definition *term = context_term(object->type_context, type->text);
    bool scopes = term && term->context;
    Scalar scalar = {type,
                     {scopes ? MAKE_VOCAB : MAKE_TYPE, .context = object->type_context},
                     scopes,
                     object->item->types};
    object->item->types = arena_copy(document->scratch, &scalar, sizeof scalar);
  }
  if (value->kind == JV_ARRAY)
    object->item->has |= BIT(KW_CONTAINER); // which no value object may have
  return true;
}

static bool all_are_nodes(const Items *items) {
  for (const Item *item = items->first; item; item = item->next)
    if (!item_is_node(item)) return false;
  return true;
}

static bool add_property(Document *document, Item *node, Property property) {
  if (property.is_reverse && !all_are_nodes(&property.values))
    return document_refuse(document, property.source,
                           "invalid reverse property value: expected nodes");
  item_add_property(document, node, property);
  return true;
}

static bool expand_reverse(Object *object, Context *context, Json *value) {
  Document *document = object->document;
  Items inner = {0};
  if (value->kind != JV_OBJECT)
    return document_refuse(document, value, "invalid @reverse value: expected an object");
  if (!expand_element(document, context, STR("@reverse"), value, false, &inner)) return false;
  for (Property *property = inner.first ? inner.first->properties : NULL; property;
       property = property->next) {
    Property turned = {property->key, !property->is_reverse, property->values, property->source,
                       NULL};
    if (!add_property(document, object->item, turned)) return false;
  }
  return true;
}

// In a list, an array is a list of its own.
static bool expand_list(Document *document, Context *context, Str key, Json *value, Items *out) {
  if (value->kind != JV_ARRAY) return expand_element(document, context, key, value, false, out);
  JSON_EACH(entry, value) {
    Item *inner = entry->kind == JV_ARRAY ? item_new(document, BIT(KW_LIST)) : NULL;
    if (!expand_list(document, context, key, entry, inner ? &inner->members : out)) return false;
    if (inner) items_add(out, inner);
  }
  return true;
}

static bool expand_keyword(Object *object, Context *context, Keyword keyword, Json *value) {
  Document *document = object->document;
  Item *item = object->item;
  if (str_is(object->key, "@reverse"))
    return document_refuse(document, value, "invalid reverse property map: it holds a keyword");
  if (item->has & BIT(keyword) & ~(BIT(KW_INCLUDED) | BIT(KW_TYPE)))
    return document_refuse(document, value, "colliding keywords: the object has this one twice");
  item->has |= BIT(keyword);
  bool is_string = value->kind == JV_STRING;
  switch (keyword) {
  case KW_ID:
    item->id = (Scalar){value, .recipe = {MAKE_ID, .context = context}};
    return is_string || document_refuse(document, value, "invalid @id value: expected a string");
  case KW_TYPE: return expand_types(object, value);
  case KW_GRAPH:
    return expand_element(document, context, STR("@graph"), value, false, &item->graph);
  case KW_INCLUDED:
    return expand_element(document, context, STR("@included"), value, false, &item->included) &&
           (all_are_nodes(&item->included) ||
            document_refuse(document, value, "invalid @included value: expected nodes"));
  case KW_VALUE: item->value.json = value; return true;
  case KW_LANGUAGE:
    item->value.recipe.language = value->text;
    return is_string ||
           document_refuse(document, value,
                           "invalid language-tagged string: the language is not a string");
  case KW_DIRECTION:
    document->fault = value;
    return direction_read(value, &item->direction, document->err);
  case KW_INDEX:
    value->use = &derived_nothing;
    return is_string || document_refuse(document, value, "invalid @index value: expected a string");
  case KW_LIST: return expand_list(document, context, object->key, value, &item->members);
  case KW_SET: return expand_element(document, context, object->key, value, false, &item->members);
  case KW_REVERSE: return expand_reverse(object, context, value);
  default: item->has &= ~BIT(keyword); return true;
  }
}

static bool expand_nest(Object *object, Context *context, Json *member) {
  context = scope_to(object->document, context, context_term(context, member->key),
                     USE_PROPERTY_SCOPED, member);
  if (!context) return false;
  JSON_EACH_OR_ONLY(nested, member) {
    if (nested->kind != JV_OBJECT || has_key(context, nested, KW_VALUE))
      return document_refuse(object->document, nested,
                             "invalid @nest value: expected an object of properties");
    if (!expand_members(object, context, nested)) return false;
  }
  return true;
}

static bool expand_property(Object *object, Context *context, const Key *key, Json *member) {
  const Definition *term = key->term;
  Property property = {*key, term && term->is_reverse, .source = member};
  if (!expand_term_value(object->document, context, term, member, &property.values)) return false;
  return (!property.values.first && member->kind != JV_ARRAY) ||
         add_property(object->document, object->item, property);
}

static bool expand_members(Object *object, Context *context, Json *element) {
  JSON_EACH(member, element) {
    Key key =
        context_key(object->document->contexts, context, member->key, object->document->terms);
    Keyword keyword = key.keyword;
    if (keyword == KW_CONTEXT) continue;
    if (!document_is_within_budget(object->document, member)) return false;
    bool ok = true;
    if (keyword == KW_NEST)
      ok = expand_nest(object, context, member);
    else if (keyword)
      ok = expand_keyword(object, context, keyword, member);
    else if (key.is_property)
      ok = expand_property(object, context, &key, member);
    else
      member->use = &derived_nothing;
    if (!ok) return false;
  }
  return true;
}

static int compare_texts(const void *a, const void *b) {
  return str_compare(*(const Str *)a, *(const Str *)b);
}

static Context *apply_type_contexts(Document *document, Context *context, const Json *element) {
  VEC(Str) types = {0};
  JSON_EACH(member, element) {
    if (keyword_of_key(context, member->key) != KW_TYPE) continue;
    if (member->kind == JV_STRING) arena_push(document->scratch, &types, member->text);
    JSON_EACH(type, member)
      if (context_term(context, type->text)) arena_push(document->scratch, &types, type->text);
  }
  if (types.len > 1) qsort(types.items, types.len, sizeof(Str), compare_texts);
  Context *scoped = context;
  for (size_t i = 0; i < types.len && scoped; i++)
    scoped =
        scope_to(document, scoped, context_term(context, types.items[i]), USE_TYPE_SCOPED, element);
  return scoped;
}

static bool keeps_type_scope(const Context *context, const Json *element) {
  return has_key(context, element, KW_VALUE) ||
         (element->first && !element->first->next && has_key(context, element, KW_ID));
}

static bool expand_object(Document *document, Context *context, Str key, Json *element,
                          bool from_map, Items *out) {
  const Definition *term = key.ptr ? context_term(context, key) : NULL;
  if (context->previous && !from_map && !keeps_type_scope(context, element))
    context = context->previous;
  context = scope_to(document, context, term, USE_PROPERTY_SCOPED, element);
  const Json *local = json_member(element, STR("@context"));
  if (context && local)
    context =
        checked(document, local, context_embed(document->contexts, context, local, document->err));
  Object object = {document, context, key, item_new(document, 0)};
  if (context && context->has_scopes) context = apply_type_contexts(document, context, element);
  return context && expand_members(&object, context, element) &&
         item_finish(document, object.item, key, element, out);
}

bool expand_element(Document *document, Context *context, Str key, Json *element, bool from_map,
                    Items *out) {
  if (!document_is_within_budget(document, element)) return false;
  // TripleWave writes numbers as {"@id": 21}, which is not JSON-LD but can mean only one thing.
  Json *only =
      element->kind == JV_OBJECT && element->first && !element->first->next ? element->first : NULL;
  if (only && only->kind == JV_NUMBER && document->strict && str_is(only->key, "@id"))
    element = only;
  if (element->kind == JV_OBJECT)
    return expand_object(document, context, key, element, from_map, out);
  const Definition *term = key.ptr ? context_term(context, key) : NULL;
  if (element->kind == JV_ARRAY) {
    if (term && (term->container & BIT(KW_LIST)))
      return expand_list(document, context, key, element, out);
    JSON_EACH(entry, element)
      if (!expand_element(document, context, key, entry, from_map, out)) return false;
    return true;
  }
  if (element->kind == JV_NULL || is_top(key)) return true;
  Context *scoped = scope_to(document, context, term, USE_PROPERTY_SCOPED, element);
  if (scoped)
    items_add(out, expand_scalar(document, scoped,
                                 scoped == context ? term : context_term(scoped, key), element));
  return scoped != NULL;
}

bool jsonld_expand(Document *document, Context *context, Json *root, Items *nodes) {
  context = context_assume(document->contexts, context, document->err);
  if (!context || !expand_element(document, context, STR_NONE, root, false, nodes)) return false;
  const Item *only = root->kind == JV_OBJECT && nodes->first == nodes->last ? nodes->first : NULL;
  if (only && only->has == BIT(KW_GRAPH) && !only->properties) *nodes = only->graph;
  return true;
}
