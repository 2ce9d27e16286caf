// wesp convert
#include "cli/convert.h"

#include "rdf/iri.h"

bool conversion_start(Conversion *conversion, const Invocation *call, bool gathers, Error *err) {
  *conversion =
      (Conversion){{.holds = true},
                   {output_is_terminal() ? FORMAT_TRIG : FORMAT_NQUADS, &conversion->output.text}};
  if (!call_format(call, RDF_FORMATS, &conversion->writer.format, err)) return false;
  conversion->gathers = gathers && conversion->writer.format == FORMAT_JSONLD;
  return true;
}

bool conversion_add(void *self, const Quads *quads, Error *err) {
  Conversion *conversion = self;
  if (!conversion->gathers)
    return writer_add_quads(&conversion->writer, quads->items, quads->len, err) &&
           output_flush(&conversion->output, err);
  VEC_EACH(quad, quads) vec_push(&conversion->gathered, quad_copy(&conversion->arena, quad));
  return true;
}

bool conversion_finish(Conversion *conversion, Error *err) {
  const Quads *gathered = &conversion->gathered;
  return (!conversion->gathers ||
          writer_add_quads(&conversion->writer, gathered->items, gathered->len, err)) &&
         output_release(&conversion->output, err);
}

void conversion_free(Conversion *conversion) {
  output_discard(&conversion->output);
  writer_free(&conversion->writer);
  vec_free(&conversion->gathered);
  arena_free(&conversion->arena);
}

static int run(const Invocation *call) {
  Error err;
  const char *path = call->operands.items[0];
  Conversion conversion;
  if (!conversion_start(&conversion, call, format_of_path(path) != FORMAT_JSONLD, &err))
    return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  ParserOptions options = files_parser_options(&files, path);
  const char *assumed = call_option(call, OPTION_EXPAND_CONTEXT);
  if (assumed) options.loader.assumed = iri_of_file(&conversion.arena, assumed).ptr;
  bool ok = load_file(&options, path, conversion_add, &conversion, &err) &&
            conversion_finish(&conversion, &err);
  conversion_free(&conversion);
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
     {OPTION_BASE, BASE_HELP},
     {OPTION_CONTEXT, CONTEXT_HELP},
     {OPTION_EXPAND_CONTEXT, "apply this JSON-LD context first, so that plain JSON can be read"}},
    run};
