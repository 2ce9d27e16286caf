// From an ontology's inclusions to what a query needs: a table of consequences, and the hierarchies
// as triples.

#include "reason/ontology.h"

#include "reason/ontology/model.h"
#include "syntax/load.h"

// Whether what was last climbed to cannot have a member.
static bool reached_clash(const Ontology *o) {
  VEC_EACH(clash, &o->clashes)
    if (clash->second && ontology_reached(o, clash->first) && ontology_reached(o, clash->second))
      return true;
  return ontology_reached(o, o->nothing);
}

// Whatever must have an impossible individual is itself impossible.
static void find_impossible_generators(Ontology *o) {
  for (bool found = true; found && o->work < ONTOLOGY_MAX_WORK;) {
    found = false;
    VEC_EACH(entry, &o->generators) {
      Notion *generator = *entry;
      Notion *starts[] = {generator->inverse->holders, generator, generator->inverse};
      for (size_t i = 0;
           i < COUNT_OF(starts) && !ontology_entails(o, generator->holders, o->nothing); i++) {
        ontology_climb(o, starts[i]);
        if (!reached_clash(o)) continue;
        ontology_include(o, generator->holders, o->nothing);
        found = true;
      }
    }
  }
}

static void add_classes(Ontology *o, Premises *premises, const Term *premise, Notion *from,
                        bool inverse) {
  ontology_climb(o, from);
  VEC_EACH(entry, &o->reached) {
    const Notion *class = *entry;
    bool is_named = notion_is_named(class);
    if (is_named ? class != from : class->is_asked)
      premises_add(premises, o->arena, premise,
                   (Consequence){NULL, class->term, inverse, !is_named});
  }
}

static const Entailments *list_entailments(Ontology *o) {
  Entailments *all = entailments_new(o->arena);
  VEC_EACH(class, &o->classes) add_classes(o, &all->classes, (*class)->term, *class, false);
  VEC_EACH(entry, &o->properties) {
    Notion *role = *entry;
    add_classes(o, &all->properties, role->term, role->holders, false);
    add_classes(o, &all->properties, role->term, role->inverse->holders, true);
    ontology_climb(o, role);
    VEC_EACH(above, &o->reached)
      if (*above != role)
        premises_add(&all->properties, o->arena, role->term,
                     (Consequence){(*above)->term, .inverse = (*above)->is_inverse});
  }
  return all;
}

static void add_hierarchy(Ontology *o, Graph *graph, const Notions *notions, Str predicate) {
  Term under = term_iri(predicate);
  VEC_EACH(notion, notions) {
    ontology_climb(o, *notion);
    VEC_EACH(above, &o->reached)
      if (notion_is_named(*above) && !(*above)->is_inverse)
        graph_add(graph, &(Triple){(*notion)->term, &under, (*above)->term});
  }
}

static void add_background(Ontology *o) {
  Graph *graph = graph_new();
  add_hierarchy(o, graph, &o->classes, STR(RDFS "subClassOf"));
  add_hierarchy(o, graph, &o->properties, STR(RDFS "subPropertyOf"));
  Term disjoint = term_iri(STR(OWL "disjointWith"));
  VEC_EACH(clash, &o->clashes) {
    if (clash->first->inverse || !notion_is_named(clash->first) || !notion_is_named(clash->second))
      continue;
    graph_add(graph, &(Triple){clash->first->term, &disjoint, clash->second->term});
    graph_add(graph, &(Triple){clash->second->term, &disjoint, clash->first->term});
  }
  dataset_add(&o->query->background, graph, STR_NONE, true);
  graph_release(graph);
}

static void warn_of_transitive_generators(Ontology *o) {
  VEC_EACH(role, &o->transitive) {
    bool generated = false;
    VEC_EACH(generator, &o->generators)
      generated |= ontology_entails(o, *generator, *role) || ontology_reached(o, (*role)->inverse);
    if (generated)
      arena_push(o->arena, &o->query->warnings,
                 arena_printf(o->arena,
                              "<%.*s> is not followed transitively to individuals that are only "
                              "known to exist",
                              STR_SHORT((*role)->term->text)));
  }
}

bool ontology_apply(Query *query, const Dataset *graphs, Error *err) {
  if (!graphs->len) return true;
  Ontology o = {query, &query->arena, .type = term_new(&query->arena, term_iri(STR(RDF "type")))};
  o.nothing = ontology_class(&o, term_new(o.arena, term_iri(STR(OWL "Nothing"))));
  VEC_EACH(entry, graphs) {
    ontology_read(&o, entry->graph);
    VEC_EACH(triple, &entry->graph->triples)
      query->ontology_hash = hash_mix(hash_mix(query->ontology_hash, triple->subject->hash),
                                      hash_mix(triple->predicate->hash, triple->object->hash));
  }
  reflexive_prepare(&o);
  find_impossible_generators(&o);
  warn_of_transitive_generators(&o);
  query->entailments = list_entailments(&o);
  add_background(&o);
  if (o.work >= ONTOLOGY_MAX_WORK)
    return fail(err, ERROR_LIMIT,
                "the ontology is past the limit of %d million inferences about its terms",
                ONTOLOGY_MAX_WORK / 1000000);
  ontology_rewrite(&o);
  return o.work < ONTOLOGY_MAX_WORK ||
         fail(err, ERROR_LIMIT,
              "the query's blank nodes can stand for too many of the individuals that the ontology "
              "says exist; use variables for those that are in the data");
}

bool ontology_adopt(Query *query, const Dataset *graphs, Format format, Str text, Error *err) {
  Graph *own = text.ptr ? load_graph(&(ParserOptions){format, query->base}, text, err) : NULL;
  if (text.ptr && !own) {
    error_prefix(err, "in the ontology");
    return false;
  }
  Dataset all = {0};
  VEC_EACH(entry, graphs) dataset_add(&all, entry->graph, STR_NONE, true);
  if (own) dataset_add(&all, own, STR_NONE, true);
  graph_release(own);
  VEC_EACH(entry, &all) dataset_add(&query->background, entry->graph, STR_NONE, true);
  bool ok = ontology_apply(query, &all, err);
  dataset_free(&all);
  return ok;
}
