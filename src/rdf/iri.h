#pragma once

#include "base/arena.h"
#include "base/buf.h"
#include "base/scan.h"

// Whether the text starts with a scheme and a colon.
bool iri_has_scheme(Str iri);
// The characters that no IRI holds: controls, space and <>"{}|^`\.
static inline Bytes16 iri_forbids(Bytes16 c) {
  UnsignedBytes16 u = (UnsignedBytes16)c;
  // Setting bit 1 makes < into >, and the backslash into ^.
  return (u <= ' ') | ((c | 2) == '>') | ((c | 2) == '^') | (u - '{' < 3) | (c == '"') | (c == '`');
}

// Whether it is free of them. Every IRI in a Term is, so writers need not escape them.
bool iri_is_clean(Str iri);
// How many bytes precede the first such character.
size_t iri_clean_size(Str text);
static inline bool iri_is_absolute(Str iri) { return iri_has_scheme(iri) && iri_is_clean(iri); }

// Resolves a reference as RFC 3986 says. One that is absolute or cannot be resolved is returned as
// it is.
Str iri_resolve(Arena *arena, Str base, Str reference);

// The file: URL of a path, and the path of a file: URL (or STR_NONE).
Str iri_of_file(Arena *arena, const char *path);
Str iri_to_file(Arena *arena, Str iri);

// Percent-encodes every byte but letters, digits, "-._~" and those in `keep`.
void iri_encode(Buf *out, Str text, const char *keep);
// Undoes percent-encoding. The result ends in a NUL.
Str iri_decode(Arena *arena, Str text);
