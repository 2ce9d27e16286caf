// The Turtle family, as a stream and as a graph.
#include "reading.h"
#include "targets.h"

#include "syntax/load.h"
#include "syntax/writer.h"

static void check_graph(Str text, Format written) {
  static const ParserOptions options = {FORMAT_TRIG, STR_INIT("http://example.org/a/b")};
  Error err = {0};
  Graph *graph = load_graph(&options, text, &err);
  if (!succeeded(graph, &err)) return;
  Buf out = {0};
  write_graph(&out, written, graph);
  Graph *again = load_graph(&options, buf_str(&out), &err);
  REQUIRE(again && again->terms.terms.len == graph->terms.terms.len);
  graph_release(again);
  graph_release(graph);
  buf_free(&out);
}

void fuzz_turtle(Str input) {
  TimeRules rules = {0};
  Reader *reader = reader_new(FORMAT_TRIG, BASE, (Loader){0}, &rules);
  check_reader(reader, FORMAT_TRIG, input);
  reader_free(reader);
  check_graph(input, input.len % 2 ? FORMAT_TURTLE : FORMAT_NTRIPLES);
}
