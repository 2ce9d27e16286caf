#pragma once

#include "base/buf.h"

// The size of the first character of `s`, or 0 if it is not valid UTF-8.
size_t utf8_decode(Str s, uint32_t *code);
// Appends a character; false if Unicode has none with this code.
MUST_USE bool utf8_encode(Buf *out, uint32_t code);
// The first byte that is not valid UTF-8, or NULL.
const char *utf8_find_invalid(Str s);
// The number of characters.
size_t utf8_length(Str s);
Str utf8_skip_bom(Str s);

#define NOT_UTF8 "the text is not UTF-8; save it as UTF-8"
