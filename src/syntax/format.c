#include "syntax/format.h"

// Lists are separated by spaces. The first media type is the one that is sent.
static const struct {
  const char *names, *extensions, *media_type, *other_types;
} formats[] = {
    [FORMAT_JSONLD] = {"jsonld json-ld", "jsonld json jsonl ndjson ndjsonld", "application/ld+json",
                       "application/x-ld+ndjson"},
    [FORMAT_TRIG] = {"trig", "trig", "application/trig", "application/x-trig"},
    [FORMAT_TURTLE] = {"turtle ttl", "ttl", "text/turtle", "application/x-turtle"},
    [FORMAT_NQUADS] = {"nquads n-quads nq", "nq nquads", "application/n-quads", "text/x-nquads"},
    [FORMAT_NTRIPLES] = {"ntriples n-triples nt", "nt", "application/n-triples", NULL},
    [FORMAT_TABLE] = {"table", NULL, NULL, NULL},
    [FORMAT_JSON] = {"json", NULL, "application/sparql-results+json", NULL},
    [FORMAT_XML] = {"xml", NULL, "application/sparql-results+xml", NULL},
    [FORMAT_CSV] = {"csv", NULL, "text/csv", NULL},
    [FORMAT_TSV] = {"tsv", NULL, "text/tab-separated-values", NULL},
    [FORMAT_RDFXML] = {NULL, "rdf owl rdfs xml", "application/rdf+xml", NULL},
};

static bool is_listed(const char *list, Str word) {
  for (Str rest = str_of(list); rest.ptr;)
    if (str_eq_nocase(str_cut(&rest, ' '), word)) return true;
  return false;
}

Format format_named(Str name) {
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (is_listed(formats[i].names, name)) return (Format)i;
  return FORMAT_UNKNOWN;
}

Format format_of_path(const char *path) {
  Str name = str_of(path);
  if (str_ends(name, STR(".gz"))) name.len -= 3;
  const char *dot = memrchr(name.ptr, '.', name.len);
  for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
    if (is_listed(formats[i].extensions, str_between(dot + 1, str_end(name)))) return (Format)i;
  return FORMAT_UNKNOWN;
}

Format format_of_media_type(Str type) {
  type = str_trim(str_cut(&type, ';'));
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (is_listed(formats[i].media_type, type) || is_listed(formats[i].other_types, type))
      return (Format)i;
  return FORMAT_UNKNOWN;
}

Format syntax_of_media_type(Str type) {
  Format format = format_of_media_type(type);
  return format_is_rdf(format) || format == FORMAT_RDFXML ? format : FORMAT_UNKNOWN;
}

const char *format_media_type(Format format) { return formats[format].media_type; }

bool path_is_rdf(const char *path) {
  Format format = format_of_path(path);
  const char *slash = strrchr(path, '/');
  return format && (format != FORMAT_JSONLD || strstr(slash ? slash : path, "jsonld"));
}
