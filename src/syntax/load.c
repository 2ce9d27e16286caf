#include "syntax/load.h"

#include "base/file.h"
#include "syntax/rdfxml.h"

#define MAX_FILE_SIZE (8 * GIB)

static void scope_blanks(Quads *quads, size_t document, Arena *arena) {
  VEC_EACH(quad, quads) {
    const Term **terms[] = {&quad->triple.subject, &quad->triple.object, &quad->graph};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
      const Term *term = *terms[i];
      if (!term || term->kind != TERM_BLANK) continue;
      *terms[i] = term_new(
          arena,
          term_blank(term->text,
                     arena_concat(arena, (Str){(char *)&document, sizeof document}, term->tag)));
    }
  }
}

bool load_quads(const ParserOptions *options, Str text, QuadSink *sink, void *self, Error *err) {
  if (options->format == FORMAT_RDFXML || (!options->format && rdfxml_is_likely(text)))
    return rdfxml_read(text, options->base, sink, self, err);
  Parser *parser = parser_new(options);
  Arena arena = {0};
  Quads quads = {0};
  Piece piece = {text, .last = true, .arena = &arena, .quads = &quads, .err = err};
  ParseResult result = PARSE_READ;
  for (size_t document = 0; result == PARSE_READ; document++) {
    result = parser_next(parser, &piece);
    if (result == PARSE_READ && parser_format(parser) == FORMAT_JSONLD)
      scope_blanks(&quads, document, &arena);
    if (result == PARSE_READ && !sink(self, &quads, err)) result = PARSE_FAILED;
    quads.len = 0;
    arena_reset(&arena);
  }
  vec_free(&quads);
  arena_free(&arena);
  parser_free(parser);
  return result != PARSE_FAILED;
}

static bool add_to_graph(void *graph, const Quads *quads, UNUSED Error *err) {
  VEC_EACH(quad, quads)
    if (quad->triple.subject) graph_add(graph, &quad->triple);
  return true;
}

Graph *load_graph(const ParserOptions *options, Str text, Error *err) {
  Graph *graph = graph_new();
  if (load_quads(options, text, add_to_graph, graph, err)) return graph;
  graph_release(graph);
  return NULL;
}

bool load_file(const ParserOptions *options, const char *path, QuadSink *sink, void *self,
               Error *err) {
  Buf text = {0};
  bool read = file_read(path, MAX_FILE_SIZE, &text, err);
  bool ok = read && load_quads(options, buf_str(&text), sink, self, err);
  if (read && !ok) error_in(err, file_label(path));
  buf_free(&text);
  return ok;
}

Graph *load_graph_file(const ParserOptions *options, const char *path, Error *err) {
  Graph *graph = graph_new();
  if (load_file(options, path, add_to_graph, graph, err)) return graph;
  graph_release(graph);
  return NULL;
}

typedef struct {
  Dataset *dataset;
  Graph *all;
  TermSet names; // of the graphs that follow `all` in the dataset
  size_t first_named;
  Arena arena;
} DatasetLoad;

static bool add_to_dataset(void *self, const Quads *quads, Error *err) {
  DatasetLoad *load = self;
  VEC_EACH(quad, quads) {
    if (!quad->graph || quad->graph->kind != TERM_IRI) continue;
    size_t number = term_set_find(&load->names, quad->graph);
    if (number == TERM_ABSENT) {
      number = term_set_add(&load->names, term_copy(&load->arena, quad->graph));
      Graph *graph = graph_new();
      graph->sibling = load->all;
      dataset_add(load->dataset, graph, quad->graph->text, false);
      graph_release(graph);
    }
    if (quad->triple.subject)
      graph_add(load->dataset->items[load->first_named + number].graph, &quad->triple);
  }
  return add_to_graph(load->all, quads, err);
}

bool load_dataset_file(const ParserOptions *options, const char *path, Dataset *dataset,
                       Error *err) {
  DatasetLoad load = {dataset, graph_new(), .first_named = dataset->len + 1};
  dataset_add(dataset, load.all, STR_NONE, true);
  bool ok = load_file(options, path, add_to_dataset, &load, err);
  graph_release(load.all);
  term_set_free(&load.names);
  arena_free(&load.arena);
  return ok;
}
