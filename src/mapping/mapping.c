#include "base/file.h"
#include "mapping/rml/compiler.h"
#include "rdf/iri.h"

Mapping *mapping_new(Str text, const MappingOptions *options, Error *err) {
  Mapping *mapping = NEW(Mapping);
  mapping->references = 1;
  Str base = options->base.ptr || !options->path ? options->base
                                                 : iri_of_file(&mapping->arena, options->path);
  mapping->graph = load_graph(&(ParserOptions){FORMAT_TURTLE, base}, text, err);
  if (mapping->graph && rml_compile(mapping, options, err)) return mapping;
  if (options->path) error_in(err, options->path);
  mapping_release(mapping);
  return NULL;
}

Mapping *mapping_load(const MappingOptions *options, Error *err) {
  Buf text = {0};
  Mapping *mapping = file_read(options->path, MAPPING_MAX_SIZE, &text, err)
                         ? mapping_new(buf_str(&text), options, err)
                         : NULL;
  buf_free(&text);
  return mapping;
}

void mapping_release(Mapping *mapping) {
  if (!mapping || atomic_fetch_sub(&mapping->references, 1) > 1) return;
  graph_release(mapping->graph);
  arena_free(&mapping->arena);
  free(mapping);
}

bool mapping_is_timed(const Mapping *mapping, size_t source) {
  return mapping->sources.items[source]->is_timed;
}

size_t mapping_source_count(const Mapping *mapping) { return mapping->sources.len; }

const char *mapping_source_path(const Mapping *mapping, size_t source) {
  return mapping->sources.items[source]->path;
}
