// The tokenizer for data. Unlike a general JSON library it keeps the spelling of numbers, borrows
// from the input, and knows where each value stood.
#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/error.h"
#include "base/scan.h"

#define MAX_NESTING 128

typedef enum { JV_NULL, JV_BOOLEAN, JV_NUMBER, JV_STRING, JV_ARRAY, JV_OBJECT } JsonKind;

typedef struct Json {
  JsonKind kind;
  Str key;  // in an object
  Str text; // a string's content, or the spelling of anything else
  Str raw;  // as it stands in the input
  struct Json *first, *next;
  const void *use; // free for whoever processes the tree
} Json;

#define JSON_EACH(item, parent) for (Json *item = (parent)->first; item; item = item->next)

// Reads the value at the start of `text` into `tree`, with strings that had escapes in `strings`.
// On failure, sets `fault` to the place of the error, which is ERROR_TRUNCATED if more input could
// mend it.
MUST_USE Json *json_read(Str text, Arena *tree, Arena *strings, const char **fault, Error *err);
// The same for part of a message, whose tree may take only so many bytes.
MUST_USE Json *json_read_within(Str text, size_t room, Arena *tree, Arena *strings,
                                const char **fault, Error *err);
// Reads a text that holds one value and nothing else, locating any error.
MUST_USE Json *json_read_whole(Str text, Arena *arena, Error *err);

// The bytes of a string that do not simply stand for one ASCII character each.
static inline Bytes16 json_ends_plain_text(Bytes16 c) {
  return (c < ' ') | (c == '"') | (c == '\\');
}

// Reads the scalar of a given kind at `at`, returning its end, or NULL if there is no valid one.
const char *json_scan(JsonKind kind, const char *at, const char *end, Arena *arena, Str *text);

// NULL if there is no such member, or `object` is not one.
Json *json_member(const Json *object, Str key);
static inline bool json_is_text(const Json *json, Str text) {
  return json->kind == JV_STRING && str_eq(json->text, text);
}

// With its quotes.
void json_write_string(Buf *out, Str text);
// The canonical form of RFC 8785.
void json_write_canonical(Buf *out, const Json *json);
