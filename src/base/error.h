// The one error type: what went wrong, and where. A function that can fail returns false or NULL
// and fills the Error that it was given.
#pragma once

#include "base/str.h"

#include <stdarg.h>

typedef enum {
  ERROR_NONE,
  ERROR_INVALID,       // the input is wrong
  ERROR_TRUNCATED,     // the input ends too soon
  ERROR_LIMIT,         // the input or the work is past a stated limit
  ERROR_UNSUPPORTED,   // a format that is not read or written
  ERROR_NONCONFORMING, // valid RDF that breaks its shapes
  ERROR_NOT_FOUND,
  ERROR_CONFLICT,
  ERROR_UNAUTHORIZED, // no token, or an unknown one
  ERROR_FORBIDDEN,
  ERROR_TOO_OFTEN,
  ERROR_GONE,   // retention has removed what was asked for
  ERROR_SYSTEM, // the disk or the network
} ErrorCode;

typedef struct {
  ErrorCode code;
  size_t line, column; // from 1; 0 if unknown
  char message[512];
  char source[256];  // a file's name, or empty
  char excerpt[320]; // the offending line with a caret under it, or empty
} Error;

PRINTF(3, 4) void error_set(Error *err, ErrorCode code, const char *format, ...);
PRINTF(3, 0) void error_vset(Error *err, ErrorCode code, const char *format, va_list args);
// Sets the error and is false, for `return fail(...)`.
#define fail(...) (error_set(__VA_ARGS__), false)

// Puts "PREFIX: " before the message.
PRINTF(2, 3) void error_prefix(Error *err, const char *format, ...);
// Adds a suggestion to the message, if there is one.
void error_suggest(Error *err, const Nearest *nearest);
// Sets the line, column and excerpt of `at`, which points into `text`.
void error_locate(Error *err, Str text, const char *at);
// Names the file, unless one is named already.
void error_in(Error *err, const char *source);

typedef struct {
  char text[832];
} ErrorText;

// "SOURCE, line L, column C: MESSAGE", without the parts that are unknown.
ErrorText error_text(const Error *err);
