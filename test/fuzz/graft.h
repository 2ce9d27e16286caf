// Changing bytes at random mostly breaks the syntax, so little gets past a parser. This instead
// swaps a word, a number, a string or a bracketed part for one of its kind from an earlier input.
#pragma once

#include "base/common.h"

// Changes the text in place, within `room`, and returns its new size.
size_t graft(char *text, size_t size, size_t room, uint64_t *random);
