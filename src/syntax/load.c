#include "syntax/load.h"

#include "base/file.h"
#include "syntax/rdfxml.h"

#define CHUNK_SIZE (64 * KIB)
#define LARGE_DOCUMENT (16 * MIB) // from which on the rest of a file is read whole
#define MAX_WHOLE_SIZE (8 * GIB)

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

typedef struct {
  Parser *parser;
  QuadSink *sink;
  void *self;
  size_t documents;
} Loading;

// Removes from the text all that is whole.
static bool load_some(Loading *loading, Str *text, bool last, Error *err) {
  Arena arena = {0};
  Quads quads = {0};
  Piece piece = {*text, last, .arena = &arena, .quads = &quads, .err = err};
  ParseResult result = PARSE_READ;
  while (result == PARSE_READ && (result = parser_next(loading->parser, &piece)) == PARSE_READ) {
    if (parser_format(loading->parser) == FORMAT_JSONLD)
      scope_blanks(&quads, loading->documents++, &arena);
    if (!loading->sink(loading->self, &quads, err)) result = PARSE_FAILED;
    quads.len = 0;
    arena_reset(&arena);
  }
  *text = piece.text;
  vec_free(&quads);
  arena_free(&arena);
  return result != PARSE_FAILED;
}

static bool is_rdfxml(const ParserOptions *options, Str text) {
  return options->format == FORMAT_RDFXML || (!options->format && rdfxml_is_likely(text));
}

static bool load_quads(const ParserOptions *options, Str text, QuadSink *sink, void *self,
                       Error *err) {
  if (is_rdfxml(options, text)) return rdfxml_read(text, options->base, sink, self, err);
  Loading loading = {parser_new(options), sink, self};
  bool ok = load_some(&loading, &text, true, err);
  parser_free(loading.parser);
  return ok;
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
  int fd = file_open(path, err);
  if (fd < 0) return false;
  gzFile file = gzdopen(fd, "r");
  Loading loading = {parser_new(options), sink, self};
  Buf text = {0};
  bool read = file_read_some(file, path, CHUNK_SIZE, &text, err);
  bool is_xml = is_rdfxml(options, buf_str(&text));
  size_t stored = file_stored_size(fd);
  bool ok = read;
  while (ok && !gzeof(file)) {
    Str rest = buf_str(&text);
    bool is_whole = is_xml || text.len >= LARGE_DOCUMENT;
    ok = is_whole ? MAX(text.len, stored) <= MAX_WHOLE_SIZE ||
                        fail(err, ERROR_LIMIT, "it is larger than the limit of %zu GiB",
                             MAX_WHOLE_SIZE / GIB)
                  : load_some(&loading, &rest, false, err);
    buf_drop(&text, text.len - rest.len);
    // Growing fourfold keeps a long document from being scanned once for each chunk.
    size_t size = is_whole ? CHUNK_SIZE : MAX(CHUNK_SIZE, 3 * text.len);
    if (ok) ok = read = file_read_some(file, path, size, &text, err);
  }
  Str rest = buf_str(&text);
  ok = ok && (is_xml ? rdfxml_read(rest, options->base, sink, self, err)
                     : load_some(&loading, &rest, true, err));
  if (read && !ok) error_in(err, file_label(path));
  buf_free(&text);
  parser_free(loading.parser);
  gzclose(file);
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
