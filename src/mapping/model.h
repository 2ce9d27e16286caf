// A compiled mapping, shared by the files of this folder.
#pragma once

#include <stdatomic.h>

#include "base/map.h"
#include "engine/calculator.h"
#include "mapping/jsonpath.h"
#include "mapping/mapping.h"
#include "mapping/records.h"
#include "rdf/index.h"
#include "rdf/value.h"

typedef struct {
  Str text;
  JsonPath path;
  bool from_record; // it starts from the whole record, and not from what the iterator chose
  bool is_loose;    // a variable, which matches a field that is named alike
  size_t levels;    // or from what holds that, this many levels up
  bool takes_json;  // an object or an array is its text
  bool was_seen, was_missed;
} Accessor;

// A template is text, then perhaps a field, and so on. A reference is a template of one field.
typedef struct {
  Str text;
  Accessor *field; // NULL in the last
} TemplatePart;

typedef struct {
  Calculator *calculator;
  Accessor **fields; // for each variable; NULL for ?value, where there is a reference
} Expression;

typedef enum { AS_IRI, AS_URI, AS_UNSAFE_IRI, AS_BLANK, AS_LITERAL } TermType;

typedef struct TermMap {
  const Term *constant;
  VEC(TemplatePart) parts;
  bool is_reference;
  Accessor *each; // the template is filled for each of its nodes, and the texts are joined; or NULL
  Expression expression;
  TermType type;
  const struct TermMap *datatype, *language;
  ValueType kind;  // of a constant datatype
  TermMould mould; // for one that has a constant datatype or language, or none
  Str base;
  bool is_simple; // it has one field, and its mould suits whatever value that has
} TermMap;

typedef VEC(const TermMap *) TermMaps;

typedef struct {
  struct TriplesMap *parent;
  TermMaps child_keys, parent_keys;
  Map subjects; // of Terms, by key
} Join;

typedef struct {
  TermMaps predicates, objects, graphs;
  VEC(Join *) joins;
} PropertyMap;

typedef struct {
  Str name;
  char *path; // NULL if the mapping may read no file
  Strs columns, nulls;
  bool is_timed, wants_all_columns, is_indexed;
  VEC(Accessor *) fields;
} DataSource;

typedef struct TriplesMap {
  const Term *node;
  DataSource *source;
  JsonPath iterator;   // within a record
  bool iterates_items; // the mapping's own iterator began with [*]
  bool is_csv;
  const TermMap *subject, *timestamp;
  TermMaps graphs;
  Terms classes;
  VEC(PropertyMap) properties;
  Expression filter; // gives true or false
} TriplesMap;

struct Mapping {
  atomic_size_t references;
  Arena arena;
  Graph *graph; // which constants borrow from
  bool is_legacy;
  Conventions conventions;
  VEC(DataSource *) sources;
  VEC(TriplesMap *) maps;
  VEC(Join *) joins;
  const Term *type;
  RecordRefusal *refuse;
  void *refuser;
  uint64_t records; // that it has been applied to, which tells their blank nodes apart
};

// The application of term maps to one node of one record.
typedef struct {
  Mapping *mapping;
  const DataSource *source;
  const Record *record;
  const Json *node;
  Conventions conventions;
  Arena *arena;   // for terms
  Arena *scratch; // for lists
  bool skips_invalid;
  bool failed; // the first error is kept, and what follows yields nothing
  Error *err;
  const Accessor *missing; // the first that the record lacks
  int64_t allowance;       // roughly the bytes that it may still make
} Application;

// allowance.c: paths, templates and joins multiply, so a small record could otherwise fill memory.
int64_t allowance_for(const Record *record);
// Sets the error, and is false.
bool allowance_refuse(Application *a);

// False if the application has failed, now or before.
static inline bool spend(Application *a, size_t bytes) {
  return ((a->allowance -= (int64_t)bytes) >= 0 || allowance_refuse(a)) && !a->failed;
}

static inline void select_nodes(Application *a, const JsonPath *path, size_t first,
                                const Json *from, JsonNodes *out) {
  jsonpath_select(path, first, from, out, a->scratch, &a->allowance);
  if (!spend(a, 0)) out->len = 0;
}

// terms.c
Terms term_map_apply(Application *a, const TermMap *map);
bool passes_filter(Application *a, const TriplesMap *map);

// respell.c
// Spells a cell as the term map's datatype has it. If it cannot, only the error is set.
MUST_USE bool respell(Application *a, const TermMap *map, Str *text);

// triples.c
// The nodes that a triples map's iterator chooses, going on from `from` at its step `first`.
JsonNodes triples_map_nodes(Application *a, const TriplesMap *map, size_t first, const Json *from);
// Applies it to `a->node`. False if its filter leaves that out.
bool triples_map_apply(Application *a, const TriplesMap *map, Quads *out);
// Adds a record of the application's source to the joins whose parent that is.
void joins_add(Application *a);
