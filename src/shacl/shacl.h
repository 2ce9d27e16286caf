// SHACL Core. A set of shapes is compiled once, and then used by one thread at a time.
#pragma once

#include "base/buf.h"
#include "base/error.h"
#include "rdf/graph.h"

typedef struct Shacl Shacl;

// Keeps a reference to the graph, and starts with one of its own.
MUST_USE Shacl *shacl_new(Graph *shapes, Error *err);
Shacl *shacl_retain(Shacl *shacl);
void shacl_release(Shacl *shacl);
const Graph *shacl_graph(const Shacl *shacl);
bool shacl_has_targets(const Shacl *shacl);

typedef struct {
  const struct Shape *shape;
  const char *component;
  const Term *focus;
  const Term *value;     // or NULL
  const Term *predicate; // that a closed shape does not allow, or NULL
  const char *limit;     // that kept it from being checked, or NULL
} Finding;

// They borrow from the shapes and the data. All zeros is empty.
typedef VEC(Finding) Findings;

// Appends what is wrong with the triples. False if any of that is a violation, and not a warning.
bool shacl_validate(Shacl *shacl, const Triple *triples, size_t count, Findings *findings);
// Appends the validation report, as Turtle.
void shacl_write_report(Shacl *shacl, const Findings *findings, Buf *out);
// Says in a line what the first violation is.
void shacl_describe(const Findings *findings, Error *err);
