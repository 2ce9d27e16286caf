// Compiled shapes, shared by the files of this folder.
#pragma once

#include "engine/calculator.h"
#include "query/query.h"
#include "rdf/index.h"
#include "rdf/value.h"
#include "shacl/shacl.h"

#define SH "http://www.w3.org/ns/shacl#"

typedef struct Shape Shape;
typedef struct Constraint Constraint;
typedef VEC(const Shape *) ShapeList;

// The checking of one focus node against one shape.
typedef struct {
  Shacl *shacl;
  Index *data;
  Findings *findings; // NULL if it matters only whether there are any
  const Shape *shape;
  const Term *focus;
  Terms values;
  bool conforms;
} Check;

// What a parameter's value is read as.
typedef enum {
  TAKES_TERM,
  TAKES_COUNT,
  TAKES_SWITCH,
  TAKES_LIST,
  TAKES_SHAPE,
  TAKES_SHAPES
} Parameter;

// It either `accepts` each value or not, or `checks` them together.
typedef struct {                // NOLINT(*.Padding): the order suits the table
  const char *parameter, *name; // a table of them ends with NULL
  Parameter takes;
  bool (*accepts)(Check *check, const Constraint *constraint, const Term *value);
  void (*checks)(Check *check, const Constraint *constraint);
  int variant;
} Component;

extern const Component components[];

struct Constraint {
  const Component *component;
  const Term *term;
  Value value; // of `term`
  TermSet members;
  ShapeList shapes; // for a qualified count, its shape and then the siblings
  const Term *flags;
};

struct Shape {
  const Term *node, *severity;
  const Term *path_node; // NULL for a node shape
  const Path *path;
  Terms nodes, classes, subjects_of, objects_of; // its targets
  VEC(Constraint) constraints;
  Terms messages;
};

struct Shacl {
  size_t references;
  Graph *graph;
  Index index;
  Arena arena, scratch;
  TermSet nodes;
  VEC(Shape *) shapes; // in the order of `nodes`
  ShapeList targeting;
  Term type, subclass;
  Calculator *less, *at_most, *matches, *has_language;
  VEC(Finding) under_way; // so that shapes that refer to themselves come to an end
  size_t steps_left;      // and soon
  Finding abandoned;      // which has a `limit` once one has been met
};

// validate.c
bool finding_is_violation(const Finding *finding);
// Counts work. False once the validation has been given up, and then no outcome matters.
bool check_spend(const Check *check, size_t steps);
void check_fail(Check *check, const Constraint *constraint, const Term *value,
                const Term *predicate);
bool check_node(const Check *outer, const Shape *shape, const Term *focus, Findings *findings);
bool is_instance(const Check *check, const Term *node, const Term *class);
// The distinct nodes that a path leads to.
Terms path_values(const Check *check, const Path *path, const Term *from);
