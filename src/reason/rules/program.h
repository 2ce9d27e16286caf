#pragma once
// A rule program between parsing and compiling, shared by the files of this folder.

#include "query/build.h"
#include "query/parser.h"
#include "reason/rules.h"
#include "reason/rules/scanner.h"

#define MAX_RULES 4000
#define MAX_RULE_PARTS 500

typedef VEC(const Expr *) Exprs;

// That one definition reads another at the same time point.
typedef struct {
  size_t definition;
  const char *through; // what forbids recursion here, or NULL
  const char *where;
} Dependency;

typedef VEC(Dependency) Dependencies;

// A pattern, and the definitions that it reads.
typedef struct {
  const Pattern *pattern;
  Dependencies reads;
} Formulation;

typedef struct {
  Str name, label; // the label has the arity too
  size_t arity;
  size_t now;        // its definition
  size_t remembered; // the same, without what #temp rules derive
  Pattern *facts;    // or NULL
  Patterns inputs;
  const char *first_use; // in a body, or NULL
  bool is_defined, is_shown, has_temp;
  TriplePatterns template;
} Predicate;

// Its arguments are variables, constants, or NULL for `_`.
typedef struct {
  Predicate *predicate;
  Exprs arguments;
} RuleAtom;

// What a streaming literal asks of the time points at some offsets.
typedef struct {
  RecallKind kind;
  const Expr *number; // a constant or a variable; NULL for RECALL_ALWAYS
  bool exceeds;       // it asks for more than that number
  Offsets offsets;    // from 0 on
} Look;

typedef struct Literal Literal;
typedef VEC(Literal) Literals;

typedef struct {
  Exprs terms;
  Literals condition;
} AggregateElement;

typedef enum {
  LITERAL_ATOM,      // atom, negated, and look or NULL
  LITERAL_TEST,      // left
  LITERAL_EQUAL,     // left, right: a test, or an assignment to either
  LITERAL_AGGREGATE, // function, elements, result, needs_value
} LiteralKind;

struct Literal {
  LiteralKind kind;
  const char *where;
  RuleAtom atom;
  bool negated;
  const Look *look;
  const Expr *left, *right;
  AggregateKind function;
  VEC(AggregateElement) elements;
  Var result;
  bool needs_value; // #min and #max of nothing are infinite, which is not a value to assign
};

typedef struct {
  RuleAtom head;
  Literals body;
  bool is_temp;
  const char *where;
} Rule;

// `&name(inputs; outputs)`, as it is used or as #define gives it.
typedef struct {
  Expr *expr;
  Vars inputs; // of a definition
  bool has_output;
} External;

typedef struct {
  Query *query;
  Arena *arena;
  const RulesOptions *options;
  Scanner s;
  QueryParser sparql; // for what stands in braces; it holds the prefixes and the variables
  Map predicates_by_label;
  VEC(Predicate *) predicates;
  VEC(Rule) rules;
  Map defined_externals;
  VEC(External) used_externals;
  bool unit_is_used, has_show;

  // Of the statement being parsed.
  Literals *body;
  Vars clocks; // the fields of @now that it has mentioned
  size_t parts, depth;

  Var *columns;            // of every predicate's definition
  VEC(Dependencies) reads; // by definition
  Map helpers;             // definitions that streaming literals share, by name
} Program;

// parse.c
Predicate *program_predicate(Program *p, Str name, size_t arity);
void parse_rule(Program *p, bool is_temp);
// terms.c
const Expr *parse_term(Program *p);
// A variable, a constant or NULL; anything else is assigned to a new variable in the body.
const Expr *parse_argument(Program *p);
const Expr *term_comparison(Program *p, const char *relation, const Expr *left, const Expr *right);
// Counts towards the size of a statement.
void count_part(Program *p);
// looks.c
// Parses what follows the atom of a streaming literal, if it is one.
void parse_look(Program *p, Literal *literal);
// directives.c
void parse_statement(Program *p);
// externals.c
void resolve_externals(Program *p);

// definitions.c
size_t define(Program *p, Str name, Vars columns, Formulation body);
// Matches a definition's rows, noting that in `reads`.
const Pattern *refer(Program *p, Vars columns, Dependency dependency, Dependencies *reads);
const Pattern *match_atom(Program *p, const RuleAtom *atom, Dependency dependency,
                          Dependencies *reads);
Vars atom_variables(Program *p, const RuleAtom *atom);
Vars vars_with(Program *p, Vars vars, Var more);
// Orders the definitions, refusing recursion that has no one meaning.
void stratify(Program *p);
// temporal.c
// The rows for which a streaming literal holds, ignoring `negated`. It may add to `condition` a
// test on them and on the variable that says how many time points are wanted.
const Pattern *match_look(Program *p, const Literal *literal, const char *through,
                          Dependencies *reads, const Expr **condition);
// bodies.c
// Its solutions are the head's atoms, in the program's columns.
Formulation compile_rule(Program *p, const Rule *rule);
