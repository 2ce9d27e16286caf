// Follows origins through the algebra to each variable, for lineage.c.
#pragma once

#include "base/map.h"
#include "query/lineage.h"

// Places in the survey's list of origins.
typedef VEC(uint32_t) Ids;

// A variable that is both an object and a subject is said to come from where it is an object.
typedef struct {
  Ids as_value, as_subject;
  Ids filters; // beside those of every solution: what an OPTIONAL asks before it gives this
} Trail;

typedef struct {
  Map trails; // of Trail, by variable
  Ids filters;
} Trace;

// What is known so far of a definition.
typedef struct Defined {
  Trail *columns;
  Ids filters;
  VEC(struct Defined *) readers;
  bool is_traced, is_queued;
} Defined;

typedef struct {
  const Query *query;
  Arena *arena;
  Origins origins;
  Map places;
  Defined *definitions;
  Defined *first_reading; // the one that is being traced, if for the first time
} Survey;

typedef struct {
  Survey *survey;
  Arena *arena; // for what it finds
  Source source;
  Trace found;
} Tracer;

bool ids_have(const Ids *ids, uint32_t id);
// These are true if they added anything.
bool ids_add_all(const Tracer *t, Ids *to, const Ids *from);
bool trail_merge(const Tracer *t, Trail *to, const Trail *from);
// Makes an empty one if there is none.
Trail *trail_of(const Tracer *t, Trace *trace, Var var);

// Before any pattern that refers to one.
void trace_definitions(const Tracer *t);
// Traces a pattern whose variables are its own.
Trace trace_apart(const Tracer *t, const Pattern *pattern);
