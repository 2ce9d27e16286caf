#include "node/sources/input.h"

#include "base/file.h"
#include "syntax/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

// Small enough that text and terms are still in the cache when the engine takes them.
#define CHUNK_SIZE (64 * KIB)

bool input_blame(const Input *input, Error *err) {
  error_in(err, file_label(input->path));
  return false;
}

bool input_open(Input *input, const char *path, const ParserOptions *options,
                const TimeRules *rules, Mapping *mapping, size_t source, Error *err) {
  *input = (Input){path, .fd = file_open(path, err), .format = options->format, .rules = *rules,
                   .latest = TIME_MIN};
  struct stat status;
  if (input->fd < 0) return false;
  input->is_file = !fstat(input->fd, &status) && S_ISREG(status.st_mode);
  if (input->is_file) input->file = gzdopen(input->fd, "r");
  input->size = (int64_t)file_stored_size(input->fd);
  input->splits = !mapping;
  input->reader = mapping
                      ? mapping_reader(mapping, source, &input->rules, err)
                      : reader_new(options->format, options->base, options->loader, &input->rules);
  return input->reader;
}

void input_close(Input *input) {
  if (input->file)
    gzclose(input->file);
  else if (input->reader)
    close(input->fd);
  reader_free(input->reader);
  sorter_free(input->sorter);
  elements_free(&input->elements);
  buf_free(&input->text);
}

double input_fraction(const Input *input) {
  if (input->sorter) return (double)input->count / (double)MAX(input->sorted, 1);
  return input->size ? (double)gzoffset(input->file) / (double)input->size : -1;
}

static bool is_readable(const Input *input, int milliseconds) {
  return poll(&(struct pollfd){input->fd, POLLIN}, 1, milliseconds) > 0;
}

bool input_has_more(const Input *input) { return is_readable(input, 1); }

static bool read_pipe(Input *input, size_t size, Time patience, InputState *state, Error *err) {
  // What a reader holds in case more follows is let go soon after the writer pauses.
  int wait = (int)((input->paused ? patience : MIN(patience, 50 * MILLISECOND)) / MILLISECOND);
  Buf *text = &input->text;
  input->paused = true;
  for (size_t goal = text->len + size; text->len < goal && is_readable(input, wait);
       wait = text->len > CHUNK_SIZE) {
    ssize_t got = read(input->fd, buf_reserve(text, goal - text->len), goal - text->len);
    if (got < 0)
      return fail(err, ERROR_SYSTEM, "cannot read %s: %s", file_label(input->path),
                  strerror(errno));
    text->len += (size_t)got;
    input->paused = false;
    if (!got) *state = INPUT_ENDS;
    if (!got) return true;
  }
  if (input->paused) *state = INPUT_PAUSED;
  return true;
}

bool input_is_plain(const Input *input) {
  // Standard input need not have been at its start.
  return !input->sorter && strcmp(input->path, "-") != 0 && gzdirect(input->file);
}

bool input_fetch(Input *input, size_t size, Buf *out, Error *err) {
  return input->sorter ? sorter_read(input->sorter, size, out, err)
                       : file_read_some(input->file, input->path, size, out, err);
}

static bool read_bytes(Input *input, Time patience, InputState *state, Error *err) {
  Buf *text = &input->text;
  buf_drop(text, input->used);
  size_t before = text->len;
  // Doubling keeps a long document from being scanned once for each chunk.
  size_t size = MAX(CHUNK_SIZE, before);
  if (!input->is_file) return read_pipe(input, size, patience, state, err);
  if (!input_fetch(input, size, text, err)) return false;
  if (text->len == before) *state = INPUT_ENDS;
  return true;
}

bool input_read(Input *input, Time patience, Error *err) {
  elements_clear(&input->elements);
  input->rules.splits = input->splits;
  InputState state = INPUT_CONTINUES;
  if (!read_bytes(input, patience, &state, err)) return false;
  Str rest = buf_str(&input->text);
  if (!reader_read(input->reader, &rest, state, &input->elements, err))
    return input_blame(input, err);
  input->used = input->text.len - rest.len;
  input->ended = state == INPUT_ENDS;
  input_note(input, &input->elements);
  return true;
}

void input_note(Input *input, const Elements *elements) {
  input->count += (int64_t)elements->list.len;
  if (!input->is_file) return;
  input->scattered = reader_should_gather(input->reader);
  VEC_EACH(element, &elements->list) {
    if (element->time == NO_TIME) continue;
    input->disordered |= element->time < input->latest && !input->tolerates_disorder;
    input->latest = element->time;
  }
}

bool input_rewind(Input *input, Error *err) {
  input->gathers |= input->scattered;
  input->ended = input->scattered = false;
  input->text.len = input->used = 0;
  input->latest = TIME_MIN;
  input->count = 0;
  elements_clear(&input->elements);
  reader_restart(input->reader, input->sorter ? FORMAT_JSONLD : input->format, input->gathers);
  if (input->sorter) sorter_rewind(input->sorter);
  return !gzrewind(input->file) ||
         fail(err, ERROR_SYSTEM, "cannot read %s again", file_label(input->path));
}

typedef struct {
  Sorter *sorter;
  Buf line;
  Writer writer;
} Sorting;

static bool sort_element(void *self, const Element *element, Error *err) {
  Sorting *sorting = self;
  sorting->line.len = 0;
  return writer_add_element(&sorting->writer, element, err) &&
         sorter_add(sorting->sorter, element->time, buf_str(&sorting->line), err);
}

// Stops early if the input proves scattered.
static bool read_through(Input *input,
                         bool (*inspect)(void *self, const Element *element, Error *err),
                         void *self, Error *err) {
  while (!input->ended && !input->scattered) {
    if (!input_read(input, 0, err)) return false;
    if (input->scattered || !inspect) continue;
    VEC_EACH(element, &input->elements.list)
      if (!inspect(self, element, err)) return input_blame(input, err);
  }
  return true;
}

static bool sort(Input *input, Error *err) {
  Sorting sorting = {sorter_new(err), .writer = {FORMAT_JSONLD, &sorting.line}};
  bool ok = sorting.sorter && read_through(input, sort_element, &sorting, err);
  writer_free(&sorting.writer);
  buf_free(&sorting.line);
  if (!ok || input->scattered) {
    sorter_free(sorting.sorter);
    return ok && input_mend(input, err);
  }
  input->sorter = sorting.sorter;
  input->sorted = input->count;
  reader_free(input->reader);
  input->reader = reader_new(FORMAT_JSONLD, STR_NONE, (Loader){0}, &input->rules);
  input->rules = (TimeRules){0}; // the sorted lines are as we write them
  input->disordered = false;
  return input_rewind(input, err);
}

bool input_mend(Input *input, Error *err) {
  return input_rewind(input, err) && (!input->disordered || sort(input, err));
}

bool input_survey(Input *input, bool (*inspect)(void *self, const Element *element, Error *err),
                  void *self, Error *err) {
  if (!read_through(input, inspect, self, err)) return false;
  bool again = input->scattered;
  return input_rewind(input, err) && (!again || input_survey(input, inspect, self, err));
}
