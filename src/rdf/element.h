// A stream's element: an RDF graph with a name and a timestamp.
#pragma once

#include "base/clock.h"
#include "base/error.h"
#include "rdf/term.h"

#define ELEMENT_MAX_SIZE (16 * MIB)
#define NO_TIME INT64_MIN

// Borrows its triples and terms, usually from the arena of an Elements.
typedef struct {
  const Term *name; // an IRI, or a blank node until one is minted
  Time time;        // or NO_TIME
  Triple *triples;  // the graph's, then the annotations, of which the timestamp is not one
  uint32_t graph_size, size;
  size_t line; // where its input had it, or 0
} Element;

typedef struct {
  Arena arena;
  VEC(Element) list;
} Elements;

void elements_clear(Elements *elements);
void elements_free(Elements *elements);

// For one who adds many: starts to fetch the memory that a later one will take, which another core
// may have read last.
static inline void elements_expect_more(const Elements *elements) {
  enum { LINE = 64, LINES = 4, BYTES_AHEAD = 1024, ELEMENTS_AHEAD = 8 };
  if (elements->arena.room > BYTES_AHEAD + LINES * LINE)
    for (size_t i = 0; i < LINES; i++)
      PREFETCH(elements->arena.next + BYTES_AHEAD + i * LINE, true);
  if (elements->list.len + ELEMENTS_AHEAD < elements->list.cap)
    PREFETCH(&elements->list.items[elements->list.len + ELEMENTS_AHEAD], true);
}

// The IRI of the element at a position in a stream, for one that has none of its own.
const Term *element_mint(Str stream, int64_t position, Arena *arena);
// Puts `name` wherever the element mentions its present name.
void element_rename(Element *element, const Term *name);

// No less than the bytes that a triple adds to an element's JSON-LD.
size_t triple_size_bound(const Triple *triple);
// The same for what an element has besides its triples, if its name is of a usual length.
#define ELEMENT_OVERHEAD (8 * KIB)

// Sets the error for an element past ELEMENT_MAX_SIZE, and is false.
bool element_refuse_size(const Element *element, Error *err);

// Refuses a timestamp more than `max_skew` ahead of `now`.
MUST_USE bool element_check_skew(const Element *element, Time now, Time max_skew, Error *err);

// A hash of the name and the set of triples that ignores their order and blank nodes' labels.
uint64_t element_fingerprint(const Element *element);
