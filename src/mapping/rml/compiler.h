// The compiling of a mapping's graph, in the current RML vocabulary or the older rr: and rml: ones.
// The first error is kept, and the rest of the graph is still walked.
#pragma once

#include "mapping/model.h"

#define RML "http://w3id.org/rml/"

typedef struct {
  Mapping *mapping;
  Arena *arena;
  const MappingOptions *options;
  Index index;
  TriplesMap *map; // that is being compiled
  bool failed;
  Error *err;
  bool in_each;
} Compiler;

// vocabulary.c
// The name of one of RML's or our own terms, in whichever namespace; otherwise absent.
Str rml_name(const Term *term);
// `text` is quoted after the problem, unless it is absent.
void rml_refuse(Compiler *c, const char *problem, Str text);
// The values of a node's property. The node may be NULL.
Terms rml_all(Compiler *c, const Term *node, const char *name);
const Term *rml_one(Compiler *c, const Term *node, const char *name);
// A mistyped property would otherwise just leave something out.
void rml_check_vocabulary(Compiler *c);

// term_maps.c
typedef enum { FOR_NODE, FOR_IRI, FOR_OBJECT, FOR_TEXT } Role;

void need_column(Compiler *c, DataSource *source, const JsonPath *path);
Accessor *field_new(Compiler *c, Str text, bool is_loose);
// With `has_value`, ?value is no field.
Expression expression_new(Compiler *c, Str text, bool has_value);
TermMap *term_map_new(Compiler *c, const Term *node, Role role);
// Those that `name` gives as constants, and those that its ...Map gives.
TermMaps term_maps(Compiler *c, const Term *node, const char *name, Role role);
const TermMap *only_map(Compiler *c, const Term *node, const char *name, Role role);

// triples_maps.c
// Fills in a mapping that has only its graph.
MUST_USE bool rml_compile(Mapping *mapping, const MappingOptions *options, Error *err);
