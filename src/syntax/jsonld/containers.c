// Step 13 of expansion, for a term's value: JSON literals, lists, graphs and the four kinds of map.
#include "syntax/jsonld/expand.h"

// A map's key, where it is used as a value.
static Json *key_as_json(Document *document, const Json *entry) {
  Json key = {JV_STRING, .text = entry->key, .raw = entry->raw};
  return arena_copy(document->scratch, &key, sizeof key);
}

static bool is_none(Document *document, const Context *context, Str key) {
  return keyword_of(context_expand_iri(context, key, RELATIVE_TO_VOCAB, document->scratch)) ==
         KW_NONE;
}

static bool expand_language_map(Document *document, const Context *context, const Definition *term,
                                const Json *map, Items *out) {
  JSON_EACH(entry, map) {
    JSON_EACH_OR_ONLY(text, entry) {
      if (text->kind == JV_NULL) continue;
      if (!document_is_within_budget(document, text)) return false;
      if (text->kind != JV_STRING)
        return document_refuse(document, text, "invalid language map value: expected a string");
      Item *item = item_new(document, BIT(KW_VALUE));
      item->value.json = text;
      if (!is_none(document, context, entry->key)) item->value.recipe.language = entry->key;
      item->direction = term->has_direction ? term->direction : context->direction;
      items_add(out, item);
    }
  }
  return true;
}

static Item *wrap_in_graph(Document *document, Item *item) {
  Item *graph = item_new(document, BIT(KW_GRAPH));
  items_add(&graph->graph, item);
  return graph;
}

static bool is_graph_object(const Item *item) {
  return (item->has & ~(BIT(KW_ID) | BIT(KW_INDEX))) == BIT(KW_GRAPH) && !item->properties;
}

// Gives an item what its key in an index, id or type map says about it.
static bool apply_key(Document *document, const Context *context, const Definition *term,
                      const Json *entry, Item *item) {
  Json *key = key_as_json(document, entry);
  if (term->index.ptr) {
    if (item->has & BIT(KW_VALUE))
      return document_refuse(document, entry,
                             "invalid value object: a property index cannot apply to a value");
    Property property = {
        key_of_iri(term->index,
                   context_expand_iri(context, term->index, RELATIVE_TO_VOCAB, document->terms),
                   document->terms),
        .source = entry};
    items_add(&property.values,
              expand_scalar(document, context, context_term(context, term->index), key));
    item_add_property(document, item, property);
  } else if ((term->container & BIT(KW_ID)) && !item->id.json) {
    item->id = (Scalar){key, .recipe = {MAKE_ID, .context = context}};
  } else if (term->container & BIT(KW_TYPE)) {
    Scalar type = {key, {MAKE_VOCAB, .context = context}, .next = item->types};
    item->types = arena_copy(document->scratch, &type, sizeof type);
  }
  return true;
}

static Context *context_for_entry(Document *document, Context *context, const Definition *term,
                                  const Json *entry) {
  if (!(term->container & (BIT(KW_ID) | BIT(KW_TYPE)))) return context;
  if (context->previous) context = context->previous;
  const Definition *type =
      term->container & BIT(KW_TYPE) ? context_term(context, entry->key) : NULL;
  return scope_to(document, context, type, USE_TYPE_SCOPED, entry);
}

static bool expand_keyed_map(Document *document, Context *context, const Definition *term,
                             const Json *map, Items *out) {
  JSON_EACH(entry, map) {
    Items items = {0};
    Context *inner = context_for_entry(document, context, term, entry);
    if (!inner || !expand_element(document, inner, map->key, entry, true, &items)) return false;
    for (Item *item = items.first, *next; item; item = next) {
      next = item->next;
      if ((term->container & BIT(KW_GRAPH)) && !is_graph_object(item))
        item = wrap_in_graph(document, item);
      if (!document_is_within_budget(document, entry) ||
          (!is_none(document, context, entry->key) &&
           !apply_key(document, context, term, entry, item)))
        return false;
      items_add(out, item);
    }
  }
  return true;
}

static bool expand_content(Document *document, Context *context, const Definition *term,
                           Json *member, Items *out) {
  if (keyword_of(term->type) == KW_JSON) {
    Item *item = item_new(document, BIT(KW_VALUE));
    item->value = (Scalar){member, .recipe.datatype = term->type};
    items_add(out, item);
    return true;
  }
  Keywords container = member->kind == JV_OBJECT ? term->container : 0;
  if (container & BIT(KW_LANGUAGE))
    return expand_language_map(document, context, term, member, out);
  if (container & (BIT(KW_INDEX) | BIT(KW_TYPE) | BIT(KW_ID)))
    return expand_keyed_map(document, context, term, member, out);
  return expand_element(document, context, member->key, member, false, out);
}

bool expand_term_value(Document *document, Context *context, const Definition *term, Json *member,
                       Items *out) {
  if (!term) return expand_element(document, context, member->key, member, false, out);
  Items items = {0};
  if (!expand_content(document, context, term, member, &items)) return false;
  bool is_array = member->kind == JV_ARRAY;
  bool is_list = !is_array && items.first && (items.first->has & BIT(KW_LIST));
  if ((term->container & BIT(KW_LIST)) && !is_list && (items.first || is_array)) {
    Item *list = item_new(document, BIT(KW_LIST));
    list->members = items;
    items_add(out, list);
  } else if ((term->container & ~BIT(KW_SET)) == BIT(KW_GRAPH)) {
    for (Item *item = items.first, *next; item; item = next) {
      next = item->next;
      items_add(out, wrap_in_graph(document, item));
    }
  } else {
    items_join(out, &items);
  }
  return true;
}
