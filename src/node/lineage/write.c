// Lineage as JSON, text, a drawing and PROV-O.

#include "engine/explain.h"
#include "node/lineage/pedigree.h"
#include "rdf/iri.h"
#include "syntax/json.h"
#include "syntax/json_print.h"
#include "syntax/writer.h"

bool lineage_format_named(Str name, LineageFormat *format, Error *err) {
  static const char *const names[] = {"json", "text", "dot", "prov"};
  for (*format = 0; *format < LINEAGE_FORMATS; ++*format)
    if (str_is(name, names[*format])) return true;
  return fail(err, ERROR_INVALID, "expected the format text, json, dot or prov, not '%.*s'",
              STR_SHORT(name));
}

static json_t *field_json(StreamField field) {
  return json_pack("{ss? ss?}", "stream", field.stream.ptr,
                   field.is_column ? "column" : "predicate", field.name.ptr);
}

static json_t *pedigree_json(const Pedigree *pedigree) {
  json_t *edges = json_array();
  json_t *unknown = json_array();
  VEC_EACH(edge, &pedigree->edges)
    json_array_append_new(edges, json_pack("{so so ss}", "to", field_json(edge->to), "from",
                                           field_json(edge->from), "role", edge_roles[edge->role]));
  VEC_EACH(stream, &pedigree->unknown) json_array_append_new(unknown, json_string(stream->ptr));
  json_t *json = derivations_json(&pedigree->outputs);
  json_object_del(json, "filters"); // which the edges say more briefly
  json_object_update_new(json, json_pack("{so so}", "edges", edges, "unreachable", unknown));
  return json;
}

static Str label_of(Arena *arena, StreamField field) {
  Str what = field.is_column  ? arena_printf(arena, "the column '%.*s'", STR_ARG(field.name))
             : field.name.ptr ? arena_printf(arena, "<%s>", field.name.ptr)
                              : STR("any predicate");
  return field.stream.ptr ? arena_printf(arena, "%s in <%s>", what.ptr, field.stream.ptr)
                          : arena_printf(arena, "%s in the static graphs", what.ptr);
}

static void write_text(const Pedigree *pedigree, Arena *arena, Buf *out) {
  static const char *const verbs[] = {"computed from", "filtered by", "copied from"};
  Str heading = STR_NONE;
  VEC_EACH(edge, &pedigree->edges) {
    Str to = label_of(arena, edge->to);
    if (!str_eq(to, heading)) buf_printf(out, "%s\n", (heading = to).ptr);
    buf_printf(out, "  %s %s\n", verbs[edge->role], label_of(arena, edge->from).ptr);
  }
  if (!pedigree->edges.len) buf_add_text(out, "Nothing is known to derive from anything here.\n");
  VEC_EACH(stream, &pedigree->unknown)
    buf_printf(out, "<%s> did not give its lineage.\n", stream->ptr);
}

static void write_dot(const Pedigree *pedigree, Arena *arena, Buf *out) {
  buf_add_text(out, "digraph lineage {\n  rankdir=LR;\n  node [shape=box];\n");
  VEC_EACH(edge, &pedigree->edges) {
    buf_add_text(out, "  ");
    json_write_string(out, label_of(arena, edge->from)); // DOT escapes as JSON does
    buf_add_text(out, " -> ");
    json_write_string(out, label_of(arena, edge->to));
    buf_add_text(out, edge->role == ROLE_FILTERS ? " [style=dashed];\n" : ";\n");
  }
  buf_add_text(out, "}\n");
}

static void state(Graph *graph, Term subject, Str predicate, Term object) {
  Term property = term_iri(predicate);
  graph_add(graph, &(Triple){&subject, &property, &object});
}

static Term describe(Graph *graph, Arena *arena, StreamField field) {
  Term node = term_blank(label_of(arena, field), STR_NONE);
  if (term_set_find(&graph->terms, &node) != TERM_ABSENT) return node;
  state(graph, node, STR(RDF "type"), term_iri(STR(PROV "Entity")));
  if (iri_is_clean(field.stream) && field.stream.len)
    state(graph, node, STR(DCTERMS "isPartOf"), term_iri(field.stream));
  if (field.name.ptr)
    state(graph, node,
          field.is_column ? STR(RDFS "label") : STR("http://rdfs.org/ns/void#property"),
          field.is_column || !iri_is_clean(field.name) ? term_literal(field.name, STR_NONE)
                                                       : term_iri(field.name));
  return node;
}

static void write_prov(const Pedigree *pedigree, Arena *arena, Buf *out) {
  Graph *graph = graph_new();
  VEC_EACH(edge, &pedigree->edges) {
    Term to = describe(graph, arena, edge->to);
    Term from = describe(graph, arena, edge->from);
    state(graph, to,
          edge->role == ROLE_FILTERS ? STR(PROV "wasInfluencedBy") : STR(PROV "wasDerivedFrom"),
          from);
  }
  write_graph(out, FORMAT_TURTLE, graph);
  graph_release(graph);
}

void pedigree_write(const Pedigree *pedigree, LineageFormat format, Buf *out) {
  Arena arena = {0};
  if (format == LINEAGE_JSON)
    write_json_document(out, pedigree_json(pedigree));
  else
    (format == LINEAGE_TEXT  ? write_text
     : format == LINEAGE_DOT ? write_dot
                             : write_prov)(pedigree, &arena, out);
  arena_free(&arena);
}
