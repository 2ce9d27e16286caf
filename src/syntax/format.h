// The syntaxes of RDF and of query results, and their names.
#pragma once

#include "base/str.h"

typedef enum {
  FORMAT_UNKNOWN,
  FORMAT_JSONLD,
  FORMAT_TRIG,
  FORMAT_TURTLE,
  FORMAT_NQUADS,
  FORMAT_NTRIPLES,
  FORMAT_TABLE,
  FORMAT_JSON,
  FORMAT_XML,
  FORMAT_CSV,
  FORMAT_TSV,
  FORMAT_RDFXML, // read only, and never as a stream
} Format;

static inline bool format_is_rdf(Format format) {
  return format >= FORMAT_JSONLD && format < FORMAT_TABLE;
}
static inline bool format_has_graphs(Format format) {
  return format != FORMAT_TURTLE && format != FORMAT_NTRIPLES;
}

// By the name that --format takes.
Format format_named(Str name);
// The RDF syntax of a file's name, which may end in .gz.
Format format_of_path(const char *path);
// Of a Content-Type, whose parameters are ignored.
Format format_of_media_type(Str type);
// The same, but unknown unless it is a syntax of RDF.
Format syntax_of_media_type(Str type);
const char *format_media_type(Format format);
// Whether the name is that of an RDF syntax, and not just of JSON.
bool path_is_rdf(const char *path);
