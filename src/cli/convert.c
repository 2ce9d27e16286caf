// wesp convert
#include "base/file.h"
#include "cli/files.h"
#include "cli/output.h"
#include "syntax/load.h"
#include "syntax/writer.h"

typedef struct {
  Output output;
  Writer writer;
  // JSON-LD gets one document from a whole file of statements.
  bool gathers;
  Arena arena;
  Quads gathered;
} Conversion;

static bool write_quads(void *self, const Quads *quads, Error *err) {
  Conversion *conversion = self;
  if (!conversion->gathers)
    return writer_add_quads(&conversion->writer, quads->items, quads->len, err) &&
           output_flush(&conversion->output, err);
  VEC_EACH(quad, quads) vec_push(&conversion->gathered, quad_copy(&conversion->arena, quad));
  return true;
}

static bool convert(Conversion *conversion, const ParserOptions *options, const char *path,
                    Error *err) {
  if (!load_file(options, path, write_quads, conversion, err)) return false;
  const Quads *gathered = &conversion->gathered;
  return (!conversion->gathers ||
          writer_add_quads(&conversion->writer, gathered->items, gathered->len, err)) &&
         output_release(&conversion->output, err);
}

static int run(const Invocation *call) {
  Error err;
  Format format = output_is_terminal() ? FORMAT_TRIG : FORMAT_NQUADS;
  if (!call_format(call, RDF_FORMATS, &format, &err)) return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  const char *path = call->operands.items[0];
  ParserOptions options = files_parser_options(&files, path);
  Conversion conversion = {{.holds = true},
                           {format, &conversion.output.text},
                           format == FORMAT_JSONLD && options.format != FORMAT_JSONLD};
  bool ok = convert(&conversion, &options, path, &err);
  output_discard(&conversion.output);
  writer_free(&conversion.writer);
  vec_free(&conversion.gathered);
  arena_free(&conversion.arena);
  files_free(&files);
  return ok ? EXIT_SUCCESS : exit_bad_input(&err);
}

const Command convert_command = {
    "convert",
    "FILE",
    "translate between RDF syntaxes",
    "Reads JSON-LD, TriG, Turtle, N-Quads, N-Triples or RDF/XML, and prints the same RDF in "
    "another\n"
    "syntax. The file may be gzipped; - is standard input.\n\n"
    "  wesp convert readings.jsonl --format trig",
    1,
    1,
    {{OPTION_FORMAT, "nquads (default; trig on a terminal), jsonld, turtle or ntriples"},
     {OPTION_BASE, "resolve relative IRIs against this, not the file's own URL"},
     {OPTION_CONTEXT, CONTEXT_HELP}},
    run};
