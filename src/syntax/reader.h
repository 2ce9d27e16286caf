// Bytes to elements.
#pragma once

#include "syntax/assemble.h"
#include "syntax/parser.h"

typedef struct Reader Reader;

#define MOST_QUADS_KEPT 65536 // that a reader keeps room for, from one input to the next

// Borrows `rules`.
MUST_USE Reader *reader_new(Format format, Str base, Loader loader, const TimeRules *rules);
// A reader of something other than RDF.
typedef struct {
  void (*restart)(void *self);
  // `ceiling` is for elements_room.
  bool (*read)(void *self, Str *text, bool last, size_t ceiling, Elements *out, Error *err);
  void (*free)(void *self);
} ReaderClass;

MUST_USE Reader *reader_of_class(const ReaderClass *class, void *self);
void reader_free(Reader *reader);
// Starts on a new input, keeping what is cached. With `gather`, TriG and N-Quads yield nothing
// until the input ends, which suits those whose graphs are scattered.
void reader_restart(Reader *reader, Format format, bool gather);

typedef enum {
  INPUT_CONTINUES,
  INPUT_PAUSED, // more may come, but what is held need not wait for it
  INPUT_ENDS,
} InputState;

// Adds the whole elements at the start of `text`, and removes them from it. The rest must be
// offered again with more after it. The elements borrow from `text`.
MUST_USE bool reader_read(Reader *reader, Str *text, InputState state, Elements *out, Error *err);

// The same, and faster, but an element may lack what is not of interest, which its name too may be.
// With NULL, all is of interest.
MUST_USE bool reader_skim(Reader *reader, const Interest *interest, Str *text, InputState state,
                          Elements *out, Error *err);

// Reads one whole input, such as a request's body.
MUST_USE bool reader_read_all(Reader *reader, Format format, Str text, Elements *out, Error *err);

// The same for what a node is sent, which must not take all of its memory: neither while it is
// parsed, nor when its elements are written.
MUST_USE bool reader_read_message(Reader *reader, Format format, Str text, Elements *out,
                                  Error *err);
// How much memory is left under a ceiling, which is 0 if there is none.
size_t elements_room(const Elements *elements, size_t ceiling);

// Whether the graphs proved scattered after some had been yielded, perhaps without all their
// triples. Input that can be read again should be, with `gather`.
bool reader_should_gather(const Reader *reader);

// For reading parts of one JSON-LD input side by side; see ParserPosition. The loader must then
// suit several threads. Only a reader that can tell can seek, or has a twin.
MUST_USE bool reader_tell(const Reader *reader, ParserPosition *position);
void reader_seek(Reader *reader, ParserPosition position);
// A new reader with the same options and rules.
MUST_USE Reader *reader_twin(const Reader *reader);

// These two read lines of JSON-LD as wesp writes them.
MUST_USE Reader *reader_of_lines(void);
MUST_USE bool elements_of_lines(Str lines, Elements *out, Error *err);
