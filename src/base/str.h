// Text as a borrowed pointer and a length. It need not end in NUL, and may contain it.
#pragma once

#include "base/common.h"
#include "base/vec.h"

typedef struct {
  const char *ptr; // NULL means "absent", where that differs from empty
  size_t len;
} Str;

#define STR_INIT(literal)                                                                          \
  { "" literal, sizeof(literal) - 1 }
#define STR(literal) ((Str)STR_INIT(literal))
#define STR_NONE ((Str){0})
// Arguments for "%.*s". The short form keeps users' text from crowding out a message.
#define STR_ARG(s) (int)(s).len, ((s).ptr ? (s).ptr : "")
#define STR_SHORT(s) STR_ARG(str_shorten(s, 120))

static inline Str str_of(const char *text) { return (Str){text, text ? strlen(text) : 0}; }
static inline Str str_between(const char *from, const char *to) {
  return (Str){from, (size_t)(to - from)};
}
static inline const char *str_end(Str s) { return s.ptr + s.len; }
static inline Str str_from(Str s, size_t at) { return (Str){s.ptr + at, s.len - at}; }

static inline bool str_eq(Str a, Str b) {
  return a.len == b.len && (a.ptr == b.ptr || !a.len || !memcmp(a.ptr, b.ptr, a.len));
}
static inline bool str_is(Str s, const char *text) { return str_eq(s, str_of(text)); }
static inline bool str_starts(Str s, Str prefix) {
  return s.len >= prefix.len && str_eq((Str){s.ptr, prefix.len}, prefix);
}
static inline bool str_ends(Str s, Str suffix) {
  return s.len >= suffix.len && str_eq(str_from(s, s.len - suffix.len), suffix);
}

static inline bool is_digit(int c) { return c >= '0' && c <= '9'; }
static inline bool is_letter(int c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
static inline bool is_alnum(int c) { return is_letter(c) || is_digit(c); }
static inline bool is_space(int c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
// Like strchr, except that NUL is in no set.
static inline bool is_one_of(int c, const char *set) { return c && strchr(set, c); }

// The value of a hexadecimal digit, or -1.
int hex_value(int c);

bool str_eq_nocase(Str a, Str b);
int str_compare(Str a, Str b);
// Where `part` first occurs, or NULL.
const char *str_find(Str s, Str part);
size_t str_count(Str s, char c);
Str str_trim(Str s);
// At most `max` bytes, cut between characters.
Str str_shorten(Str s, size_t max);
// Returns what precedes the first `separator` and leaves in `rest` what follows it, or STR_NONE.
Str str_cut(Str *rest, char separator);
// Reads digits only, refusing overflow.
MUST_USE bool str_to_count(Str s, int64_t *count);
// A NUL-terminated copy, which the caller frees.
MUST_USE char *str_dup(Str s);

typedef VEC(Str) Strs;

// Finds the candidate that a mistyped name most resembles. Start from {.wanted = name}.
typedef struct {
  Str wanted;
  Str best; // absent until something is offered
  size_t distance;
} Nearest;

void nearest_offer(Nearest *nearest, Str candidate);
// Offers each of some words that are separated by spaces. True if one is what is wanted.
bool nearest_among(Nearest *nearest, const char *words);
