// RML: CSV and JSON to RDF. A mapping is compiled once, and then used by one thread for one input
// at a time.
#pragma once

#include "mapping/cells.h"
#include "syntax/load.h"
#include "syntax/reader.h"

#define MAPPING_MAX_SIZE (4 * MIB)

typedef struct Mapping Mapping;

typedef struct {
  const char *path; // of the mapping, beside which its sources are; NULL if it may read no file
  Str base;         // of the IRIs that it makes; if absent, that of each triples map
  Conventions conventions; // in place of those that the mapping states
} MappingOptions;

// `text` is Turtle. Starts with one reference.
MUST_USE Mapping *mapping_new(Str text, const MappingOptions *options, Error *err);
MUST_USE Mapping *mapping_load(const MappingOptions *options, Error *err);
void mapping_release(Mapping *mapping);

// The sources that it names. The main one, which a stream stands in for, is number 0: the first
// that has timestamps, or else the first.
bool mapping_is_timed(const Mapping *mapping, size_t source);
size_t mapping_source_count(const Mapping *mapping);
const char *mapping_source_path(const Mapping *mapping, size_t source);

// Reads a source as plain RDF. `main_path` is read in place of the main source, unless it is NULL.
MUST_USE bool mapping_read_quads(Mapping *mapping, size_t source, const char *main_path,
                                 QuadSink *sink, void *self, Error *err);
// Reads a source's records as elements. It borrows `rules`.
MUST_USE Reader *mapping_reader(Mapping *mapping, size_t source, const TimeRules *rules,
                                Error *err);

// Whether a mapping compiles, and what it joins with can be read.
MUST_USE bool mapping_check(Str text, const MappingOptions *options, Error *err);

// Writes a SOSA mapping for the records in a file.
MUST_USE bool mapping_suggest(const char *path, const Conventions *conventions, Buf *out,
                              Error *err);

// Is offered each record that a reader cannot map. If it takes the record, reading goes on.
typedef bool RecordRefusal(void *self, Str record, const Error *reason);
void mapping_on_refusal(Mapping *mapping, RecordRefusal *refuse, void *self);

// Tells of each raw field that goes into a predicate, which is absent if that is not a constant.
typedef void FieldUse(void *self, Str predicate, Str field, bool only_filters);
void mapping_list_fields(const Mapping *mapping, FieldUse *use, void *self);
