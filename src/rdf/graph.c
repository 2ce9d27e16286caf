#include "rdf/graph.h"

Graph *graph_new(void) { return graph_retain(NEW(Graph)); }

Graph *graph_retain(Graph *graph) {
  atomic_fetch_add(&graph->references, 1);
  return graph;
}

void graph_release(Graph *graph) {
  if (!graph || atomic_fetch_sub(&graph->references, 1) > 1) return;
  arena_free(&graph->arena);
  term_set_free(&graph->terms);
  vec_free(&graph->triples);
  free(graph);
}

static const Term *own(Graph *graph, const Term *term) {
  size_t number = term_set_find(&graph->terms, term);
  if (number == TERM_ABSENT) number = term_set_add(&graph->terms, term_copy(&graph->arena, term));
  return graph->terms.terms.items[number];
}

void graph_add(Graph *graph, const Triple *triple) {
  Triple copy = {own(graph, triple->subject), own(graph, triple->predicate),
                 own(graph, triple->object)};
  vec_push(&graph->triples, copy);
}

const Term *graph_object(const Graph *graph, const Term *subject, Str predicate) {
  VEC_EACH(triple, &graph->triples)
    if (term_is_iri(triple->predicate, predicate) &&
        (!subject || term_eq(triple->subject, subject)))
      return triple->object;
  return NULL;
}

void dataset_add(Dataset *dataset, Graph *graph, Str name, bool in_default) {
  if (name.ptr) name.ptr = str_dup(name);
  vec_push(dataset, (DatasetGraph){name, in_default, graph_retain(graph)});
}

void dataset_free(Dataset *dataset) {
  VEC_EACH(entry, dataset) {
    free((void *)entry->name.ptr);
    graph_release(entry->graph);
  }
  vec_free(dataset);
}
