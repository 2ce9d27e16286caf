// Expansion and conversion to RDF: sections 5.1, 5.3 and 8 of the JSON-LD 1.1 algorithms. The
// expanded form is a tree of structs, not JSON, and no node map is built, since quads need none.
#pragma once

#include "syntax/jsonld/recipe.h"

// An identifier or a value, not yet made a term.
typedef struct Scalar {
  Json *json; // NULL if there is none
  Recipe recipe;
  bool is_constant; // it decided more than its own term
  struct Scalar *next;
} Scalar;

typedef struct {
  struct Item *first, *last;
} Items;

typedef struct Property {
  Key key;
  bool is_reverse;
  Items values;
  const Json *source;
  struct Property *next;
} Property;

// A node, value or list object.
typedef struct Item {
  Keywords has;
  Scalar id, value;
  Scalar *types;
  Property *properties, *last_property;
  Items members; // of @list or @set
  Items graph, included;
  Str direction;
  struct Item *next;
} Item;

// The processing of one document.
typedef struct {
  Contexts *contexts;
  Arena *scratch; // for the tree
  Arena *terms;   // for what the quads refer to
  bool strict;    // refuse an invalid IRI or language, where the specification drops its triple
  size_t budget;  // bytes that the two may reach, since prefixes can multiply a small document
  size_t ceiling; // and that they may reach with the quads, in a message
  size_t quads;
  const Json *fault;
  Error *err;
} Document;

MUST_USE bool jsonld_expand(Document *document, Context *context, Json *root, Items *nodes);
// Every term in the quads is the `term` of a Derived.
MUST_USE bool jsonld_to_quads(Document *document, const Items *nodes, Quads *quads);

// items.c
// Sets the error and its place, and is false.
bool document_refuse(Document *document, const Json *where, const char *message);
MUST_USE bool document_is_within_budget(Document *document, const Json *where);
void items_add(Items *items, Item *item);
void items_join(Items *items, const Items *more);
Item *item_new(Document *document, Keywords has);
void item_add_property(Document *document, Item *node, Property property);
// Checks the item that an object under `key` gave, and adds what is left of it.
MUST_USE bool item_finish(Document *document, Item *item, Str key, const Json *element, Items *out);

static inline bool item_is_node(const Item *item) {
  return !(item->has & (BIT(KW_VALUE) | BIT(KW_LIST)));
}

// Shared by expand.c and containers.c.
static inline bool is_top(Str key) { return !key.ptr || str_is(key, "@graph"); }
// The context with the term's own applied, if it has one. NULL on failure.
MUST_USE Context *scope_to(Document *document, Context *context, const Definition *term,
                           ContextUse use, const Json *where);
// `key` is the active property: absent at the top of the document.
MUST_USE bool expand_element(Document *document, Context *context, Str key, Json *element,
                             bool from_map, Items *out);
// Expands the value of a member, honouring the container of its term, if it has one.
MUST_USE bool expand_term_value(Document *document, Context *context, const Definition *term,
                                Json *member, Items *out);
Item *expand_scalar(Document *document, const Context *context, const Definition *term,
                    Json *scalar);
