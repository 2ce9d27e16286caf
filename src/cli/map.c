// wesp map
#include "cli/convert.h"
#include "cli/progress.h"
#include "node/sources/input.h"

static bool write_elements(Files *files, Mapping *mapping, size_t source, const char *path,
                           Conversion *conversion, Error *err) {
  Input input = {0};
  ProgressLine progress = {0};
  ParserOptions options = {0};
  bool ok = path ? input_open(&input, path, &options, &files->time_rules, mapping, source, err)
                 : fail(err, ERROR_INVALID, "the mapping names no file to read; give one");
  conversion->output.holds = input.is_file;
  while (ok && !input.ended) {
    ok = input_read(&input, HOUR, err);
    VEC_EACH(element, &input.elements.list)
      ok = ok && writer_add_element(&conversion->writer, element, err);
    ok = ok && output_flush(&conversion->output, err);
    progress_show(&progress, "mapping", input_fraction(&input));
  }
  progress_end(&progress);
  input_close(&input);
  return ok;
}

static bool map(const Invocation *call, Files *files, Conversion *conversion, Error *err) {
  const char *given = call_operand(call, 1, NULL);
  Mapping *mapping = files_load_mapping(files, call->operands.items[0], err);
  bool ok = mapping;
  bool is_stream = ok && mapping_is_timed(mapping, 0);
  conversion->gathers &= !is_stream;
  for (size_t i = 0; ok && i < (is_stream && given ? 1 : mapping_source_count(mapping)); i++)
    ok = is_stream
             ? (!given && !mapping_is_timed(mapping, i)) ||
                   write_elements(files, mapping, i,
                                  given ? given : mapping_source_path(mapping, i), conversion, err)
             : mapping_read_quads(mapping, i, given, conversion_add, conversion, err);
  ok = ok && conversion_finish(conversion, err);
  mapping_release(mapping);
  return ok;
}

static int run(const Invocation *call) {
  Error err;
  Conversion conversion;
  if (!conversion_start(&conversion, call, true, &err)) return exit_bad_options(call, &err);
  Files files;
  files_init(&files, call);
  bool ok = call_option(call, OPTION_SUGGEST)
                ? mapping_suggest(vec_last(&call->operands), &files.conventions,
                                  &conversion.output.text, &err) &&
                      output_release(&conversion.output, &err)
                : map(call, &files, &conversion, &err);
  conversion_free(&conversion);
  files_free(&files);
  return ok ? EXIT_SUCCESS : exit_bad_input(&err);
}

const Command map_command = {
    "map",
    "MAPPING [FILE]",
    "lift CSV or JSON to RDF",
    "Applies an RML mapping to FILE, or to the sources that it names, and prints the RDF. If the\n"
    "mapping names a timestamp, that is a stream's elements.\n\n"
    "  wesp map --suggest readings.csv > readings.rml.ttl\n"
    "  wesp map readings.rml.ttl readings.csv --format jsonld",
    1,
    2,
    {{OPTION_SUGGEST, "write a mapping for a sample file, which stands in place of MAPPING"},
     {OPTION_FORMAT, "nquads (default; trig on a terminal), jsonld, turtle or ntriples"},
     {OPTION_BASE, "put this before the relative IRIs that the mapping makes"},
     CONVENTION_OPTIONS},
    run};
