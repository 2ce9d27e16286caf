// HTTP/1.1 requests and responses, read with http-parser from input that may be split at any byte.
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"
#include "base/vec.h"

#include <http_parser.h>

#define HTTP_MAX_BODY (64 * MIB)

typedef struct {
  Str name, value;
} Field;

typedef VEC(Field) Fields;

// Absent if there is none. Names match in any case.
Str fields_get(const Fields *fields, const char *name);

typedef struct {
  http_parser parser;
  Arena arena;
  Str target; // of a request
  Fields headers;
  Buf body;
  Buf partial; // the target or header that is being read
  enum { IN_TARGET, IN_NAME, IN_VALUE, HEAD_READ, BODY_READ, TOO_LARGE } state;
} Message;

typedef enum { MESSAGE_FAILED, MESSAGE_PARTIAL, MESSAGE_HEAD, MESSAGE_WHOLE } MessageProgress;

// Readies a zeroed or used message for the next one.
void message_start(Message *message, enum http_parser_type type);
void message_free(Message *message);

// Reads from `bytes` up to the end of the head, of the message, or of the bytes, and leaves the
// rest.
MUST_USE MessageProgress message_read(Message *message, Str *bytes, Error *err);

// Whether a header's comma-separated list has the word, in any case.
bool header_lists(Str header, const char *word);
