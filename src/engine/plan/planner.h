// The planning of one query, shared by the files of this folder. As in the parser, the first error
// is kept and planning carries on harmlessly.
#pragma once

#include "engine/plan/plan.h"
#include "query/build.h"

typedef struct {
  Plan *plan;
  const Workshop *shop;
  Arena *arena;
  const Query *query;
  Var next_var;
  bool failed;
  Error *err;
  Op **defined; // for each of the query's definitions
} Planner;

typedef struct {
  Var var;
  uint32_t column;
  bool certain; // never unbound
} Binding;

// An operator's rows, seen as solutions. It is a value: the functions below make new ones.
typedef struct {
  Op *op;
  VEC(Binding) bindings;
} Relation;

// One conjunct of a filter, on its way down to the first relation that can apply it.
typedef struct {
  const Expr *expr;
  Vars vars;
  bool movable, placed;
} Condition;

typedef VEC(Condition *) Conditions;

// What surrounds a pattern.
typedef struct {
  Source source;
  bool in_graph;
  Atom graph;                 // of the enclosing GRAPH
  const Relation *graphs;     // its names, or NULL
  const Relation *seed;       // the outer values that an enclosing EXISTS substitutes, or NULL
  const Conditions *nearness; // for a join: the filters above it, which may be spatial; or NULL
} Scope;

// relation.c: the relational operations.

// The plan's operator that computes the same as `op`, which is `op` if it is new.
Op *planner_share(Planner *p, Op *op, Str label);
Var planner_new_var(Planner *p);
void planner_refuse(Planner *p, const char *where, const char *message);
TermId planner_pin(Planner *p, Term term);

const Binding *relation_find(const Relation *relation, Var var);
Vars relation_vars(Planner *p, const Relation *relation);
// With `var` in `column`, in place of any binding that it had.
Relation relation_with(Planner *p, Relation relation, Var var, uint32_t column, bool certain);
// With only those of `vars` that it has.
Relation relation_keep(Planner *p, Relation relation, const Vars *vars);
// With exactly one column for each of `vars`, in order.
Relation relation_project(Planner *p, Relation relation, const Vars *vars);
Relation relation_distinct(Planner *p, Relation relation, const Vars *vars);
Relation relation_values(Planner *p, const Vars *vars, const Term *const *cells, size_t rows);
Relation relation_unit(Planner *p);
Relation relation_union(Planner *p, Relation left, Relation right);
// Flowing whole, as what reads a volatile formula must.
Relation relation_whole(Planner *p, Relation relation);
// For JOIN_EXISTS the truth is the last column, which no variable names. `condition` may be NULL.
Relation relation_join(Planner *p, JoinKind kind, Relation left, Relation right,
                       const Expr *condition, const Scope *scope);

// formulas.c

// Compiles an expression on a relation, to which it adds a column for each EXISTS.
const Formula *plan_formula(Planner *p, Relation *relation, const Expr *expr, const Scope *scope);
Relation plan_filter(Planner *p, Relation relation, const Expr *expr, const Scope *scope);
Relation plan_bind(Planner *p, Relation relation, Var var, const Expr *expr, const Scope *scope);
// Joins `var` with the value of the variable `from`, which then goes.
Relation plan_rename(Planner *p, Relation relation, Var from, Var var, const Scope *scope);
// Whether it has neither EXISTS nor a volatile function.
bool expr_is_plain(const Expr *expr);

// patterns.c

// `conditions` may be NULL. Those that it applies are marked as placed.
Relation plan_pattern(Planner *p, const Pattern *pattern, const Scope *scope,
                      const Conditions *conditions);
Relation plan_conditions(Planner *p, Relation relation, const Scope *scope,
                         const Conditions *conditions);
// Adds the column that says whether the pattern matches.
Relation plan_exists(Planner *p, Relation relation, const Pattern *pattern, const Scope *scope);

// conjunction.c
Relation plan_conjunction(Planner *p, const Pattern *pattern, const Scope *scope,
                          const Conditions *conditions);

// proximity.c
Proximity find_proximity(const Relation *left, const Relation *right, const Conditions *conditions);

// definitions.c
void plan_definitions(Planner *p);
Relation plan_reference(Planner *p, const Pattern *reference);

// triples.c

typedef VEC(Relation) Relations;

// Adds relations whose join matches the triple patterns.
void plan_triples(Planner *p, const TriplePatterns *triples, const Scope *scope, Relations *parts);
// Each statement of a triple, so perhaps with repeats. `arrival` may be NULL.
Relation plan_statements(Planner *p, const TriplePattern *triple, const Scope *scope,
                         const Var *arrival);
Relation plan_graph_names(Planner *p, const Scope *scope);

// paths.c

// Rewrites inverses and sequences as more triple patterns.
void path_unfold(Planner *p, TriplePattern triple, TriplePatterns *out);
Relation plan_path(Planner *p, const TriplePattern *triple, const Scope *scope);

// groups.c and select.c
Relation plan_group(Planner *p, const Pattern *group, const Scope *scope);
Relation plan_select(Planner *p, const Pattern *select, const Scope *scope, bool keeps_order);

// labels.c: text for people.
Str label_vars(Planner *p, const Vars *vars);
Str label_expr(Planner *p, const Expr *expr);
Str label_triple(Planner *p, const TriplePattern *triple, const Scope *scope);
