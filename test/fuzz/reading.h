#pragma once

#include "syntax/reader.h"

// Reads a text whole and then in pieces, which must make no difference. What it holds must survive
// being written as a log's lines and read again.
void check_reader(Reader *reader, Format format, Str text);
