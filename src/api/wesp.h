// libwesp: continuous SPARQL queries and rule programs over RDF streams, inside your own process.
//
//   wesp_feed(...); wesp_feed(...); ...
//   while (wesp_next(query, &error) == WESP_REPORT) fputs(wesp_text(query, &error), stdout);
//
// It starts no threads and opens no sockets. One thread at a time may use a query. Text is UTF-8,
// and is copied where it is kept. Times and durations are microseconds, times since the Unix epoch.
// A function that can fail returns false or NULL and fills `error`, unless that is NULL. If memory
// runs out the process aborts; `memory_limit` gives an ordinary error before that.
#ifndef WESP_H
#define WESP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct WespQuery WespQuery;

typedef struct {
  size_t line, column; // in the text that was given, from 1; 0 if unknown
  char message[512];
} WespError;

// All zeros gives the defaults.
typedef struct {
  const char *base;     // for relative IRIs; by default http://localhost/streams/
  const char *format;   // of wesp_text, as `wesp query --format` names it
  const char *ontology; // RDFS or OWL 2 QL to answer under, as Turtle or JSON-LD text
  int64_t lateness;     // how far each stream's watermark stays behind its latest timestamp
  size_t memory_limit;  // in bytes, for the windows and operators; by default none
} WespOptions;

const char *wesp_version(void);

// Compiles a SPARQL or RSP-QL query. `options` may be NULL.
WespQuery *wesp_query_new(const char *text, const WespOptions *options, WespError *error);
// Compiles a rule program, which is then used as a query is.
WespQuery *wesp_rules_new(const char *text, const WespOptions *options, WespError *error);
void wesp_query_free(WespQuery *query);
// What is doubtful about it, such as axioms that were left out; NULL after the last. The query
// owns the text.
const char *wesp_warning(const WespQuery *query, size_t index);

// Input. Data is JSON-LD, TriG, Turtle, N-Quads or N-Triples, and is taken whole or not at all.

// Sets or replaces a static graph, from the next report on. `iri` is NULL for one without a name.
bool wesp_load(WespQuery *query, const char *iri, const char *data, size_t size, WespError *error);
// Appends elements, which need timestamps, to the stream that the query names by this IRI. `stream`
// may be NULL if there is only one. Repeats are dropped.
bool wesp_feed(WespQuery *query, const char *stream, const char *data, size_t size,
               WespError *error);
// Says that the stream has nothing more up to and including `time`, so that windows may close.
bool wesp_advance(WespQuery *query, const char *stream, int64_t time, WespError *error);
// Says that every stream has ended.
void wesp_finish(WespQuery *query);

// Output. A report, and all that points into it, lasts until the next input or wesp_next.

typedef enum { WESP_FAILED = -1, WESP_WAITING, WESP_REPORT } WespStep;

// Makes the next report, if the watermarks allow. A query without windows makes one.
WespStep wesp_next(WespQuery *query, WespError *error);
// The report in the chosen format. It is empty for a continuous query's report without rows.
const char *wesp_text(WespQuery *query, WespError *error);

#define WESP_NO_TIME INT64_MIN

// The close that the report is of; WESP_NO_TIME for a query without windows, or with no report.
int64_t wesp_time(const WespQuery *query);
size_t wesp_rows(const WespQuery *query);
size_t wesp_columns(const WespQuery *query);
// A variable's name, or NULL past the last. A rule program has "predicate", "arg1" and so on.
const char *wesp_column_name(WespQuery *query, size_t column);

typedef enum { WESP_UNBOUND, WESP_BLANK, WESP_IRI, WESP_LITERAL } WespTermKind;

typedef struct {
  WespTermKind kind;
  const char *text;     // never NULL, and ends in NUL
  size_t size;          // of the text, since a literal may also hold NUL
  const char *datatype; // a literal's, or NULL
  const char *language; // a tagged literal's, or NULL
} WespTerm;

// Unbound outside the report.
WespTerm wesp_cell(WespQuery *query, size_t row, size_t column);

#ifdef __cplusplus
}
#endif

#endif
