// A tap is where data enters a plan: one triple pattern, matched as elements and static graphs are
// read. What no tap matches is never interned and never reaches a window.
#pragma once

#include "engine/op.h"
#include "query/query.h"
#include "rdf/element.h"
#include "rdf/graph.h"
#include "rdf/interest.h"

enum { AT_GRAPH, AT_SUBJECT, AT_PREDICATE, AT_OBJECT, POSITIONS };

typedef struct {
  Source source;
  bool in_graph;     // under GRAPH, so it matches named graphs, or a window's elements one by one
  bool only_names;   // it matches each graph, not each triple
  bool with_arrival; // a last column holds an integer that orders elements by time and position
  const Term *constants[POSITIONS];
  int columns[POSITIONS]; // -1 where there is no variable
} TapSpec;

// Its rows are statements: a triple that two elements state comes twice.
typedef struct {
  Op op;
  TapSpec spec;
  TermId index;                 // among the engine's taps
  uint8_t positions[POSITIONS]; // from which each column is taken
  bool is_plain;                // it asks for nothing but a predicate, and no variable stands twice

} Tap;

Tap *tap_new(const Workshop *shop, const TapSpec *spec, Flow flow);

// Matches as they wait in a window: each is a head, made of its tap's index and width, and its row.
#define FACT_WIDTH_BITS 3
typedef struct {
  TermId *words;
  size_t len, cap;
} Facts;

static inline TermId fact_head(const Tap *tap) {
  return tap->index << FACT_WIDTH_BITS | (TermId)tap->op.out.width;
}

// Adds each fact to its tap's output.
void facts_emit(const Facts *facts, Tap *const *taps, Weight weight);
void facts_mark(const Facts *facts, Dictionary *dictionary);
void facts_free(Facts *facts, Meter *meter);

// Most taps ask for one predicate, and give its subjects and objects.
typedef struct {
  uint64_t predicate; // its hash
  TermId head;        // of the tap's facts; 0 unless that is all there is to do for a bucket
} PairTap;

// The taps on one window, or on the static graphs.
typedef struct {
  VEC(const Tap *) taps;
  VEC(const Tap *) buckets[PREDICATE_BUCKETS]; // those that may match a predicate
  PairTap pairs[PREDICATE_BUCKETS];
  uint64_t predicates; // a bit for each bucket that is not empty, or from which something follows
  bool wants_names, wants_time;
  const Entailments *entailments; // those that its taps can match, or NULL
  const Term *type;
} TapSet;

void tap_set_add(TapSet *set, Arena *arena, const Tap *tap);

// Once it has all its taps, makes them also match what follows from each triple. That is one more
// statement of the inferred triple, which therefore leaves with its last support.
void tap_set_entail(TapSet *set, Arena *arena, const Entailments *entailments);
