#pragma once
// Logs of atoms, in and out: a line is `TIME atom; atom;`.

#include "query/query.h"
#include "rdf/element.h"
#include "syntax/results.h"

// How a log tells the time: by counting units from the Unix epoch, or by date and time.
typedef struct {
  Time unit;
  const char *zone;                                        // of dates that name none, or NULL
  enum { CLOCK_UNKNOWN, CLOCK_COUNTS, CLOCK_DATES } style; // set by the first line
} LogClock;

// Takes the time from the front of a line. It is NO_TIME for a blank line or a comment.
MUST_USE bool atoms_read_time(LogClock *clock, Str *line, Time *time, Error *err);
// Makes the rest of the line into what a program compiled `from_log` takes.
MUST_USE bool atoms_read(Str rest, Time time, Arena *arena, Element *element, Error *err);
// The predicate of the triples that carry an atom's argument.
const Term *atoms_property(Arena *arena, Str name, size_t arity, size_t argument);

// Appends a report as one line, with its atoms sorted.
void atoms_write(Buf *out, const Query *program, const Solutions *solutions, const LogClock *clock);
// As a program would spell it.
void atoms_write_term(Buf *out, const Term *term);
