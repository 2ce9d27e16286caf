#include "syntax/load.h"

static void scope_blanks(Quads *quads, size_t document, Arena *arena) {
  VEC_EACH(quad, quads) {
    const Term **terms[] = {&quad->triple.subject, &quad->triple.object, &quad->graph};
    for (size_t i = 0; i < COUNT_OF(terms); i++) {
      const Term *term = *terms[i];
      if (!term || term->kind != TERM_BLANK) continue;
      *terms[i] = term_new(arena, term_blank(term->text, arena_concat(arena, (Str){(char *)&document, sizeof document}, term->tag)));
    }
  }
}

bool load_quads(const ParserOptions *options, Str text, QuadSink *sink, void *self, Error *err) {
  Parser *parser = parser_new(options);
  Arena arena = {0};
  Quads quads = {0};
  Piece piece = {text, .last = true, .arena = &arena, .quads = &quads, .err = err};
  ParseResult result = PARSE_READ;
  for (size_t document = 0; result == PARSE_READ; document++) {
    result = parser_next(parser, &piece);
    if (result == PARSE_READ && parser_format(parser) == FORMAT_JSONLD) scope_blanks(&quads, document, &arena);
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
