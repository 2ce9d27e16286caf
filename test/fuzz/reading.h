#pragma once

#include "syntax/reader.h"

// They must survive being written as a log's lines and read again.
void check_round_trip(const Elements *elements);
// The same for a text's elements. Reading it in pieces must make no difference.
void check_reader(Reader *reader, Format format, Str text);
// Skimming JSON-LD for a few predicates must give the same of them, and the same error.
void check_skimming(Reader *reader, Str text, const Interest *interest);
