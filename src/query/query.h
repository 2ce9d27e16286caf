// A query as algebra. SPARQL and every windowed dialect parse to this one form.
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "query/entailments.h"
#include "rdf/graph.h"
#include "rdf/term.h"
#include "rdf/vocab.h"

#define QUERY_MAX_SIZE (1 * MIB)
#define QUERY_MAX_PARTS 4000 // patterns and operators
#define QUERY_MAX_NESTING 128
#define QUERY_MAX_WINDOWS 32

// An index into a query's variables.
typedef uint32_t Var;
typedef VEC(Var) Vars;

typedef struct {
  const Term *term; // NULL for a variable
  Var var;
} Atom;

static inline bool atom_is_var(Atom atom, Var var) { return !atom.term && atom.var == var; }

typedef enum {
  PATH_LINK,
  PATH_INVERSE,
  PATH_SEQUENCE,
  PATH_ALTERNATIVE,
  PATH_NEGATED,
  PATH_DISTINCT, // each pair of `left` once; only an ontology makes these
  PATH_ZERO_OR_ONE,
  PATH_ZERO_OR_MORE,
  PATH_ONE_OR_MORE,
} PathKind;

typedef struct Path {
  PathKind kind;
  const Term *iri;            // of a link
  VEC(const Term *) excluded; // of a negated set
  const struct Path *left, *right;
} Path;

typedef struct {
  Atom subject, predicate, object;
  const Path *path; // in place of the predicate, or NULL
} TriplePattern;

typedef VEC(TriplePattern) TriplePatterns;

typedef enum { EXPR_ATOM, EXPR_CALL, EXPR_EXISTS } ExprKind;

typedef struct Expr {
  ExprKind kind;
  Atom atom;
  Str name; // an operator's symbol, a function's keyword, or its IRI
  VEC(const struct Expr *) args;
  const struct Pattern *pattern;
  const char *where; // in the query's text
} Expr;

typedef enum {
  AGGREGATE_COUNT,
  AGGREGATE_SUM,
  AGGREGATE_AVG,
  AGGREGATE_MIN,
  AGGREGATE_MAX,
  AGGREGATE_SAMPLE,
  AGGREGATE_GROUP_CONCAT,
  AGGREGATE_MEDIAN,
  AGGREGATE_FIRST,
  AGGREGATE_LAST,
  AGGREGATE_LINE,
  AGGREGATE_LINE_ANGLE,
  AGGREGATE_POLYGON,
  AGGREGATE_TRAJECTORY,
  AGGREGATE_VAR_SAMP,
  AGGREGATE_VAR_POP,
  AGGREGATE_STDEV_SAMP,
  AGGREGATE_STDEV_POP,
} AggregateKind;

// Partitions give an aggregate's state in place of its result, and their merge adds those up.
typedef enum { AGGREGATE_AT_ONCE, AGGREGATE_GIVES_STATE, AGGREGATE_TAKES_STATES } AggregateStage;

typedef struct {
  AggregateKind kind;
  Str name;
  bool distinct;
  const Expr *argument; // NULL for COUNT(*)
  Str separator;
  Var result;
  const Expr *by; // a variable that tells the time, in place of elements' timestamps; or NULL
  Time ahead;     // of a trajectory
  AggregateStage stage;
} Aggregate;

static inline bool aggregate_is_in_time_order(AggregateKind kind) {
  return kind >= AGGREGATE_FIRST && kind <= AGGREGATE_TRAJECTORY;
}

typedef struct {
  const Expr *expr;
  bool descending;
} OrderKey;

typedef enum {
  PATTERN_TRIPLES,  // triples; none gives the one empty solution
  PATTERN_VALUES,   // vars, cells
  PATTERN_JOIN,     // left, right
  PATTERN_UNION,    // left, right
  PATTERN_MINUS,    // left, right
  PATTERN_OPTIONAL, // left, right, and expr or NULL
  PATTERN_FILTER,   // left, expr
  PATTERN_BIND,     // left, var, expr
  PATTERN_GRAPH,    // left, name
  PATTERN_WINDOW,   // left, source
  PATTERN_SERVICE,  // left, name, silent, text
  PATTERN_GROUP,    // left, vars, aggregates
  PATTERN_SELECT,   // left, vars, distinct, order, offset, limit
  PATTERN_RELATION, // definition, and in vars a different variable for each of its columns
  PATTERN_GIVEN,    // vars: the columns of rows that partitions give for each report
} PatternKind;

// What triple patterns match: the union of some windows and perhaps the static graphs.
typedef struct {
  uint32_t windows; // a bit for each
  bool statics;
} Source;

typedef struct Pattern {
  PatternKind kind;
  const struct Pattern *left, *right;
  TriplePatterns triples;
  const Expr *expr;
  Var var;
  Atom name;
  Source source;
  Vars vars;
  VEC(const Term *) cells; // row after row; NULL is UNDEF
  size_t rows;
  size_t definition;
  VEC(Aggregate) aggregates;
  VEC(OrderKey) order;
  int64_t offset, limit; // the limit is -1 if there is none
  bool distinct, silent;
  Str text;
} Pattern;

typedef enum { WINDOW_TIME, WINDOW_ELEMENTS, WINDOW_TRIPLES } WindowUnit;

// The window that closes at c holds what is stamped after c - range and up to c - offset.
typedef struct {
  Str name;     // absent in the dialects that give none
  size_t input; // which of the query's streams
  WindowUnit unit;
  int64_t range, offset, step; // in the unit; a time window with no step closes at every element
} WindowSpec;

static inline bool window_is_timed(const WindowSpec *spec) {
  return spec->unit == WINDOW_TIME && spec->step;
}

static inline bool window_is_future(const WindowSpec *spec) { return spec->offset < 0; }

// The time points that lie from `first` to `last` before the present one.
typedef struct {
  int64_t first, last;
} Interval;

typedef VEC(Interval) Offsets; // rising and apart

typedef enum {
  RECALL_AT_LEAST, // the rows that held at `least` of the offsets
  RECALL_ALWAYS,   // at each of them that does not precede the first time point
  RECALL_COUNT,    // at any of them, with a last column that says at how many
} RecallKind;

typedef struct {
  RecallKind kind;
  int64_t least;
  Offsets offsets; // from 1 on
} Recall;

// A named set of rows, which patterns can refer to.
typedef struct {
  Str name;
  Vars columns;
  const Pattern *body;
  const Recall *recall; // if it is not the body's present rows but its past ones; or NULL
} Definition;

// Definitions that depend on each other within one time point.
typedef struct {
  VEC(size_t) members;
  bool is_recursive;
} Stratum;

// A predicate that a rule program outputs.
typedef struct {
  Str name;
  size_t arity;
  TriplePatterns template; // or none, for a node with a class and a property for each argument
  size_t definition;
} Shown;

#define RULE_SYMBOL NODE "symbol" // the datatype of a rule program's constants

typedef enum { FORM_SELECT, FORM_CONSTRUCT, FORM_ASK } QueryForm;
typedef enum { EMIT_RSTREAM, EMIT_ISTREAM, EMIT_DSTREAM } Emit;

// An IRI that the query refers to, and where.
typedef struct {
  Str iri;
  const char *where;
} Reference;

typedef VEC(Reference) References;

typedef struct {
  Arena arena;
  Str text, base;
  QueryForm form; // DESCRIBE becomes CONSTRUCT
  bool describes, uses_service, uses_chance;
  Emit emit;
  Str output;         // the IRI that REGISTER gives, or absent
  VEC(Str) variables; // names; those that the user did not write start with '.'
  References streams, from, from_named;
  Strs graph_names; // that stand after GRAPH
  VEC(WindowSpec) windows;
  Source source;       // of patterns outside WINDOW
  const Pattern *root; // a PATTERN_SELECT
  TriplePatterns template;
  Vars blanks; // the variables that stand for blank nodes

  // A rule program. Its solutions are a place in `shown` and then that atom's arguments.
  Time unit; // between time points; 0 for any other query
  VEC(Definition) definitions;
  VEC(Stratum) strata; // each after those that it reads
  VEC(Shown) shown;
  VEC(Shown) awaited; // the predicates that only its log can make true

  // An ontology.
  const Entailments *entailments; // or NULL
  Dataset background;             // what it adds to the static graphs
  uint64_t ontology_hash;

  Strs warnings; // for whoever wrote it
} Query;

// An empty one, with copies of these.
MUST_USE Query *query_new(Str text, Str base);
// Copies the text. NULL on failure.
MUST_USE Query *query_parse(Str text, Str base, Error *err);
void query_free(Query *query);

static inline bool query_is_continuous(const Query *query) { return query->windows.len > 0; }
// Whether it has state that replaying its input cannot give back.
static inline bool query_has_memories(const Query *query) {
  return query->unit ||
         (query->emit != EMIT_RSTREAM && (query->uses_service || query->uses_chance));
}

static inline bool variable_is_hidden(const Query *query, Var var) {
  return var >= query->variables.len || query->variables.items[var].ptr[0] == '.';
}

// Whether two queries read the same streams through the same windows, and so can share them.
bool query_has_same_windows(const Query *a, const Query *b);

bool vars_have(const Vars *vars, Var var);
// Adds a variable unless it is there.
void vars_add(Vars *vars, Arena *arena, Var var);
// Adds the variables that a pattern may bind, in the order they appear.
void pattern_add_bound(const Pattern *pattern, Vars *vars, Arena *arena);
// Adds every variable that a pattern or an expression mentions.
void pattern_add_mentioned(const Pattern *pattern, Vars *vars, Arena *arena);
void expr_add_mentioned(const Expr *expr, Vars *vars, Arena *arena);
