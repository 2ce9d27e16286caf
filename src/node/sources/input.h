// A stream's elements from a file, which may be gzipped, or from a pipe.
#pragma once

#include "base/file.h"
#include "mapping/mapping.h"
#include "store/sorter.h"
#include "syntax/reader.h"

typedef struct {
  const char *path;
  bool is_file; // and so can be read again
  bool ended;
  // A file has proved not to be what a single pass assumes: `input_mend` puts that right.
  bool disordered, scattered;
  bool tolerates_disorder; // its user sees to that
  Elements elements;       // the latest that were read

  int fd;
  int64_t size, count, sorted; // bytes in the file; elements read in this pass, and in the sorter
  gzFile file;
  Format format;
  TimeRules rules;
  Reader *reader;
  Sorter *sorter;
  bool splits, gathers, paused;
  Buf text;
  size_t used;
  Time latest;
} Input;

// `input` must stay where it is, and be closed even if this fails. With a mapping, the
// input is one of its sources, and `options` are not used.
MUST_USE bool input_open(Input *input, const char *path, const ParserOptions *options,
                         const TimeRules *rules, Mapping *mapping, size_t source, Error *err);
void input_close(Input *input);

// Replaces `elements` with the next ones. A pipe that stays silent for `patience` gives none.
MUST_USE bool input_read(Input *input, Time patience, Error *err);

// Whether a pipe has more to be read at once.
bool input_has_more(const Input *input);
// How much of a file has been read, or -1.
double input_fraction(const Input *input);

// For files only.

// Whether its text is still to be mapped to RDF.
static inline bool input_has_records(const Input *input) {
  return !input->splits && !input->sorter;
}
// Whether its text is the first `size` bytes of `fd`, as they are.
bool input_is_plain(const Input *input);
// For one who calls the reader itself, the first and last parts of input_read: appends about `size`
// bytes, or none at the end; and takes note of the elements that were read.
MUST_USE bool input_fetch(Input *input, size_t size, Buf *out, Error *err);
void input_note(Input *input, const Elements *elements);

MUST_USE bool input_rewind(Input *input, Error *err);
// Starts again, in a way that gives whole elements in time order.
MUST_USE bool input_mend(Input *input, Error *err);
// Reads all of it, to find any error and whether it is `disordered`, and starts again. `inspect`
// sees each element, and may be NULL.
MUST_USE bool input_survey(Input *input,
                           bool (*inspect)(void *self, const Element *element, Error *err),
                           void *self, Error *err);

// Says that the error is in this input, and is false.
bool input_blame(const Input *input, Error *err);
