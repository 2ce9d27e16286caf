#include "syntax/jsonld/expand.h"

#include "rdf/vocab.h"

typedef struct {
  Document *document;
  Quads *quads;
  size_t blanks;
  bool failed;
} Emitter;

// Stands for a term that is not valid RDF. A quad that would have it is dropped.
static const Term invalid;

static const Term *constant(Emitter *emitter, Term term) {
  Derived *derived = ARENA_NEW(emitter->document->terms, Derived);
  derived->term = term;
  return &derived->term;
}

static const Term *new_blank(Emitter *emitter) {
  size_t number = emitter->blanks++;
  Str label = {arena_copy(emitter->document->terms, &number, sizeof number), sizeof number};
  return constant(emitter, term_blank(label, STR("unlabelled")));
}

static const Term *drop(Emitter *emitter, const Json *where, Str text, const char *what) {
  Document *document = emitter->document;
  if (document->strict && !emitter->failed) {
    error_set(document->err, ERROR_INVALID, "'%.*s' is not %s", STR_SHORT(text), what);
    document->fault = where;
    emitter->failed = true;
  }
  return &invalid;
}

static const Term *make_term(Emitter *emitter, const Scalar *scalar) {
  Json *json = scalar->json;
  if (emitter->failed || !document_is_within_budget(emitter->document, json)) {
    emitter->failed = true;
    return &invalid;
  }
  Derived *derived = ARENA_NEW(emitter->document->terms, Derived);
  derived->recipe = scalar->recipe;
  if (!recipe_apply(&scalar->recipe, json->kind, json->text, emitter->document->terms,
                    &derived->term))
    return drop(emitter, json, json->text, "a valid absolute IRI");
  if (!scalar->is_constant) json->use = derived;
  return &derived->term;
}

static void emit(Emitter *emitter, const Term *subject, const Term *predicate, const Term *object,
                 const Term *graph) {
  Document *document = emitter->document;
  document->quads++;
  emitter->failed = emitter->failed || !document_is_within_budget(document, document->fault);
  if (subject != &invalid && predicate != &invalid && object != &invalid && graph != &invalid)
    vec_push(emitter->quads, (Quad){{subject, predicate, object}, graph});
}

static void emit_rdf(Emitter *emitter, const Term *subject, Str predicate, const Term *object,
                     const Term *graph) {
  emit(emitter, subject, constant(emitter, term_iri(predicate)), object, graph);
}

static const Term *value_term(Emitter *emitter, const Item *item) {
  const Scalar *value = &item->value;
  if (keyword_of(value->recipe.datatype) == KW_JSON) {
    Buf text = {0};
    json_write_canonical(&text, value->json);
    Str canonical = arena_str(emitter->document->terms, buf_str(&text));
    buf_free(&text);
    return constant(emitter, term_literal(canonical, STR(RDF "JSON")));
  }
  Str language = value->recipe.language;
  if (language.ptr && !language_is_valid(language))
    return drop(emitter, value->json, language, "a language tag");
  return make_term(emitter, value);
}

static const Term *term_of(Emitter *emitter, const Item *item);
static void describe(Emitter *emitter, const Item *item, const Term *term, const Term *graph);

static void emit_list(Emitter *emitter, const Item *list, const Term *cell, const Term *graph) {
  for (const Item *item = list->members.first; item && !emitter->failed; item = item->next) {
    const Term *first = term_of(emitter, item);
    const Term *rest =
        item->next ? new_blank(emitter) : constant(emitter, term_iri(STR(RDF "nil")));
    emit_rdf(emitter, cell, STR(RDF "first"), first, graph);
    emit_rdf(emitter, cell, STR(RDF "rest"), rest, graph);
    describe(emitter, item, first, graph);
    cell = rest;
  }
}

static void emit_nodes(Emitter *emitter, const Items *nodes, const Term *graph) {
  for (const Item *item = nodes->first; item; item = item->next)
    if (item_is_node(item)) describe(emitter, item, term_of(emitter, item), graph);
}

static void emit_property(Emitter *emitter, const Term *node, const Property *property,
                          const Term *graph) {
  const Key *key = &property->key;
  const Term *predicate = key->predicate
                              ? constant(emitter, *key->predicate)
                              : drop(emitter, property->source, key->iri, "a valid absolute IRI");
  for (const Item *item = property->values.first; item && !emitter->failed; item = item->next) {
    const Term *other = term_of(emitter, item);
    if (property->is_reverse)
      emit(emitter, other, predicate, node, graph);
    else
      emit(emitter, node, predicate, other, graph);
    describe(emitter, item, other, graph);
  }
}

static const Term *term_of(Emitter *emitter, const Item *item) {
  if (item->has & BIT(KW_VALUE)) return value_term(emitter, item);
  if ((item->has & BIT(KW_LIST)) && !item->members.first)
    return constant(emitter, term_iri(STR(RDF "nil")));
  return item->id.json ? make_term(emitter, &item->id) : new_blank(emitter);
}

// Emits what an item says about its own term.
static void describe(Emitter *emitter, const Item *item, const Term *term, const Term *graph) {
  if (item->has & BIT(KW_VALUE)) return;
  if (item->has & BIT(KW_LIST)) emit_list(emitter, item, term, graph);
  for (const Scalar *type = item->types; type; type = type->next)
    emit_rdf(emitter, term, STR(RDF "type"), make_term(emitter, type), graph);
  for (const Property *property = item->properties; property; property = property->next)
    emit_property(emitter, term, property, graph);
  if ((item->has & BIT(KW_GRAPH)) && !item->graph.first) emit(emitter, NULL, NULL, NULL, term);
  emit_nodes(emitter, &item->graph, term);
  emit_nodes(emitter, &item->included, graph);
}

bool jsonld_to_quads(Document *document, const Items *nodes, Quads *quads) {
  Emitter emitter = {.document = document, .quads = quads};
  emit_nodes(&emitter, nodes, NULL);
  return !emitter.failed;
}
