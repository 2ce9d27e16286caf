#pragma once
// How fields derive from each other, across queries, mappings and nodes.

#include <jansson.h>

#include "base/map.h"
#include "node/stream.h"
#include "query/lineage.h"

typedef struct {
  Str stream; // absent for the static graphs
  Str name;   // a predicate or a raw column; absent for any predicate
  bool is_column;
} StreamField;

typedef enum { ROLE_COMPUTES, ROLE_FILTERS, ROLE_COPIES } EdgeRole;

typedef struct {
  StreamField to, from;
  EdgeRole role;
} Edge;

typedef VEC(Edge) Edges;

// Start from {.subject = the stream that is asked about}. All of it lives in its arena.
typedef struct {
  Str subject;
  Arena arena;
  Edges edges;
  Derivations outputs; // of the subject's query, without their filters
  Strs remotes;        // streams of other nodes, whose own lineage can be added
  Strs unknown;        // those among them that did not give it
} Pedigree;

void pedigree_add_query(Pedigree *pedigree, Str stream, const Query *query);
// Adds a local stream's origin. Its inputs are not followed.
void pedigree_add_stream(Pedigree *pedigree, const Stream *stream);
// Adds what another node wrote as JSON. False if that is no lineage.
bool pedigree_add_json(Pedigree *pedigree, Str text);

// Keeps the edges that lead to the subject's fields.
void pedigree_keep_sources(Pedigree *pedigree);
// Keeps those that lead from a predicate or a column, of the subject or, if `anywhere`, of any
// stream.
void pedigree_keep_dependents(Pedigree *pedigree, Str name, bool anywhere);

// write.c
typedef enum {
  LINEAGE_JSON,
  LINEAGE_TEXT,
  LINEAGE_DOT,
  LINEAGE_PROV,
  LINEAGE_FORMATS
} LineageFormat;

MUST_USE bool lineage_format_named(Str name, LineageFormat *format, Error *err);
void pedigree_write(const Pedigree *pedigree, LineageFormat format, Buf *out);

extern const char *const edge_roles[];
