// A query, and after a NUL perhaps an ontology in Turtle.
#include "evaluate.h"
#include "targets.h"

#include "reason/ontology.h"
#include "syntax/load.h"

static bool apply_ontology(Query *query, Str text, Error *err) {
  Graph *graph = load_graph(&(ParserOptions){FORMAT_TURTLE, BASE}, text, err);
  if (!graph) return false;
  Dataset graphs = {0};
  dataset_add(&graphs, graph, STR_NONE, true);
  graph_release(graph);
  bool ok = ontology_apply(query, &graphs, err);
  dataset_free(&graphs);
  return ok;
}

void fuzz_queries(Str input) {
  Error err = {0};
  Query *query = query_parse(str_cut(&input, '\0'), BASE, &err);
  if (succeeded(query && (!input.len || apply_ontology(query, input, &err)), &err))
    evaluate(query, NULL, 0);
  query_free(query);
}
