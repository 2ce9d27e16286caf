#include "base/error.h"

#include "base/utf8.h"

#include <stdio.h>

// Messages quote bad input and reach terminals, logs and JSON, so they must be printable UTF-8.
static void make_printable(char *text, size_t len) {
  for (size_t i = 0; i < len;) {
    uint32_t code = 0;
    size_t size = utf8_decode((Str){text + i, len - i}, &code);
    if (!size || code < ' ' || code == 0x7F) text[i] = size && is_space((int)code) ? ' ' : '?';
    i += MAX(size, 1);
  }
}

void error_vset(Error *err, ErrorCode code, const char *format, va_list args) {
  Error fresh = {.code = code}; // the arguments may point into `err`
  vsnprintf(fresh.message, sizeof fresh.message, format, args);
  make_printable(fresh.message, strlen(fresh.message));
  *err = fresh;
}

void error_set(Error *err, ErrorCode code, const char *format, ...) {
  va_list args;
  va_start(args, format);
  error_vset(err, code, format, args);
  va_end(args);
}

static void reword(Error *err, const char *first, const char *separator, const char *second) {
  Error joined;
  error_set(&joined, err->code, "%s%s%s", first, separator, second);
  memcpy(err->message, joined.message, sizeof err->message);
}

void error_prefix(Error *err, const char *format, ...) {
  char prefix[256];
  va_list args;
  va_start(args, format);
  vsnprintf(prefix, sizeof prefix, format, args);
  va_end(args);
  reword(err, prefix, ": ", err->message);
}

void error_suggest(Error *err, const Nearest *nearest) {
  if (!nearest->best.ptr) return;
  char suggestion[192];
  snprintf(suggestion, sizeof suggestion, "the nearest known is '%.*s'", STR_SHORT(nearest->best));
  reword(err, err->message, "; ", suggestion);
}

void error_locate(Error *err, Str text, const char *at) {
  enum { BEFORE = 70, WIDTH = 110 };
  const char *start = at;
  while (start > text.ptr && start[-1] != '\n') start--;
  err->line = str_count(str_between(text.ptr, start), '\n') + 1;
  err->column = utf8_length(str_between(start, at)) + 1;

  if (at - start > BEFORE) start = at - BEFORE;
  while (start < at && (*start & 0xC0) == 0x80) start++;
  Str rest = str_shorten(str_between(start, str_end(text)), WIDTH);
  Str line = str_cut(&rest, '\n');
  memcpy(err->excerpt, line.ptr, line.len);
  make_printable(err->excerpt, line.len);
  snprintf(err->excerpt + line.len, sizeof err->excerpt - line.len, "\n%*s^",
           (int)utf8_length(str_between(start, at)), "");
}

void error_in(Error *err, const char *source) {
  if (err->source[0]) return;
  snprintf(err->source, sizeof err->source, "%s", source);
  make_printable(err->source, strlen(err->source));
}

ErrorText error_text(const Error *err) {
  char place[60] = "";
  if (err->line && err->column)
    snprintf(place, sizeof place, "line %zu, column %zu: ", err->line, err->column);
  else if (err->line)
    snprintf(place, sizeof place, "line %zu: ", err->line);
  const char *separator = err->line ? ", " : ": ";
  ErrorText out;
  snprintf(out.text, sizeof out.text, "%s%s%s%s", err->source, err->source[0] ? separator : "",
           place, err->message);
  return out;
}
